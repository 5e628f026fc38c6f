"""Filling HTML templates. Every value is escaped, and stripped of control characters."""

from typing import Any

from companion_tui.base.text import for_display
from companion_tui.version import __version__


def render_page(package: str, template: str, **values: Any) -> str:
    """Fill a template from the package's `templates` folder. It may use those in `base`."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [jinja2.PackageLoader(package), jinja2.PackageLoader("companion_tui.base")]
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: for_display(value) if type(value) is str else value,
    )
    return environment.get_template(template).render(version=__version__, **values) + "\n"
