"""Size limits on input files. Each is far above real use; docs/reference/sources.md lists them."""

from companion_tui.base.errors import InputError

MB = 1_000_000
FILE_BYTES = 500 * MB
TEXT_BYTES = 100 * MB  # a text, table or markup file, or the markup inside a DOCX, ODT or EPUB
PDF_PAGES = 10_000
PIXELS = 150_000_000
ARCHIVE_BYTES = 10_000 * MB  # everything in a ZIP, once expanded
ARCHIVE_RATIO = 200  # expansion of an archive or of one member, once it passes ARCHIVE_FREE_BYTES
ARCHIVE_FREE_BYTES = 20 * MB
ARCHIVE_MEMBERS = 50_000
ARCHIVE_DEPTH = 3
MARKUP_DEPTH = 150
CELLS = 5_000_000  # in one sheet of a workbook, empty ones included
ROWS_ABOVE_HEADER = 30


def check(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise InputError(
            f"It has {amount:,} {what}, and the limit is {limit:,}.",
            "Divide it into smaller files.",
        )
