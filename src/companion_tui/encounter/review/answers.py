"""What every kind of log is read into, and how its messages are paired."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from companion_tui.base.errors import InputError
from companion_tui.base.text import clean, count, one_line

_ASKERS = frozenset([
    "q", "qu", "question", "user", "you", "me", "human", "visitor", "guest", "student", "pupil",
    "interviewer", "customer", "prompt", "f", "frage", "besucher", "pregunta", "visiteur",
    "usuario", "utilisateur",
])  # fmt: skip
_ANSWERERS = frozenset([
    "a", "ans", "answer", "assistant", "bot", "chatbot", "ai", "model", "gpt", "chatgpt",
    "claude", "gemini", "copilot", "reply", "response", "agent", "character", "persona", "r",
    "antwort", "réponse", "respuesta",
])  # fmt: skip
_UNSPOKEN = frozenset(["system", "developer", "tool", "function"])
_REASONING = re.compile(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)
_MOST_NAMED = 12


@dataclass(frozen=True)
class Answer:
    question: str
    reply: str
    row: str = ""  # what its file calls it
    when: str = ""  # its own anchor, as written
    model: str = ""
    follows: bool = False  # it goes on from the answer before


@dataclass(frozen=True)
class Log:
    kind: str
    answers: list[Answer]
    guesses: list[str] = field(default_factory=list)  # how it was read, and what was left out
    is_certain: bool = True  # false where it might be something else, such as an interview


@dataclass(frozen=True)
class Choices:
    """What the reader has been told. Each field is also an option of the command."""

    question_column: str = ""
    answer_column: str = ""
    anchor_column: str = ""
    speaker: str = ""
    conversation: str = ""
    sheet: str = ""
    encoding: str = ""


class NoAnswers(InputError):
    """The file is not a log of any kind that we know."""


class Ambiguous(InputError):
    """The caller may ask `question`, and read again with `choice` set to one of the `options`."""

    def __init__(self, question: str, choice: str, options: Sequence[tuple[str, str]]) -> None:
        """Each option is a value and a few words to know it by."""
        named = [
            f"“{value}”" + f" ({about})" * (bool(about) and value.isdecimal())
            for value, about in options[:_MOST_NAMED]
        ]
        more = f", and {len(options) - _MOST_NAMED:,} more" * (len(options) > _MOST_NAMED)
        option = "--" + choice.replace("_", "-")
        super().__init__(question, f"Give {option} with one of: {', '.join(named)}{more}.")
        self.question, self.choice, self.options = question, choice, list(options)


class Message(NamedTuple):
    speaker: str
    text: str
    model: str = ""
    when: str = ""


def role_of(speaker: str) -> str:
    """`asks`, `answers` or `unspoken`, where a label such as `Visitor 2` says so."""
    words = re.findall(r"[^\W\d_]+", speaker.casefold())
    for role, labels in (("asks", _ASKERS), ("answers", _ANSWERERS), ("unspoken", _UNSPOKEN)):
        if len(words) < 3 and any(w in labels and (len(w) > 2 or [w] == words) for w in words):
            return role
    return ""


def who_answers(messages: Sequence[Message], chosen: str, name: str) -> set[str]:
    """The chatbot's labels. `name` is the persona's."""
    said: dict[str, list[str]] = {}
    for message in messages:
        if role_of(message.speaker) != "unspoken":
            said.setdefault(message.speaker, []).append(message.text)
    options = [(speaker, one_line(texts[0], 50)) for speaker, texts in said.items()]
    if chosen:
        if found := {speaker for speaker in said if speaker.casefold() == chosen.casefold()}:
            return found
        raise Ambiguous(f"Nobody in it is called “{chosen}”.", "speaker", options)
    others = [speaker for speaker in said if role_of(speaker) != "asks"]
    parts = set(re.findall(r"\w{3,}", name.casefold()))
    named = {s for s in others if parts & set(re.findall(r"\w+", s.casefold()))}
    if known := {speaker for speaker in others if role_of(speaker) == "answers"}:
        return known | named
    if len(named) == 1:
        return named
    if len(others) < 2:
        return set(others)
    telling = [s for s in others if sum("?" in t[-3:] for t in said[s]) * 2 <= len(said[s])]
    if len(telling) == 1:
        return set(telling)
    raise Ambiguous("Which speaker is the chatbot?", "speaker", options)


def spoken(text: str) -> str:
    """Without a model's reasoning, which is no part of its answer."""
    return _REASONING.sub("", clean(text).replace("\0", "")).strip()


def paired(messages: Iterable[Message], answerers: set[str]) -> list[Answer]:
    """One conversation's answers. A run of messages from one side counts as one."""
    answers: list[Answer] = []
    asked: list[Message] = []
    for message in messages:
        if role_of(message.speaker) == "unspoken" or not (text := spoken(message.text)):
            continue
        if message.speaker not in answerers:
            asked.append(message._replace(text=text))
        elif answers and not asked:
            last = answers.pop()
            reply = f"{last.reply}\n\n{text}"
            answers.append(Answer(last.question, reply, "", last.when, last.model, last.follows))
        else:
            question = "\n\n".join(each.text for each in asked)
            when = message.when or next((each.when for each in asked if each.when), "")
            answers.append(Answer(question, text, "", when, message.model, bool(answers)))
            asked = []
    return answers


def conversations_log(
    kind: str, conversations: Sequence[Sequence[Message]], choices: Choices, name: str
) -> Log:
    messages = [message for conversation in conversations for message in conversation]
    answerers = who_answers(messages, choices.speaker, name)
    answers = [answer for each in conversations for answer in paired(each, answerers)]
    labels = dict.fromkeys(re.sub(r"\s*\d+$", "", s) or s for s in sorted(answerers))
    guesses = [f"The answers are those of {' and '.join(f'“{s}”' for s in labels)}."]
    lasts = [next((m for m in each[::-1] if m.text.strip()), None) for each in conversations]
    if unanswered := sum(bool(m and role_of(m.speaker) == "asks") for m in lasts):
        guesses.append(f"Left out: {count(unanswered, 'last question')} with no answer.")
    return Log(kind, answers, guesses)
