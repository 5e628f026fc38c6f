"""Telling a document's prose from its heading, dateline, salutation and signature."""

import re

from companion_tui.base.text import Span, one_line, sentences

_REACH = 2_000  # characters read on each side of a stretch, to find where its sentences end
_SHORT_LINE = 60
_LINE = re.compile(r"(?m)^.*\S.*$")
_ENDS_SENTENCE = re.compile(r"""[.!?。！？]["'”’)\]_]*\s*$""")
_SALUTATION = re.compile(
    r"(?i)[ \t_]*(?:(?:m(?:y|eine?|on|a) )?(?:own |very )?"
    r"(?:dear(?:est)?|darling|honou?red|liebe[rs]?|ch[eè]re?)"
    r"\b[^,:;!?\n—]{0,40}?|sirs?|madam|gentlemen|(?:my )?(?:friends|fellow.citizens)[^,:\n]{0,50}"
    r"|mr\. (?:chairman|president|speaker)[^,:\n]{0,50}|ladies and gentlemen)"
    r"(?:[,:.]?_?(?:--|—)|:|[,!]?[ \t_]*$|,(?= (?-i:[A-Z])))[ \t]*"
)
_CLOSING = re.compile(
    r"(?i)\W*(?:(?:very |most |ever |always |I (?:am|remain),? )*(?:yours|respectfully|sincerely"
    r"|affectionately|faithfully|truly|your (?:\w+ ){0,3}(?:servant|friend|son|daughter|sister"
    r"|brother|wife|husband|mother|father))|(?:with )?(?:much |best |all my |lots of )?"
    r"love(?: to (?:you|all))?)"
    r"(?:,(?! (?-i:[a-z]))|\W*$|,? (?:your|very|truly|ever|as ever|sincerely"
    r"|respectfully|faithfully|affec\w+|from|etc)\b)"
)
_ADDRESSEE = re.compile(r"\W*To (?:his |her |the )?(?:[A-Z][\w.]*,? ?){1,7}\W*$")
_SHOUTED_LEAD = re.compile(r"[ \t]*[A-Z][A-Z .,'’-]{5,120}(?::(?:--|—)?|[.,](?:--|—))[ \t]*")


def _is_furniture(line: str, stands_alone: bool) -> bool:
    if stands_alone and _ADDRESSEE.match(line):
        return True
    if line.lstrip().startswith("#") or not any(map(str.isalpha, line)):
        return True
    words = re.findall(r"[^\W\d_]{2,}", line)
    plain = [word for word in words if not word[0].isupper() and len(word) > 3]
    if len(line) <= _SHORT_LINE and _CLOSING.match(line):
        return True
    if re.search(r"\b\d{4}[\W_]*$", line) and len(plain) * 6 <= len(words):  # a dateline
        return stands_alone or len(line) <= _SHORT_LINE
    is_title = all(word[0].isupper() for word in words)
    is_short = stands_alone and len(line) <= _SHORT_LINE
    return is_short and (is_title or (len(words) < 7 and not _ENDS_SENTENCE.search(line)))


def _without_furniture(text: str) -> str:
    """The same length, with line breaks in place of all that is not prose."""
    if text.isupper():  # a telegram
        return text
    kept, position, may_start = [], 0, True
    for match in _LINE.finditer(text):
        line, gap = match[0], text[position : match.start()]
        opens = position == 0 or gap.count("\n") > 1
        closes = (
            not text[match.end() : match.end() + 80].partition("\n")[2].partition("\n")[0].strip()
        )
        hidden = 0
        if opens or may_start:
            lead = _SALUTATION.match(line) or _SHOUTED_LEAD.match(line)
            hidden = lead.end() if lead else 0
            if not lead and (line.isupper() or _is_furniture(line, opens and closes)):
                hidden = len(line)
        kept += [gap, "\n" * hidden, line[hidden:]]
        position = match.end()
        may_start = hidden == len(line) or bool(_ENDS_SENTENCE.search(line[-12:]))
    return "".join(kept) + text[position:]


def prose_sentences(text: str, start: int, end: int) -> list[Span]:
    """The whole sentences of prose that touch a stretch of a document."""
    before = text.rfind("\n\n", max(0, start - _REACH), start)
    after = text.find("\n\n", end, end + _REACH)
    first = max(0, start - _REACH) if before < 0 else before
    stop = end + _REACH if after < 0 else after
    spans = [(first + a, first + b) for a, b in sentences(_without_furniture(text[first:stop]))]
    spans = [(a, b) for a, b in spans if a < end and b > start]
    return [
        (a, b) for a, b in spans if not (text[b - 1] == "," and _CLOSING.match(one_line(text[a:b])))
    ]


def is_quoted_within(text: str, start: int, end: int) -> bool:
    """Whether most of a stretch stands inside quotation marks, and so may be another's words."""
    paragraph = max(text.rfind("\n\n", 0, start), start - 3_000, 0)
    inside, opened = 0, None
    for mark in re.compile('["“”]').finditer(text, paragraph, end):
        at = mark.start()
        opens = mark[0] == "“" or (mark[0] == '"' and (at == 0 or text[at - 1] in " \n\t([-—"))
        if not opens and opened is not None:
            inside += max(0, at - max(opened, start))
        opened = at if opens else None
    if opened is not None:
        inside += end - max(opened, start)
    return inside > 0.6 * (end - start)
