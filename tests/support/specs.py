"""A scripted reader that can build and test a specification, and a few letters for it to read.

spec = await build(make_persona(*LETTERS), "1945")
run("spec", "build", persona.folder, "--at", "1945", *serve(reader_on_the_wire).options())
"""

import json
import re

from companion_tui.spec.build import Build
from tests.support.models import ScriptedModel
from tests.support.personas import letter

# The reader makes a fact of each sentence that begins "I value", "I fear" and so on.
LETTERS = (
    letter("1940-03-01", "Dear Tom. I value thrift in the kitchen. I fear the open sea at night."),
    letter("1942-06-01", "I value thrift in the kitchen. I distrust strangers from abroad. Love."),
    letter("1944-01-05", "It snowed all week. I enjoy walking on the moor alone."),
    letter("1948-04-11", "I trust strangers from abroad. I admire the quiet German gardener."),
    letter("1950-02-02", "We sold the piano to Harrow in March, and I refused to weep over it."),
    letter("1951-09-09", "Our Jean sailed for Halifax on the ninth, with two trunks and a cat."),
)
_HOLDS = re.compile(r"I (value|fear|distrust|trust|enjoy|admire) ([^.]+)")


def _sheets(text):
    return re.findall(r"(?s)<(\w+)>\n[^\n]*\n\n(.*?)\n</\1>", text)


def _facts(passage):
    return [
        {"quote": found[0], "predicate": f"{found[1]}s", "object": found[2]}
        for found in _HOLDS.finditer(passage)
    ]


def _verdicts(pairs):
    opposite = r"Earlier: distrusts (.*)\. Later: trusts \1"
    return [
        {"pair": number, "relation": "opposite" if re.search(opposite, line) else "different"}
        for number, line in enumerate(pairs.splitlines(), 1)
    ]


def _statements(notes, text):
    lines = [re.sub(r"^\d+\. (\[.*?\] )?|:.*| \(.*", "", line) for line in notes.splitlines()]
    if '"situation"' in text:
        what = lines[-1].removeprefix("The writer ")
        said = {"situation": "A choice comes", "response": f"Still {what}", "unless": "Kin ask"}
        return [{"notes": [len(lines)], **said}]
    if "axioms" in text:
        numbered = list(enumerate(lines, 1))
        return [{"notes": [n], "text": line} for n, line in [*numbered[:1], *numbered[:0:-1]]]
    lead = "Weighs" if "work together" in text else "In sum"
    return [{"notes": list(range(1, len(lines) + 1)), "text": f"{lead}: {lines[0]}"}]


def _links(listed):
    lines = [line.partition("The writer ")[2] for line in listed.splitlines()]
    return [
        {"later": later, "earlier": lines.index(f"dis{line}") + 1, "relation": "opposite"}
        for later, line in enumerate(lines, 1)
        if f"dis{line}" in lines[:later]
    ]


def _layers(notes, text):
    """What a large model writes: named statements, for each layer that is asked for."""
    lines = [re.sub(r"^\d+\. (\[.*?\] )?|:.*| \(.*", "", line) for line in notes.splitlines()]
    every = list(range(1, len(lines) + 1))
    written = {
        "anchors": [
            {"notes": [n], "name": line.split()[-1], "text": line, "when": "it comes up"}
            for n, line in enumerate(lines, 1)
        ],
        "predictions": [
            {"notes": every[-1:], "name": "As before", "situation": "A choice comes"}
            | {"response": lines[-1], "unless": "Kin ask"}
        ],
        "core": [{"notes": every[:2], "name": "A pull", "text": f"Weighs: {lines[0]}"}],
        "overview": [{"notes": every, "text": f"In sum: {lines[0]}"}],
    }
    return {layer: some for layer, some in written.items() if f'"{layer}":' in text}


def _score(passage, answer):
    return 5 if passage in answer else 3 if "thrift" in answer else 1


def _question(passage):
    return f"What of the {max(re.findall('[A-Za-z]+', passage), key=len)}?"


def _items(text):
    head, *items = re.split(r"\n\nItem \d+\n\n", text)
    for number, item in enumerate(items, 1):
        if '"score"' in head:
            yield {"number": number, "score": _score(*[body for _, body in _sheets(item)][1:3])}
        else:
            yield {"number": number, "reply": reply_to(head.replace("numbered items", ""))}


def reply_to(text):
    """What the reader says to the whole text of any request that `spec` makes."""
    sheets = [body for _, body in _sheets(text)]
    if "numbered items" in text:
        answer = {"items": list(_items(text))}
    elif '"predicate"' in text:
        answer = {
            "facts": [f | {"document": n} for n, s in enumerate(sheets, 1) for f in _facts(s)]
        }
    elif '"verdicts"' in text:
        answer = {"verdicts": _verdicts(sheets[0])}
    elif '"later"' in text:
        answer = {"links": _links(sheets[0])}
    elif '"statements"' in text:
        answer = {"statements": _statements(sheets[0], text)}
    elif "behavioral specification" in text:
        answer = _layers(sheets[0], text)
    elif '"passage"' in text:
        answer = {"questions": [{"passage": s, "question": _question(s)} for s in sheets]}
    elif '"question"' in text:
        answer = {"question": _question(sheets[0])}
    elif '"score"' in text:
        answer = {"score": _score(*sheets[1:3])}
    else:
        return "They would act from thrift." if "thrift" in text else "I cannot say."
    return json.dumps(answer)


def reader_on_the_wire(body):
    def words(content):
        return content if isinstance(content, str) else "\n\n".join(p["text"] for p in content)

    return reply_to("\n\n".join(words(message["content"]) for message in body["messages"]))


def reader(*, small=True, **options):
    model = ScriptedModel(lambda request: reply_to(request.as_text()), **options)
    model.traits = {"is_small": small}
    return model


async def build(persona, when, model=None, **options):
    plan = await Build.plan(persona, persona.anchor(when), model or reader(), **options)
    return await plan.run()
