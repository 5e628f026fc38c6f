"""The bare model: a request with a name, a date and a length, and nothing else."""

from companion_tui.persona.admission import admit
from companion_tui.prompt.compose import Composition
from companion_tui.prompt.configuration import Configuration
from companion_tui.prompt.contents import Contents
from companion_tui.prompt.request import make_request
from companion_tui.providers.request import Origin

BARE_FRAMING = "study/bare.md"
STUDY_FRAMING = "study/framing.md"  # it reads the same with documents or without
WHAT_BARE_CHANGES = (
    "The bare model was given a name, a date and a length. It had no documents, no setting, and "
    "none of our instructions against hindsight and invention, so a difference may come from any "
    "of those. A study's coached condition tells the instructions from the documents."
)
NO_SOURCES = "The archive voice was given no documents, so it has nothing to say."


def compose_bare(configuration: Configuration, question: str, context_tokens: int) -> Composition:
    """The question under the configuration's framing, with every admitted document left out."""
    admission, contents = admit(configuration.persona, configuration.anchor), Contents(question)
    request = make_request(
        configuration.framing(),
        contents.messages(),
        (Origin(configuration.persona, ()),),
        min(configuration.max_tokens, context_tokens // 3),
        admission=admission,
        preface=NO_SOURCES,
    )
    remarks = ["The bare model: a name, a date and a length, with no documents or instructions."]
    return Composition(
        admission, contents, request, context_tokens, admission.documents, remarks=remarks
    )
