"""XML, read without entities or outside references, and with its namespaces dropped."""

import io
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from companion_tui.archive import limits
from companion_tui.base.errors import InputError


def parse_xml(content: bytes) -> Element:
    limits.check(len(content), limits.TEXT_BYTES, "bytes of markup")
    depth = 0
    try:
        for event, element in iterparse(io.BytesIO(content.lstrip()), ("start", "end")):
            depth += 1 if event == "start" else -1
            limits.check(depth, limits.MARKUP_DEPTH, "levels of nested markup")
            if event == "end":
                element.tag = _local(element.tag)
                element.attrib = {_local(key): value for key, value in element.attrib.items()}
    except DefusedXmlException as error:
        raise InputError(
            "It declares XML entities, which Companion never expands or follows.",
            "Save a copy with the entities written out as text.",
        ) from error
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(
            f"Its XML is damaged ({error}).", "Mend it there, or export it again."
        ) from error
    root: Element = element  # the last to end
    return root


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())
