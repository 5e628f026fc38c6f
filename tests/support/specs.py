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
    lines = [line.partition(". ")[2].split(":")[0] for line in notes.splitlines()]
    if '"situation"' in text:
        what = lines[-1].removeprefix("The writer ")
        said = {"situation": "A choice comes", "response": f"Still {what}", "unless": "Kin ask"}
        return [{"notes": [len(lines)], **said}]
    if "axioms" in text:
        numbered = list(enumerate(lines, 1))
        return [{"notes": [n], "text": line} for n, line in [*numbered[:1], *numbered[:0:-1]]]
    lead = "Weighs" if "work together" in text else "In sum"
    return [{"notes": list(range(1, len(lines) + 1)), "text": f"{lead}: {lines[0]}"}]


def _score(passage, answer):
    return 5 if passage in answer else 3 if "thrift" in answer else 1


def reply_to(text):
    """What the reader says to the whole text of any request that `spec` makes."""
    sheets = [body for _, body in _sheets(text)]
    if '"predicate"' in text:
        return json.dumps({"facts": _facts(sheets[0])})
    if '"verdicts"' in text:
        return json.dumps({"verdicts": _verdicts(sheets[0])})
    if '"statements"' in text:
        return json.dumps({"statements": _statements(sheets[0], text)})
    if '"question"' in text:
        return json.dumps({"question": f"What of the {sheets[0].split()[-1].strip('.')}?"})
    if '"score"' in text:
        return json.dumps({"score": _score(*sheets[1:3])})
    return "They would act from thrift." if "thrift" in text else "I cannot say."


def reader_on_the_wire(body):
    def words(content):
        return content if isinstance(content, str) else "\n\n".join(p["text"] for p in content)

    return reply_to("\n\n".join(words(message["content"]) for message in body["messages"]))


def reader(**options):
    return ScriptedModel(lambda request: reply_to(request.as_text()), **options)


async def build(persona, when, model=None, **options):
    plan = await Build.plan(persona, persona.anchor(when), model or reader(), **options)
    return await plan.run()
