"""A document's title. It goes to the model, so an editor's hindsight must stay out of it."""

import re
from collections.abc import Iterator

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.cuts import labelling
from companion_tui.archive.splitting.headings import in_mixed_case
from companion_tui.archive.splitting.names import words_of
from companion_tui.archive.splitting.pieces import Piece
from companion_tui.archive.splitting.proposal import Proposal
from companion_tui.archive.splitting.sections import Section
from companion_tui.base.text import one_line, without_underscores
from companion_tui.dates.vocabulary import fold

_WIDTH = 90
_LOOSE_ENDS = " ,.;:([-"
_SERIES = re.compile(r"[\w ]{3,30},? N[Oo]\.? ?\d+\.?")


def heading(row: list[Piece]) -> str:
    """The editor's own title, for the curator."""
    titles = [piece for piece in row if piece.kind in ("title", "chapter", "address")]
    return one_line(in_mixed_case(" ".join(piece.plain for piece in titles[:3])), 160).rstrip(" .,")


def title(
    section: Section,
    proposal: Proposal,
    kept_text: str,
    *,
    is_edition: bool,
    is_diary: bool = False,
) -> str:
    """Who it was to or from; else what kind of thing it is; else its own first words."""
    is_correspondence = section.is_letter or proposal.role != "primary" or section.signatures
    titles = [piece for piece in section.head if piece.kind in ("title", "address")]
    if any(piece.kind == "chapter" for piece in [*section.above[-1:], *section.head]):
        titles = [piece for piece in titles if piece.kind == "address"]
    if not is_edition:
        labels = labelling(section)
        titles = [piece for piece in titles if piece.kind == "address" or piece not in labels]
    if not is_edition and titles and titles[0].raw.startswith("#"):
        return _undated(titles[0])
    if proposal.role == "received":
        return f"From {proposal.writer}" if proposal.writer else "A letter received"
    described = next(filter(None, map(_description, _whole_headings(titles))), "")
    if series := next((p.plain for p in titles if _SERIES.fullmatch(p.plain)), ""):
        return in_mixed_case(series.rstrip("."))
    is_addressed = section.parties and section.parties.recipient
    if proposal.recipient and (is_addressed or not described):
        genre = section.parties.genre if section.parties else ""
        opening = proposal.writer if proposal.role == "context" else genre
        return one_line(f"{opening} to" if opening else "To") + " " + one_line(proposal.recipient)
    if described:
        return described
    if not is_edition:
        return _undated(titles[0]) if titles else ""
    first = section.body[0]
    if first.kind == "entry" and first.date:
        kept_text = _after_date(kept_text, first.date.wording)
    kept_text = re.sub(r"^[^a-z]{3,80}?:(?:--|—)?|^.{3,24}?:(?:--|—)", "", kept_text.lstrip())
    first_words = _first_words(kept_text)
    is_entry = is_diary and not is_correspondence and proposal.date
    return f"Diary: {first_words}" if is_entry and first_words else first_words


def _after_date(text: str, wording: str) -> str:
    opening = without_underscores(text[:600].replace("^", ""))
    return opening.partition(wording)[2] or opening


def _first_words(text: str) -> str:
    """About eight, and more where that would part a name."""
    words = re.sub(r"^\W+", "", without_underscores(text[:400])).split()
    count = 8
    while (
        count < min(len(words), 14) and words[count][0].isupper() and words[count - 1][0].isupper()
    ):
        count += 1
    opening = " ".join(words[:count]).rstrip(',;:."”')
    return f"“{opening}{'…' * (count < len(words))}”" if opening else ""


def _whole_headings(titles: list[Piece]) -> Iterator[str]:
    """Each heading without its date. A long one with no stop at its end runs on below."""
    for piece, below in zip(titles, [*titles[1:], None], strict=False):
        is_broken = below and not piece.date and len(piece.plain) > 40 and piece.plain[-1].isalpha()
        yield f"{_undated(piece)} {_undated(below)}" if below and is_broken else _undated(piece)


def _description(heading: str) -> str:
    """`Speech at Chicago`: a heading that names a kind of document in its first words."""
    parts = re.split(r"(?<=\w{4})\??\. ", cues.HINDSIGHT.sub("", heading))
    for index, part in enumerate(parts):
        words = words_of(part)[:3]
        is_named = any(word[-2:] in ("'s", "’s") for word in words)  # "Lincoln's Reply"
        if any(fold(word) in cues.GENRES for word in words) and not is_named:
            text = ". ".join(parts[index:])
            return one_line(text[:1].upper() + text[1:], _WIDTH)
    return ""


def _undated(piece: Piece) -> str:
    text = piece.plain[: piece.date.start] if piece.date and piece.date.start else piece.plain
    text = text[:200].rstrip(_LOOSE_ENDS)
    while (last := text.rpartition(" ")[2]).lower() in ("on", "of", "in", "the", "dated"):
        text = text.removesuffix(last).rstrip(_LOOSE_ENDS)
    return one_line(in_mixed_case(re.sub(r"\s*\[[^\]]*\]", "", text)), 160).replace(" .", ".")
