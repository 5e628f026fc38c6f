"""Logs in JSON: the exports of ChatGPT, Claude and SillyTavern, lists of messages, and records."""

import re
from collections.abc import Iterator
from typing import Any

from companion_tui.base.text import count, one_line
from companion_tui.encounter.review.answers import (
    Ambiguous,
    Choices,
    Log,
    Message,
    NoAnswers,
    conversations_log,
)
from companion_tui.encounter.review.tables import read_table

Json = dict[str, Any]
_LISTS = ("messages", "conversations", "conversation", "chat", "history", "turns")
_SPEAKERS = ("role", "sender", "speaker", "from", "author", "name")
_TEXTS = ("content", "text", "value", "message", "parts")
# ChatGPT's marks for its own citations, which its pages never show as text.
_CITATION_MARKS = re.compile(r" ?(?:\ue200(?:file)?cite[^\ue201]*\ue201|【[^】]*†[^】]*】)")
_EVERY = "all"


def _objects(value: Any) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _string(value: Any) -> str:
    return "" if value is None or isinstance(value, dict | list) else str(value)


def _text(content: Any) -> str:
    """The words that were shown, without reasoning, tools or pictures."""
    if isinstance(content, list):
        return "\n\n".join(filter(None, map(_text, content)))
    if not isinstance(content, dict):
        return _string(content)
    kind = _string(content.get("type") or content.get("content_type") or "text")
    is_shown = kind.endswith(("text", "transcription")) and not content.get("thought")
    return _text(content.get("parts") or content.get("text")) if is_shown else ""


def _path_to(leaf: str, nodes: dict[str, Json], parent: str) -> list[Json]:
    path: dict[str, Json] = {}
    while leaf in nodes and leaf not in path:
        path[leaf] = nodes[leaf]
        leaf = _string(nodes[leaf].get(parent))
    return list(path.values())[::-1]


def _chatgpt(conversation: Json) -> Iterator[Message]:
    """The branch that was in view. Answers that were regenerated hang off it."""
    nodes = {key: _object(node) for key, node in _object(conversation["mapping"]).items()}
    leaf = _string(conversation.get("current_node"))
    if leaf not in nodes:
        parents = {_string(node.get("parent")) for node in nodes.values()}
        leaf = next((key for key in reversed(nodes) if key not in parents), "")
    for node in _path_to(leaf, nodes, "parent"):
        message = _object(node.get("message"))
        about = _object(message.get("metadata"))
        is_hidden = about.get("is_visually_hidden_from_conversation")
        if message and not is_hidden and message.get("recipient") in (None, "all"):
            yield Message(
                _string(_object(message.get("author")).get("role")),
                _CITATION_MARKS.sub("", _text(message.get("content"))),
                _string(about.get("model_slug")),
            )


def _claude(conversation: Json) -> Iterator[Message]:
    messages = _objects(conversation["chat_messages"])
    nodes = {_string(message.get("uuid")): message for message in messages}
    if any(
        _string(message.get("parent_message_uuid")) in nodes.keys() - {""} for message in messages
    ):
        leaf = _string(conversation.get("current_leaf_message_uuid"))
        messages = _path_to(leaf if leaf in nodes else [*nodes][-1], nodes, "parent_message_uuid")
    for message in messages:  # `text` may hold its reasoning too, so the blocks come first
        text = _text(message.get("content") or message.get("text"))
        yield Message(_string(message.get("sender")), text, _string(conversation.get("model")))


def _sillytavern(lines: list[Json]) -> Iterator[Message]:
    for line in lines:
        if "mes" in line and not line.get("is_system"):
            speaker = "user" if line.get("is_user") else _string(line.get("name")) or "assistant"
            model = _string(_object(line.get("extra")).get("model"))
            yield Message(speaker, _text(line["mes"]), model)


def _messages(conversation: Json) -> list[Message]:
    listed = next(filter(None, (_objects(conversation.get(key)) for key in _LISTS)), [])
    found = []
    for message in listed:
        speaker = next(filter(None, (_string(message.get(key)) for key in _SPEAKERS)), "")
        text = next(filter(None, (_text(message.get(key)) for key in _TEXTS)), "")
        model = _string(message.get("model") or conversation.get("model"))
        if speaker:
            found.append(Message(speaker, text, model, _string(conversation.get("anchor"))))
    return found


def _chosen(titled: list[tuple[str, list[Message]]], wanted: str) -> list[list[Message]]:
    """An account's export holds every conversation, so none is taken unless it is named."""
    if wanted.casefold() == _EVERY or (len(titled) < 2 and not wanted):
        return [messages for _, messages in titled]
    found = [m for number, (_, m) in enumerate(titled, 1) if wanted == str(number)]
    found = found or [m for title, m in titled if wanted and wanted.casefold() in title.casefold()]
    if found:
        return found
    options = [(str(number), title) for number, (title, _) in enumerate(titled, 1)]
    question = f"It holds {count(len(titled), 'conversation')}. Which is to be reviewed?"
    if wanted:
        question = f"No conversation has “{wanted}” in its title."
    raise Ambiguous(question, "conversation", [(_EVERY, "every one"), *options])


def _flat(record: Json, prefix: str = "") -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict) and not prefix:
            cells |= _flat(value, f"{key}.")
        else:
            cells[prefix + key] = _text(value).strip()
    return cells


def read_json(value: Any, choices: Choices, name: str) -> Log:
    """`value` is a file's one value, or the list of its lines."""
    records = _objects(value if isinstance(value, list) else [value])
    for key, kind, reader in (
        ("mapping", "a ChatGPT export", _chatgpt),
        ("chat_messages", "a Claude export", _claude),
    ):
        if chats := [record for record in records if key in record]:
            titled = [
                (one_line(_string(chat.get("title") or chat.get("name")) or "untitled", 60), said)
                for chat in chats
                if (said := list(reader(chat)))
            ]
            log = conversations_log(kind, _chosen(titled, choices.conversation), choices, name)
            log.guesses.append("Where an answer was regenerated, only the last is taken.")
            return log
    if any("mes" in record and "is_user" in record for record in records):
        return conversations_log("a SillyTavern chat", [[*_sillytavern(records)]], choices, name)
    if conversations := list(filter(None, map(_messages, records))):
        return conversations_log("a list of messages", conversations, choices, name)
    if len(records) == 1 and (
        inner := max(map(_objects, records[0].values()), key=len, default=[])
    ):
        return read_json(inner, choices, name)
    if isinstance(value, list) and not records:
        lists = [_messages({"messages": each}) for each in value]
        if conversations := list(filter(None, lists)):
            return conversations_log("a list of messages", conversations, choices, name)
    if not records:
        raise NoAnswers("It is JSON, but holds no messages or answers.")
    return read_table("JSON records", list(enumerate(map(_flat, records), 1)), choices, name)
