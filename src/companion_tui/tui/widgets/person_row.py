"""One person, in any list of personas."""

from pathlib import Path

from textual.content import Content

from companion_tui.base.text import one_line
from companion_tui.persona.listing import Listed
from companion_tui.tui.widgets.row_list import spread
from companion_tui.tui.widgets.text import MUTED, joined, plain


def person_row(people: list[list[Listed]], index: int, width: int) -> Content:
    persona, *others = people[index]
    short_name = Path(persona.reference).name
    if persona.problem:
        return spread(plain(short_name), plain("damaged", "$error"), width)
    namesakes = sum(person[0].name == persona.name for person in people)
    asides = [
        short_name * (namesakes > 1 and not persona.is_bundled),
        f"{len(others) + 1} collections" * bool(others),
        "fiction" * persona.is_fiction,
    ]
    aside = joined(*asides).stylize(MUTED).truncate(width // 2, ellipsis=True)
    return spread(plain(one_line(persona.name)), aside, width)
