"""The transcript's JSON Schema, drawn from the records themselves so that it cannot drift."""

from typing import Any

import msgspec

from companion_tui.base.stored import FORMAT
from companion_tui.encounter.transcript import Transcript

_DATE = {"type": "string", "description": "An EDTF date, such as 1848-02-15, 1943~ or 194X."}


def transcript_schema() -> dict[str, Any]:
    schema = msgspec.json.schema(Transcript, schema_hook=lambda _: dict(_DATE))
    for definition in schema["$defs"].values():
        del definition["properties"]["(unknown)"]
    top = schema["$defs"].pop("Transcript")
    top["properties"]["format"] = {"const": FORMAT}
    top["required"] = ["format", *top["required"]]
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **top, "title": "Companion transcript", "$defs": schema["$defs"]}
