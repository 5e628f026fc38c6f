"""Where a citation's or a flag's words stand now, in a document that may have been corrected."""

from companion_tui.audit.findings import Citation, Flag
from companion_tui.base.text import Span, digest
from companion_tui.encounter.transcript import DocumentReceipt


def refind(mark: Citation | Flag, text: str, receipt: DocumentReceipt | None) -> Span | None:
    from companion_tui.audit.quotations import locate

    if mark.source_end and receipt and receipt.sha256 == digest(text):
        return mark.source_start, mark.source_end
    words = mark.text if isinstance(mark, Flag) else mark.source_text or mark.quote
    return locate(words, text)
