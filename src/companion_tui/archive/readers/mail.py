"""One email (EML) or a mailbox of them (mbox)."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from email.utils import parsedate_to_datetime

from companion_tui.archive.readers.encoding import decode
from companion_tui.archive.readers.extract import EMAIL_HEADERS, Extract, ReadOptions, Section
from companion_tui.archive.readers.flow import Flow
from companion_tui.archive.readers.html import lay_out
from companion_tui.archive.readers.replies import quoted_spans
from companion_tui.base.errors import InputError
from companion_tui.base.text import clean, one_line

_SEPARATOR = re.compile(rb"^From \S+.*\n(?=[\w-]+:)", re.MULTILINE)
_FLOWED = re.compile(r"^(?!>|-- $)(.*) \n(?=[^>\n])", re.MULTILINE)
_QUOTE, _END_QUOTE = "\uf8f0", "\uf8f1"  # private-use characters, which pass through the layout
_BLOCKQUOTE = re.compile(r"(?i)<(/?)blockquote\b[^<>]*>")
# Where these programs' copy of the earlier message begins, if it is not in a blockquote.
_REPLY_BLOCK = re.compile(r"(?i)<div\b[^<>]{0,200}(?:divRplyFwdMsg|yahoo_quoted|OLK_SRC_BODY)")


def read(content: bytes, options: ReadOptions) -> Extract:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        content = decode(content).text.encode()
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    is_mailbox = content.startswith(b"From ")
    flow, parts = Flow(), []
    remarks: list[str] = []
    for raw in filter(None, _SEPARATOR.split(content) if is_mailbox else [content]):
        unescaped = re.sub(rb"(?m)^>(>*From )", rb"\1", raw) if is_mailbox else raw
        message = message_from_bytes(_with_readable_headers(unescaped), policy=policy.default)
        if not any(name in message for name in ("From", "To", "Date", "Subject")):
            raise InputError("It has no email headers.", "If it is plain text, rename it to .txt.")
        start, stated = flow.length, _stated(message)
        flow.gap("\n\n")
        text, at = _body(message, remarks), 0
        names = f"{stated.get('writer', '')}; {stated.get('recipient', '')}".split("; ")
        for first, last in quoted_spans(text, names, stated.get("title", "")):
            flow.write(text[at:first])
            with flow.note(""):
                flow.write(text[first : (at := last)])
        flow.write(text[at:])
        parts.append(Section(start, flow.length, stated, EMAIL_HEADERS))
        if flow.length == start:
            remarks.append(f"The message “{stated.get('title', '')}” has no text of its own.")
        remarks += [
            f"The attachment {name} was not read. Save it and add it."
            for name in _attachments(message, message.get_body(("plain", "html")))
        ]
    extract = flow.extract()
    extract.parts, extract.remarks = parts, list(dict.fromkeys(remarks))
    return extract


def _attachments(part: MIMEPart, body: object) -> Iterator[str]:
    """The name, or failing that the type, of each part besides the body and its other forms."""
    if part.get_content_maintype() != "multipart":
        if part is not body:
            yield one_line(clean(part.get_filename() or f"({part.get_content_type()})"), 80)
        return
    for inner in part.iter_parts():
        is_text = inner.get_content_maintype() == "text" and not inner.get_filename()
        if not (is_text and part.get_content_subtype() in ("alternative", "related")):
            yield from _attachments(inner, body)


def _decoded(payload: bytes, charset: str, remarks: list[str]) -> str:
    """The payload as text. Mail labelled Latin-1 is often Windows-1252 or UTF-8."""
    is_latin = charset in ("iso-8859-1", "latin1", "windows-1252")
    for encoding in ("utf-8", "cp1252", charset) if is_latin else (charset,):
        with suppress(LookupError, ValueError):
            return payload.decode(encoding)
    text, _, guesses = decode(payload)
    remarks += guesses
    return text


def _with_readable_headers(raw: bytes) -> bytes:
    """Old mail has bare accents in its headers, which the parser takes only as UTF-8."""
    head = re.split(rb"\n\r?\n", raw, maxsplit=1)[0]
    return _decoded(head, "latin1", []).encode() + raw[len(head) :]


def _body(message: EmailMessage, remarks: list[str]) -> str:
    body = message.get_body(("plain", "html"))
    payload = body.get_payload(decode=True) if body is not None else None
    if body is None or not isinstance(payload, bytes):
        return ""
    text = clean(_decoded(payload, body.get_content_charset() or "utf-8", remarks))
    if str(body.get_param("format")).lower() == "flowed":  # a line that ends in a space goes on
        space = "" if str(body.get_param("delsp")).lower() == "yes" else " "
        text = _FLOWED.sub(lambda line: line[1] + space, re.sub(r"(?m)^ (?!>)", "", text))
    if body.get_content_subtype() != "html":
        return text.strip()
    return _from_html(text)


def _from_html(html: str) -> str:
    """The page's text, with `>` before each line that it quotes."""
    html = _BLOCKQUOTE.sub(lambda tag: f"<p>{_END_QUOTE if tag[1] else _QUOTE}</p>", html)
    flow, lines, depth = Flow(), [], 0
    lay_out(_REPLY_BLOCK.sub(lambda tag: f"<p>{_QUOTE}</p>{tag[0]}", html), flow)
    for line in flow.extract().text.split("\n"):
        if line in (_QUOTE, _END_QUOTE):
            depth = depth + 1 if line == _QUOTE else max(0, depth - 1)
        else:
            lines.append(f"> {line}" if depth and line else line)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _stated(message: EmailMessage) -> dict[str, str]:
    stated = {
        "title": clean(str(message.get("Subject", ""))),
        "writer": _people(message, "From"),
        "recipient": _people(message, "To"),
    }
    date = next((value for key, value in message.raw_items() if key.lower() == "date"), "")
    try:
        stated["date"] = parsedate_to_datetime(date).date().isoformat()  # the sender's own day
    except (ValueError, OverflowError):
        stated["date"] = clean(date)
    return {key: value for key, value in stated.items() if value}


def _people(message: EmailMessage, header: str) -> str:
    addresses = getattr(message.get(header), "addresses", ())
    return clean("; ".join(address.display_name or address.addr_spec for address in addresses))
