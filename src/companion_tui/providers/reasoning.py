"""Keeping a model's private reasoning out of the persona's mouth, however the stream is cut up."""

import re
from collections.abc import Iterable

_TAGS = ("think", "thinking", "thought", "reasoning", "seed:think")
_CLOSER_OF = {
    **{f"<{tag}>": f"</{tag}>" for tag in _TAGS},
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
_MARKS = (*_CLOSER_OF, *_CLOSER_OF.values())
# "[think]" in lower case is how an editor supplies a missing word.
_ANY_MARK = re.compile(
    "|".join(
        re.escape(mark.upper()) if mark[0] == "[" else f"(?ai:{re.escape(mark)})" for mark in _MARKS
    )
)


def unfinished(text: str, marks: Iterable[str]) -> int:
    """Where the end of `text` may be the start of one of `marks`; `len(text)` if it cannot be."""
    for_certain = len(text)
    for mark in marks:
        for start in range(max(0, len(text) - len(mark) + 1), for_certain):
            if text[start] == mark[0] and mark.lower().startswith(text[start:].lower()):
                for_certain = start
                break
    return for_certain


class ReasoningFilter:
    """Feed it the chunks of a reply, and it returns the words that are meant to be spoken.

    Some servers open the thought in the prompt, so that only its closing tag is seen. What came
    before that tag is counted in `retracted`, or is never let out if `hold_back` is set.
    """

    def __init__(self, *, hold_back: bool = False) -> None:
        self.found = False
        self.unannounced = False
        self.retracted = 0
        self._hold_back = hold_back
        self._pending = ""
        self._closer = ""
        self._spoken = 0
        self._seen_a_mark = False
        self._trim = False

    @property
    def is_inside(self) -> bool:
        return bool(self._closer)

    def feed(self, chunk: str) -> str:
        self._pending += chunk
        spoken = ""
        while match := _ANY_MARK.search(self._pending):
            mark, before = match[0].lower(), self._pending[: match.start()]
            self._pending = self._pending[match.end() :]
            if self._closer:
                self.found |= bool(before.strip())
                self._closer = "" if mark == self._closer else self._closer
            elif mark in _CLOSER_OF or self._seen_a_mark:
                spoken += self._speak(before)
                self._closer = _CLOSER_OF.get(mark, "")
            else:
                self.retracted = self._spoken
                self.found = self.unannounced = bool(self._spoken or before.strip())
            self._seen_a_mark, self._hold_back = True, False
            self._trim = self._spoken == self.retracted
        certain = 0 if self._hold_back else unfinished(self._pending, _MARKS)
        if not self._spoken and not self._pending[:certain].strip():
            certain = 0  # blank lines may be no more than the way into a thought
        text, self._pending = self._pending[:certain], self._pending[certain:]
        if self._closer:
            self.found |= bool(text.strip())
            return spoken
        return spoken + self._speak(text)

    def finish(self, *, whole: bool) -> str:
        """The words still held. If the reply was cut, those that may be reasoning stay unsaid."""
        if self._closer or (self._hold_back and not whole):
            self.found |= bool(self._pending.strip())
            self.unannounced |= self._hold_back
            return ""
        return self._speak(self._pending)

    def _speak(self, text: str) -> str:
        if self._trim or not (self._spoken or text.strip()):
            text = text.lstrip()
            self._trim &= not text
        self._spoken += len(text)
        return text
