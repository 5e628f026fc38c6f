"""An encounter as one HTML page, with no script and nothing to fetch."""

from functools import partial

from companion_tui.audit.findings import Flag
from companion_tui.audit.verdicts import ALSO, VERDICTS
from companion_tui.base.pages import render_page
from companion_tui.export.notice import AS_WRITTEN
from companion_tui.export.pictures import embedded_pictures
from companion_tui.export.publication import Block, Note, Publication, SentenceNote, flag_standing
from companion_tui.export.runs import Run, runs
from companion_tui.export.sources import shown_sources
from companion_tui.export.timeline import timelines


def to_html(publication: Publication, *, pictures: bool = False) -> str:
    sources = shown_sources(publication)
    return render_page(
        "companion_tui.export",
        "encounter.html",
        publication=publication,
        sources=sources,
        with_pictures=pictures,
        pictures_of=partial(embedded_pictures, publication.encounter),
        lit={
            n.number for s in sources for part in s.stretches for run in part for n in run.starting
        },
        timelines=timelines(publication),
        shown={block.turn.number for block in publication.blocks},
        reply_runs=_reply_runs,
        flag_standing=flag_standing,
        meanings=[meaning for meaning in VERDICTS.values() if meaning.sign],
        also=ALSO,
        as_written=AS_WRITTEN,
    )


def _reply_runs(block: Block) -> list[Run[Note | Flag | SentenceNote]]:
    marks: list[tuple[int, int, Note | Flag | SentenceNote]] = []
    marks += [(note.citation.start, note.citation.end, note) for note in block.notes]
    marks += [(flag.start, flag.end, flag) for flag in block.other_flags]
    marks += [(note.sentence.start, note.sentence.end, note) for note in block.sentences]
    return list(runs(block.turn.reply, marks))
