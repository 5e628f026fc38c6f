"""The few choices about reading that the command line also has."""

import codecs
from dataclasses import replace

from companion_tui.archive.readers.fields import chosen_fields
from companion_tui.base.errors import InputError
from companion_tui.persona.editing.metadata import yes_or_no
from companion_tui.persona.importing.plan import ImportOptions
from companion_tui.tui.dialogs.form import Field, FormDialog


def options_form(options: ImportOptions) -> FormDialog[ImportOptions]:
    answers = {True: "yes", False: "no"}
    fields = [
        Field("split", "Split files", answers[options.split], "No keeps each as one document."),
        Field("ocr", "Read scans", answers[options.ocr], "No keeps them for you to transcribe."),
        Field("encoding", "Encoding", options.encoding, "Such as cp1250.", "worked out"),
        Field(
            "pair",
            "Pair alike",
            answers[options.pair_alike],
            "No pairs a picture only with a transcript of the same name.",
        ),
        Field(
            "fields",
            "Fields",
            "; ".join(f"{field}={name}" for field, name in options.fields.items()),
            "Which column or JSON key is which, such as text=body; date=sent.on",
            "by their names",
        ),
    ]

    def accept(typed: dict[str, str]) -> ImportOptions:
        encoding = typed["encoding"].strip()
        try:
            codecs.lookup(encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise InputError(f"{encoding} is not an encoding.", "Leave it empty.") from error
        split, ocr = yes_or_no(typed["split"]), yes_or_no(typed["ocr"])
        return replace(
            options,
            split=split,
            ocr=ocr,
            encoding=encoding,
            pair_alike=yes_or_no(typed["pair"]),
            fields=chosen_fields(typed["fields"].split(";")),
        )

    return FormDialog("How files are read", fields, accept)
