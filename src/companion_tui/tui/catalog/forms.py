"""The forms for documents, a persona and a moment."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import InputError
from companion_tui.base.text import count
from companion_tui.dates.day import NEVER
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.typed import parse_date
from companion_tui.persona import earlier_names
from companion_tui.persona.editing import profiles
from companion_tui.persona.editing.metadata import as_typed, from_typed
from companion_tui.persona.profile import EarlierName, Moment, Profile
from companion_tui.tui.dialogs.form import Field, FormDialog

_DATE_HINT = "Such as 3 April 1941, spring 1943, about 1950 or 1938 to 1940. Empty means undated."
_DOCUMENT_FIELDS = {
    "title": ("Title", "A model sees the title, so it must tell nothing later than the document."),
    "date": ("Date", _DATE_HINT),
    "role": ("Role", "primary (their own words), received, context, biography or editorial."),
    "writer": ("Writer", ""),
    "recipient": ("Recipient", ""),
    "place": ("Written at", ""),
    "arrived": ("Arrived", "The day another's letter reached them. Empty means the usual delay."),
    "accession": ("Own number", "Its accession number, if it is not that of its whole file."),
    "note": ("Your note", "For you alone. It is never sent to a model."),
    "hold": ("Withhold", "A reason to withhold it at every anchor. Empty it to release it."),
    "exception": ("Always admit", "A reason to admit it at every anchor. Transcripts record it."),
}


def _in_words(date: HistoricalDate | None) -> str:
    """As a person would type it, where that reads back as the same date."""
    with suppress(InputError):
        if date and parse_date(date.words()) == date:
            return date.words()
    return str(date or "")


def _shown(document: Document, name: str) -> str:
    is_date = name in ("date", "arrived")
    return _in_words(getattr(document, name)) if is_date else as_typed(document, name)


def _date_echo(profile: Profile) -> Callable[[str], str]:
    def echo(typed: str) -> str:
        date: HistoricalDate | None = from_typed("date", typed, profile)
        if date is None or date.latest == NEVER:
            return "With no last day, it is withheld at every anchor."
        if date.earliest == date.latest:
            return date.words()
        return f"Read as {date.words()}. It is withheld until {date.latest.words()}."

    return echo


def document_form(
    documents: Sequence[Document], profile: Profile, names: Sequence[str] = tuple(_DOCUMENT_FIELDS)
) -> FormDialog[dict[str, Any]]:
    """Answers with the fields that were changed. A form of one field always gives that field."""
    fields = []
    for name in names:
        value, *others = {_shown(document, name) for document in documents}
        label, hint = _DOCUMENT_FIELDS[name]
        field = Field(name, label, "" if others else value, hint, "various" * bool(others))
        fields.append(field._replace(echo=_date_echo(profile)) if name == "date" else field)

    def accept(typed: dict[str, str]) -> dict[str, Any]:
        return {
            field.name: from_typed(field.name, typed[field.name], profile)
            for field in fields
            if typed[field.name] != field.value or (len(fields) == 1 and field.value)
        }

    heading = documents[0].title if len(documents) == 1 else count(len(documents), "document")
    wording = documents[0].date_wording if len(documents) == len(fields) == 1 else ""
    return FormDialog(heading, fields, accept, text=f"It says “{wording}”." * bool(wording))


def _identity(profile: Profile) -> list[Field]:
    life = "If you know it. It settles dates such as 3.4.41, and is never sent to a model."
    return [
        Field("name", "Name", profile.name, "The person who will speak."),
        Field("born", "Born", _in_words(profile.born), life, "optional"),
        Field("died", "Died", _in_words(profile.died), life, "optional"),
        Field(
            "aliases",
            "Also known as",
            profiles.aliases_as_typed(profile),
            "How they sign and are addressed, with commas between: pet names, a maiden name.",
            "optional",
        ),
    ]


def new_persona_form(profile: Profile) -> FormDialog[Profile]:
    return FormDialog(
        "Whose papers are these?",
        _identity(profile),
        lambda typed: profiles.with_identity(profile, **typed),
        text="Their own letters will be told from those that they received.",
        verb="Read the files",
    )


def profile_form(profile: Profile, signed: Sequence[EarlierName] = ()) -> FormDialog[Profile]:
    """`signed` are the earlier names that their signatures suggest."""
    names = "Such as Elinore Rupert until 15 June 1910. A model is told the name of the day."
    post = "Days before a letter to them is known. One letter's own day is in its form."
    fields = [
        *_identity(profile),
        Field(
            "earlier",
            "Earlier names",
            earlier_names.as_typed(profile.earlier_names),
            earlier_names.proposal_words(signed) if signed else names,
            "optional",
        ),
        Field(
            "post",
            "Post takes",
            count(profile.post_days, "day") * bool(profile.post_days),
            post,
            "no time",
        ),
        Field("description", "Description", profile.description, "For the welcome screen."),
        Field("usual", "Opens at", profile.default_anchor, "A date or a moment.", "the last date"),
    ]

    def accept(typed: dict[str, str]) -> Profile:
        new = profile.but(description=typed.pop("description").strip())
        usual, earlier, post = typed.pop("usual"), typed.pop("earlier"), typed.pop("post")
        new = profiles.with_post_days(profiles.with_identity(new, **typed), post.replace(",", ""))
        new = new.but(earlier_names=earlier_names.from_typed(earlier, new))
        return profiles.with_usual_anchor(new, usual)

    return FormDialog("The persona", fields, accept)


def moment_form(profile: Profile, old: Moment | None) -> FormDialog[Profile]:
    values = {
        "title": old.title if old else "",
        "anchor": _in_words(old.anchor) if old else "",
        "since": _in_words(old.since) if old else "",
        "setting": old.setting if old else "",
        "questions": "\n".join(old.questions) if old else "",
    }
    setting = "A few lines, told to the model: “You are twenty-two, and…”. Nothing later belongs."
    fields = [
        Field("title", "Title"),
        Field("anchor", "Anchor", hint="The persona's today."),
        Field("since", "Since", hint="Leaves out what is older than this.", placeholder="optional"),
        Field("setting", "Setting", hint=setting, lines=4),
        Field("questions", "Questions", hint="One a line, for a visitor with none.", lines=3),
    ]
    warned: set[str] = set()

    def accept(typed: dict[str, str]) -> Profile:
        from companion_tui.audit.auditor import audit

        new = profiles.with_moment(profile, old, **typed)
        for moment in (m for m in new.moments if m not in profile.moments):
            for flag in audit(moment.setting, moment.as_anchor()).flags:
                if flag.severity == "anachronism" and moment.setting not in warned:
                    warned.add(moment.setting)
                    raise InputError(f"“{flag.text}”: {flag.reason}", "Save again to keep it.")
        return new

    fields = [field._replace(value=values[field.name]) for field in fields]
    return FormDialog(old.title if old else "A new moment", fields, accept)
