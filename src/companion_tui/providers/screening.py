"""What every reply passes through: no reasoning, no keys, and an honest account of how it ended."""

import re
from dataclasses import replace

from companion_tui.base.text import clean
from companion_tui.providers import keys
from companion_tui.providers.events import Ended, Event, Waiting, Words
from companion_tui.providers.reasoning import ReasoningFilter, unfinished
from companion_tui.providers.request import Request

THINKING = Waiting("Thinking")
# Tokenizers spend a token on each word, on the stop after it, and on each pair of letters in a
# script without spaces.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_AT_LEAST_A_TOKEN = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W{_UNSPACED}][^\s{_UNSPACED}]*")
_STOP_AFTER_A_WORD = re.compile(r"\w[.,;:!?]\s")
_USUAL_LIMITS = {2**power + near for power in range(11, 18) for near in (-1, 0, 2)}


def seems_cut(request: Request, reported: int) -> bool:
    """Whether a server that counted `reported` tokens cannot have read the whole request."""
    if not reported:
        return False
    text = request.as_text()
    fewest = len(_AT_LEAST_A_TOKEN.findall(text)) + len(_STOP_AFTER_A_WORD.findall(text))
    at_a_limit = reported in _USUAL_LIMITS and request.estimated_tokens() > reported * 1.25
    return at_a_limit or reported < fewest * 0.95 - 150


class Screen:
    def __init__(self, request: Request, *, hold_back: bool = False) -> None:
        self._request = request
        self._reasoning = ReasoningFilter(hold_back=hold_back)
        self._held = ""  # may be the first part of a key
        self._said = ""
        self._announced = False

    @property
    def reasoned_unannounced(self) -> bool:
        return self._reasoning.unannounced

    def feed(self, event: Waiting | Words) -> list[Event]:
        if isinstance(event, Waiting):
            return [event]
        text = keys.scrub(self._held + event.text)
        certain = unfinished(text, keys.known())
        self._held = text[certain:]
        events = self._say(self._reasoning.feed(text[:certain]))
        if self._reasoning.is_inside and not self._announced:
            self._announced = True
            events.append(THINKING)
        return events

    def finish(self, ended: Ended) -> list[Event]:
        reasoning = self._reasoning
        last = reasoning.feed(self._held) + reasoning.finish(whole=ended.status == "complete")
        events = self._say(last)
        has_words = bool(self._said[reasoning.retracted :].strip())
        status, problems = ended.status, [ended.problem]
        if status == "complete" and not has_words:
            status = "failed"
            problems.append("The model gave no answer. Ask again, or choose another model.")
        if reasoning.found:
            problems.append("The model's private reasoning has been left out.")
        reported = ended.usage.input_tokens if ended.usage else 0
        cut = seems_cut(self._request, reported)
        if cut:
            size = f" {reported}" if reported >= 1000 else ""
            problems.append(
                f"The sources were probably cut: about {self._request.estimated_tokens():,} tokens "
                f"were sent, and the server read {reported:,}. Raise the server's context length "
                f"(for Ollama, OLLAMA_CONTEXT_LENGTH), or give it with --context-tokens{size}."
            )
        problem = clean(keys.scrub(" ".join(filter(None, problems))))
        ended = replace(ended, status=status, problem=problem, prompt_cut=cut or ended.prompt_cut)
        return [*events, replace(ended, retracted=reasoning.retracted)]

    def _say(self, text: str) -> list[Event]:
        self._said += text
        return [Words(text)] if text else []
