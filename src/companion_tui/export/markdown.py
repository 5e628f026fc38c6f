"""An encounter as Markdown, with footnotes."""

from collections.abc import Iterator

from companion_tui.audit.findings import Flag
from companion_tui.audit.verdicts import ALSO
from companion_tui.base.escaping import markdown_line, markdown_text
from companion_tui.export.notice import AS_WRITTEN
from companion_tui.export.publication import Block, Note, Publication, SentenceNote, flag_standing
from companion_tui.export.runs import runs


def to_markdown(publication: Publication) -> str:
    paragraphs = [
        f"# {markdown_line(publication.title)}",
        f"*Generated text, made with Companion: {markdown_line(publication.speakers)}. "
        "Only quotations in bold were found in the person's own writings. "
        f"{AS_WRITTEN}*",
    ]
    for block in publication.blocks:
        paragraphs += _block(block)
    paragraphs += (f"Rights: {markdown_line(line)}" for line in publication.rights)
    for block in publication.blocks:
        paragraphs += map(_footnote, block.notes)
        paragraphs += (f"[^{label}]: {_flag(flag)}" for label, flag in _labelled_flags(block))
        paragraphs += map(_sentence, block.sentences)
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _labelled_flags(block: Block) -> list[tuple[str, Flag]]:
    return [(f"flag-{block.turn.number}-{n}", flag) for n, flag in enumerate(block.other_flags, 1)]


def _block(block: Block) -> Iterator[str]:
    turn = block.turn
    if block.shows_question:
        yield f"## {markdown_line(turn.question)}"
    about_it = f"{turn.voice}, {turn.as_anchor().words()}; turn {turn.number}"
    yield f"**{markdown_line(turn.speaker)}** ({about_it})"
    marks = [
        (n.citation.start, n.citation.end, (str(n.number), n.is_verified)) for n in block.notes
    ]
    marks += [(flag.start, flag.end, (label, False)) for label, flag in _labelled_flags(block)]
    marks += [(n.sentence.start, n.sentence.end, (n.name, False)) for n in block.sentences]
    pieces = []
    for run in runs(turn.reply, marks):
        is_verified = any(verified for _, verified in run.marks)
        words = markdown_text(run.text)
        words = f"<em>{words}</em>" if run.is_italic and words else words  # stars would meet
        pieces.append(_bold(words) if is_verified else words)
        pieces += (f"[^{label}]" for label, _ in run.ending)
    pieces += (f"[^{note.number}]" for note in block.notes if not note.citation.end)
    yield "".join(pieces)
    yield markdown_line(block.verdict_sum)
    if block.passed_over:
        yield f"{ALSO}:"
        yield "\n".join(f"- {markdown_line(passage)}" for passage in block.passed_over)
    about = filter(None, [block.notice, *block.circumstances, block.weighed_by, block.review])
    yield f"*{markdown_line(' '.join(about))}*"


def _bold(text: str) -> str:
    """The text in bold, line by line, since emphasis cannot span lines or end with a space."""
    return "\n".join(
        line.replace(line.strip(), f"**{line.strip()}**", 1) if line.strip() else line
        for line in text.split("\n")
    )


def _footnote(note: Note) -> str:
    source_text = note.citation.source_text
    reads = f" The document reads: “{source_text}”" if source_text and not note.is_verified else ""
    before, title, after = note.reference
    lead = markdown_line(f"{note.verdict}. {before}")
    book = f" *{markdown_line(title)}*" * bool(title)
    rest = markdown_text(f"{after}{reads} {note.citation.note}".replace("\n", " ")).rstrip()
    return f"[^{note.number}]: {lead}{book}{rest}"


def _sentence(note: SentenceNote) -> str:
    standing = f"({note.standing})" if note.standing else ""
    passage = note.passage and f"{note.passage} {note.reference}"
    words = f"{note.sign} {note.verdict}. {note.reason} {passage} {standing}"
    return f"[^{note.name}]: {markdown_line(words)}"


def _flag(flag: Flag) -> str:
    standing = f"({flag.kind}, {flag.severity}; {flag_standing(flag)})"
    return markdown_line(f"⚑ “{flag.text}” {standing}. {flag.reason} {flag.evidence} {flag.note}")
