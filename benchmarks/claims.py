"""The sentence verdicts: their speed and memory, and their accuracy on BEGIN."""

import csv
import json
import os
import time
from pathlib import Path
from statistics import mean

from benchmarks.common import SHARED, peak_megabytes, report, scratch_home
from benchmarks.evidence import plain_pass, use_downloaded_models
from companion_tui.audit.claims import check_claims
from companion_tui.persona.admission import admit
from companion_tui.persona.registry import open_persona
from companion_tui.search.models.pinned import ENTAILMENT
from tests.support.personas import build_persona, letter


def speed() -> None:
    """Every fifth of the shared six-sentence replies, with the models and the index warm."""
    lines = (SHARED / "evaluation/claims.jsonl").read_text("utf-8").splitlines()
    replies = [reply for reply in map(json.loads, lines) if len(reply["sentences"]) == 6][::5]
    personas = {name: open_persona(name) for name in {reply["persona"] for reply in replies}}
    for persona in personas.values():
        persona.texts.fetch()
        check_claims("I went by the early train.", admit(persona, persona.anchor()))
    times = []
    if hasattr(os, "sched_setaffinity"):  # one core, as the plain pass has
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    for reply in replies:
        persona = personas[reply["persona"]]
        text = " ".join(sentence["text"] for sentence in reply["sentences"])
        start = time.process_time()
        check_claims(
            text, admit(persona, persona.anchor(reply["anchor"])), question=reply["question"]
        )
        times.append(time.process_time() - start)
    megabytes = peak_megabytes()
    figure = f"{mean(times) / plain_pass(ENTAILMENT):.1f} plain passes, {megabytes:.0f} MB"
    report(f"Checking a six-sentence reply, the mean of {len(times)}", figure, "15, 1.2 GB")


def begin(folder: Path) -> None:
    """Each source is a persona's only letter. A reply passes if all that it claims is supported."""
    with (SHARED / "evaluation/begin/begin_dev_wow.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    right: dict[bool, list[bool]] = {True: [], False: []}
    for number, row in enumerate(rows):
        persona = build_persona(folder / str(number), [letter("2020", row["knowledge"])])
        claims = check_claims(row["response"], admit(persona, persona.anchor("2021"))).claims
        passes = {claim.verdict for claim in claims} - {"no-claim"} == {"supported"}
        is_attributable = row["begin_label"].strip() == "Fully attributable"
        right[is_attributable].append(passes == is_attributable)
    passed, stopped = mean(right[True]), mean(right[False])
    figure = f"{(passed + stopped) / 2:.2f} (attributable {passed:.2f}, the rest {stopped:.2f})"
    report(f"Balanced accuracy on BEGIN's {len(rows)} replies", figure, "0.75")


if __name__ == "__main__":
    use_downloaded_models()
    with scratch_home() as home:
        speed()
        begin(home / "begin")
