"""Each way in which a server can fail, in plain words, with what to do about it."""

import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import time
from typing import Any

import httpx2

from companion_tui.base.errors import CompanionError
from companion_tui.base.text import one_line
from companion_tui.providers import keys
from companion_tui.providers.events import Ended, TooLarge
from companion_tui.providers.served.endpoint import Endpoint, default_timeout

OUT_OF_ROOM = "The reply reached its length limit before it was finished. Ask for a shorter answer."
_TOO_LONG = re.compile(
    r"context.(length|size|window)|prompt is too long|too many tokens|too.large|text.limit"
    r"|maximum context|exceeds? .{0,30}(context|tokens)|input.{0,12}too long|context overflow"
    r"|reduce the length of the messages"
)
_NUMBER = r"(\d[\d,]{2,11})"
_LIMIT = re.compile(
    rf"n_ctx\W+{_NUMBER}|> {_NUMBER}|\blimit:? {_NUMBER}|allowed \({_NUMBER}|limit of {_NUMBER}"
    rf"|with {_NUMBER} maximum|context (?:length|size|window)(?: is| of only| of)? \(?{_NUMBER}"
)
# Only counts of the prompt alone. "Requested" takes in the reply's allowance.
_COUNTED = re.compile(
    rf"(?:n_prompt_tokens\W+|too long: |token count \(|resulted in |prompt contains ){_NUMBER}"
)
_MOST_OUTPUT = re.compile(
    rf"at most {_NUMBER} completion|max_\w*tokens\W+must be less than or equal to \W?{_NUMBER}"
    rf"|max_tokens: \d+ > {_NUMBER}"
)
_BAD_KEY = re.compile("authentication_error|api_key_invalid|api key not valid|pass a valid api key")
_NO_CREDIT = re.compile("insufficient_quota|billing_error|credit balance")
_ANOTHER = "or choose another model."


class NotAModelServer(Exception):
    """The address answered, and with something other than a model's stream."""


class Reported(Exception):
    """An error that came as data. It has the shape of the SDKs' own errors."""

    def __init__(self, body: object, response: httpx2.Response | None = None) -> None:
        super().__init__(body)
        self.body, self.response = body, response


def declined(reason: str = "") -> str:
    because = f" It said: {one_line(reason, 300)}" if reason else ""
    return f"The model declined to answer.{because} Put the question another way, {_ANOTHER}"


def cut_short(endpoint: Endpoint) -> Ended:
    problem = f"{endpoint.who} cut the connection before the reply was finished. Ask again."
    return Ended("failed", problem=problem, retryable=True)


def check_recognised(is_recognised: bool, response: httpx2.Response) -> None:
    """A web page at a wrong address is a success to both SDKs, with nothing in it."""
    if not is_recognised and "event-stream" not in response.headers.get("content-type", ""):
        raise NotAModelServer


def status_of(error: BaseException) -> int:
    return int(getattr(getattr(error, "response", None), "status_code", 0))


def _message(body: Any) -> str:
    while isinstance(body, dict | list) and body:
        if isinstance(body, list):
            body = body[0]
        else:
            body = next(filter(None, map(body.get, ("error", "message", "detail", "msg"))), None)
    if not isinstance(body, str) or body.lstrip().startswith("<"):
        return ""
    return one_line(keys.scrub(body), 300)  # scrubbed first, or a key cut in two would slip by


def _number_in(pattern: re.Pattern[str], text: str) -> int:
    found = pattern.search(text)
    return int(next(filter(None, found.groups())).replace(",", "")) if found else 0


def most_output(complaint: str) -> int:
    """The limit on a reply's length that an error names, or 0."""
    return _number_in(_MOST_OUTPUT, complaint.lower())


def _is_too_large(status: int, signs: str) -> bool:
    """A rate limit counts only if one request exceeds it, for then waiting cannot help."""
    if status == 429 or "rate_limit" in signs:
        return status == 413 or "request too large" in signs
    return status == 413 or bool(_TOO_LONG.search(signs))


def _retry_after(error: BaseException) -> float:
    header = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    with suppress(ValueError):
        return min(max(0.01, float(header)), 86_400)
    with suppress(ValueError):
        return max(0.01, parsedate_to_datetime(header).timestamp() - time())
    return 0


def _causes(error: BaseException | None) -> list[BaseException]:
    return [error, *_causes(error.__cause__)] if error else []


def explain(error: Exception, endpoint: Endpoint, model_id: str) -> Ended:
    """Both SDKs' errors have the same shape, so they are read without importing either."""
    who, causes = endpoint.who, _causes(error)

    def caused_by(*kinds: type[BaseException]) -> bool:
        return any(isinstance(cause, kinds) for cause in causes)

    if isinstance(error, CompanionError):
        return Ended("failed", problem=str(error))
    if caused_by(httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.InvalidURL):
        check = "your connection" if endpoint.service else "that it is running"
        check += "" if endpoint.is_official else ", and the base URL"
        return Ended("failed", problem=f"{who} could not be reached. Check {check}.")
    if caused_by(httpx2.TimeoutException, TimeoutError):
        problem = (
            f"{who} timed out, after {default_timeout(endpoint.url):g} seconds of silence. "
            "Ask again, or allow more seconds with COMPANION_TIMEOUT."
        )
        return Ended("failed", problem=problem, retryable=True)
    if caused_by(httpx2.TransportError):
        return cut_short(endpoint)
    if isinstance(error, NotAModelServer):
        return Ended("failed", problem=_wrong_address(endpoint))
    if status_of(error) >= 300 or getattr(error, "body", None):
        return _refusal(error, endpoint, model_id)
    problem = f"{who} sent a garbled reply that could not be read. Ask again."
    return Ended("failed", problem=problem, retryable=True)


def _wrong_address(endpoint: Endpoint) -> str:
    hint = ", which usually ends in /v1" if endpoint.wire == "openai" else ""
    return f"{endpoint.url} does not answer as a model server does. Check the base URL{hint}."


def _refusal(error: Exception, endpoint: Endpoint, model_id: str) -> Ended:
    status, body, who = status_of(error), getattr(error, "body", ""), endpoint.who
    signs, message = str(body).lower(), _message(body)
    said = f" It said: “{message}”" if message else ""
    if status < 300 and isinstance(body, dict) and body.get("code") in range(400, 600):
        status = body["code"]  # OpenRouter's errors within a stream
    retryable = False
    if status == 401 or _BAD_KEY.search(signs):  # its message may quote part of the key
        where = endpoint.kind if endpoint.is_official else endpoint.root
        problem = (
            f"{who} did not accept the key, or needs one. Set {endpoint.key_name}, or run "
            f"`companion models key {where}`."
        )
    elif status == 402 or _NO_CREDIT.search(signs):
        problem = f"{who} says that the account is out of credit. Add some, {_ANOTHER}"
    elif status == 403:
        problem = f"{who} does not permit this key to do that.{said} Check the account's settings."
    elif _is_too_large(status, signs):
        problem = (
            f"The prompt is too long for this model or account.{said} Give a smaller size with "
            "--context-tokens, or in the model picker, so that less is sent."
        )
        size = TooLarge(_number_in(_LIMIT, signs), _number_in(_COUNTED, signs))
        return Ended("failed", problem=problem, too_large=size)
    elif status == 429 or "rate_limit" in signs:
        wait = f"{_retry_after(error):.0f} seconds" if _retry_after(error) >= 2 else "a little"
        problem, retryable = f"{who} has hit a rate limit.{said} Wait {wait}, then ask again.", True
    elif status in (503, 529) or "overloaded" in signs:
        problem, retryable = f"{who} is overloaded. Ask again in a moment, {_ANOTHER}", True
    elif re.search("content_filter|content_policy", signs):
        return Ended("refused", problem=declined(message))
    elif status == 404 and "deploymentnotfound" in signs:
        problem = f"{who} has no such deployment. Give the deployment's name as the model's id."
    elif status == 404 and re.search(r"model\b|model_not", message.lower() + " " + signs[:200]):
        mend = f"Run `ollama pull {model_id}`." if endpoint.kind == "ollama" else "Check the id."
        problem = f"{who} has no model named {model_id}. {mend}"
    elif 300 <= status < 400:
        problem = f"{who} redirected the request, which was not followed. Check the base URL."
    elif status in (404, 405, 501):
        problem = _wrong_address(endpoint)
    elif 400 <= status < 500 and status != 408:
        problem = f"{who} rejected the request.{said} Check the model's id, {_ANOTHER}"
    else:
        problem, retryable = f"{who} had an internal error.{said} Ask again in a moment.", True
    return Ended("failed", problem=problem, retryable=retryable, retry_after=_retry_after(error))
