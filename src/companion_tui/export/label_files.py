"""A label as a web page, or as a Word file whose named styles a designer can change."""

import io
import re
import zipfile
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.files import write_atomic
from companion_tui.base.pages import render_page
from companion_tui.export.label import Label

_WORD_PARTS = {
    "[Content_Types].xml": "types.xml",
    "_rels/.rels": "package.rels",
    "docProps/core.xml": "core.xml",
    "word/document.xml": "document.xml",
    "word/_rels/document.xml.rels": "document.rels",
    "word/styles.xml": "styles.xml",
    "word/footer1.xml": "footer.xml",
    "word/settings.xml": "settings.xml",
}
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


def label_html(label: Label) -> str:
    return render_page("companion_tui.export", "label.html", label=label)


def label_docx(label: Label) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as package:
        for name, template in _WORD_PARTS.items():
            part = render_page("companion_tui.export", f"word/{template}", label=label)
            package.writestr(zipfile.ZipInfo(name), _NOT_IN_XML.sub("", part), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm", ".docx"):
        raise InputError(f"{path.name} is no name for a label.", "End it with .html or .docx.")


def save_label(label: Label, path: Path) -> None:
    check_name(path)
    write_atomic(path, label_docx(label) if path.suffix.lower() == ".docx" else label_html(label))
