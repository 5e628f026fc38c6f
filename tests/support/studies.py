"""Small studies, made with the real commands.

folder = answered_study(run, tmp_path / "study", writer(make_persona), serve(echo))
give_scores(run, folder, by_condition(primary="high", biography="moderate", bare="failure"))
"""

import json

from companion_tui.experiments.study.answers import StudyState
from companion_tui.experiments.study.seal import sealed
from companion_tui.experiments.study.study import Study
from tests.support.personas import letter

QUESTIONS = ["What is the mill worth to you?", "Whom do you trust?", "What of the river?"]


def writer(make_persona, **options):
    return make_persona(
        letter("1900-05-01", "The mill is all I have. I trust my brother. The river is low."),
        letter("1910-05-01", "I have sold the mill, and trust nobody. The river has flooded."),
        letter(
            "1990",
            "In later years she was famous. She had always hated the mill, and feared the river.",
            role="biography",
            title="The Miller's Century",
            writer="A Biographer",
            id="life",
        ),
        **options,
    )


def echo(body):
    """A reply that differs with the request, and tells nothing of it."""
    return f"I have thought on it {len(json.dumps(body['messages']))} times."


def succeed(run, *arguments):
    result = run("study", *arguments)
    assert result.exit_code == 0, result.stdout + result.stderr
    return result


def new_study(run, folder, persona, server, *options, questions=QUESTIONS):
    """2 moments, 3 conditions and 3 questions make 18 units."""
    asked = [word for question in questions for word in ("--question", question)]
    moments = ["--at", "1905", "--at", "1915"]
    model = server.options() if server else []
    succeed(run, "new", folder, "--persona", persona.folder, *moments, *asked, *model, *options)
    return folder


def answered_study(run, folder, persona, server, *options, **questions):
    new_study(run, folder, persona, server, *options, **questions)
    succeed(run, "seal", folder)
    succeed(run, "run", folder)
    return folder


def standing_of(folder):
    study = Study(folder)
    return StudyState(study, sealed(study)[-1])


def by_condition(**levels):
    return lambda unit, axis: levels[unit.condition]


def score_file(folder, level=lambda unit, axis: "high", rater="Rater A", answers=None, **fields):
    """As a packet gives back. A field may be a function of the unit."""
    standing = standing_of(folder)
    scores = [
        {
            "id": answer.id,
            "levels": {axis.id: level(answer.unit, axis.id) for axis in standing.protocol.axes},
            **{k: v(answer.unit) if callable(v) else v for k, v in fields.items()},
        }
        for answer in (standing.scorable if answers is None else answers)
    ]
    card = {"format": 1, "study": standing.study_id, "rater": rater, "judge": "human"}
    path = folder.parent / "scores.json"
    path.write_text(json.dumps(card | {"scores": scores}), "utf-8")
    return path


def give_scores(run, folder, *arguments, **options):
    return succeed(run, "score", folder, score_file(folder, *arguments, **options))


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")
