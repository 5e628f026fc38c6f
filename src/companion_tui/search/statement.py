"""From a question to the statement that an answer would bear out.

A passage about prisoners is on the subject of "Were you taken prisoner?". Only one that implies
"I was taken prisoner" answers it. The entailment model forgives the rough grammar.
"""

import re

_QUESTION = re.compile(
    r"(?i)(?:(?P<asks>wh\w+|how)\b(?P<kind>(?: \w+){0,4}?) )?"
    r"(?P<verb>do|does|did|am|is|are|was|were|have|has|had|can|could|will|would|should) "
    r"(?P<subject>I|it|there|he|she|they|we|(?:my|the|an?|mrs?\.?|miss) \w+|\w+)\b ?(?P<rest>.*)"
)
_PLAINLY = (
    (r"(?i)\b(?:ever|really)\s", ""),
    (r"(?i)^do I (?:think|believe|feel) (?!of|about|in\b)(?:that )?", ""),
    (r"\bany(?=one|thing|body|\b)", "some"),
)
_OPINION = re.compile(r"^(?:think|make|feel)(?= of| about)")
_UNKNOWN = {"what": "something", "who": "someone", "where": "somewhere"}


def statement_of(question: str) -> str:
    """`I have been to Paris.` for `Have I ever been to Paris?`, which is in the first person."""
    text = question.strip().rstrip("?.! ")
    for wrong, right in _PLAINLY:
        text = re.sub(wrong, right, text)
    if not (match := _QUESTION.match(text)):
        return re.sub(r"(?i)^what\b", "Something", re.sub(r"(?i)^who\b", "Someone", text)) + "."
    asks, verb = (match["asks"] or "").lower(), match["verb"].lower()
    subject, rest = match["subject"], match["rest"]
    if asks in ("what", "who", "which") and verb in ("is", "are", "was", "were") and subject != "I":
        topic = re.sub(r" (?:like|about|called)$", "", f"{subject} {rest}".strip())
        return f"This is about {topic}."
    if verb in ("do", "does") or (verb == "did" and subject != "I"):
        verb = ""
    unknown = _UNKNOWN.get(asks, "")
    if match["kind"] and asks in ("what", "which"):
        unknown = f"some{match['kind']}"
    if _OPINION.match(rest):
        rest, unknown = _OPINION.sub("have an opinion", rest), ""
    statement = " ".join(filter(None, [subject, verb, rest, unknown]))
    return f"{statement[0].upper()}{statement[1:]}."
