"""Every kind of log gives the same questions and answers, and a doubt is asked about."""

import json

import pytest

from companion_tui.base.errors import InputError
from companion_tui.encounter.review.answers import Ambiguous, Choices
from companion_tui.encounter.review.logs import log_in, might_be_a_log
from tests.support.files import xlsx, zipped

Q1, A1 = "Did the roof hold?", "It held, thank God."
Q2, A2 = "And the hens?", "We lost them.\nNote: all six of them."
PAIRS = [(Q1, A1), (Q2, A2)]
MESSAGES = [("user", Q1), ("assistant", A1), ("user", Q2), ("assistant", A2)]


def read(name, content, persona="Nora Whitlock", **choices):
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    content = content if isinstance(content, bytes) else content.encode()
    return log_in(content, name, Choices(**choices), persona)


def pairs(log):
    return [(answer.question, answer.reply) for answer in log.answers]


def lines(*records):
    return "\n".join(map(json.dumps, records))


def chatgpt(title="Nora"):
    def node(parent, role, text, kind="text", **more):
        content = {"content_type": kind, "parts": [text]}
        message = {"author": {"role": role}, "content": content, "metadata": {"model_slug": "m"}}
        return {"parent": parent, "message": message | more}

    hidden = {"is_visually_hidden_from_conversation": True}
    mapping = {
        "a2": node("q2", "assistant", A2 + " \ue200cite\ue202turn0search1\ue201"),
        "root": {"parent": None, "message": None},
        "setup": node("root", "user", "Play Nora.", metadata=hidden),
        "q1": node("setup", "user", Q1, "multimodal_text"),
        "thought": node("q1", "assistant", "She dies in 1990.", "thoughts"),
        "call": node("thought", "assistant", "search(roof)", recipient="web"),
        "result": node("call", "tool", "A page about roofs."),
        "a1": node("result", "assistant", A1),
        "q2": node("a1", "user", Q2),
        "regenerated": node("q1", "assistant", "An answer that was thrown away."),
    }
    return {"title": title, "mapping": mapping, "current_node": "a2"}


def claude():
    def message(uuid, parent, sender, text):
        blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
        ids = {"uuid": uuid, "parent_message_uuid": parent}
        return {**ids, "sender": sender, "text": f"Hm. {text}", "content": blocks}

    said = [
        message("1", "0", "human", Q1),
        message("x", "1", "assistant", "An answer that was thrown away."),
        message("2", "1", "assistant", A1),
        message("3", "2", "human", Q2),
        message("4", "3", "assistant", A2),
    ]
    return [{"name": "Nora", "chat_messages": said}]


LOGS = {
    "plain.csv": f'id,question,answer\n1,{Q1},"{A1}"\n2,{Q2},"{A2}"\n',
    "titled.csv": f'Chatbot answers;;\n\nUser;Prompt;Bot response\n7;{Q1};{A1}\n8;{Q2};"{A2}"',
    "bare.csv": f'{Q1},"{A1}"\n{Q2},"{A2}"\n',
    "polish.csv": f'Pytanie,Odpowiedź\n{Q1},"{A1}"\n{Q2},"{A2}"\n',
    "scored.csv": f'question,answer,answer id,expected answer\n{Q1},"{A1}",1,It did\n{Q2},"{A2}",,',
    "messages.csv": "role,content\n" + "".join(f'{who},"{text}"\n' for who, text in MESSAGES),
    "records.jsonl": lines(*({"prompt": q, "completion": a} for q, a in PAIRS)),
    "wrapped.json": {"results": [{"question": q, "answer": a} for q, a in PAIRS]},
    "messages.jsonl": lines(*({"role": who, "content": text} for who, text in MESSAGES)),
    "api.json": {"messages": [{"role": w, "content": t} for w, t in [("system", "Be"), *MESSAGES]]},
    "thinks.json": [{"question": q, "answer": f"<think>Hm.</think>{a}"} for q, a in PAIRS],
    "qa.txt": f"A visit, in May\n\nQ: {Q1}\nA: {A1}\n\n---\n\nQ: {Q2}\nA: {A2}\n",
    "numbered.txt": f"Q1. {Q1}\nA1. {A1}\nQ2. {Q2}\nA2. {A2}",
    "named.txt": f"[10:01] Tom: {Q1}\n[10:02] Nora: {A1}\n[10:03] May: {Q2}\n[10:04] Nora: {A2}",
    "coloured.log": f"\x1b[1mQ:\x1b[0m {Q1}\n\x1b[32mA: {A1}\x1b[0m\nQ: {Q2}\nA: {A2}",
    "bold.md": f"**You:** {Q1}\n\n**Mrs. W:** {A1}\n\n**You:** {Q2}\n\n**Mrs. W:** {A2}",
    "copied.txt": f"You said:\n{Q1}\nChatGPT said:\n{A1}\nYou said:\n{Q2}\nChatGPT said:\n{A2}",
    "headed.md": f"## User\n{Q1}\n## Assistant\n{A1}\n## User\n{Q2}\n## Assistant\n{A2}",
    "conversations.json": [chatgpt()],
    "export.zip": zipped({"conversations.json": json.dumps([chatgpt()]), "user.json": "{}"}),
    "claude.json": claude(),
    "tavern.jsonl": lines(
        {"user_name": "Tom", "character_name": "Mrs. W", "chat_metadata": {}},
        {"name": "System", "is_user": False, "is_system": True, "mes": "Welcome."},
        *(
            {"name": "Tom" if w == "user" else "Mrs. W", "is_user": w == "user", "mes": t}
            for w, t in MESSAGES
        ),
    ),
    "book.xlsx": xlsx([["Read me"]], [["Question", "Answer"], *map(list, PAIRS)]),
}


@pytest.mark.parametrize("name", LOGS)
def test_each_kind_of_log_gives_the_same_answers(name):
    assert pairs(read(name, LOGS[name])) == PAIRS


def test_a_conversation_is_threaded_and_a_table_is_not():
    assert [a.follows for a in read("qa.txt", LOGS["qa.txt"]).answers] == [False, True]
    table = read("plain.csv", LOGS["plain.csv"])
    assert [(a.follows, a.row) for a in table.answers] == [(False, "id 1"), (False, "id 2")]
    assert table.guesses == ["Questions: “question”. Answers: “answer”."]


def test_two_columns_of_answers_are_asked_about():
    sheet = f"question,old answer,new answer\n{Q1},It fell in.,It held well.\n"
    with pytest.raises(Ambiguous, match=r"--answer-column .*“old answer”, “new answer”"):
        read("a.csv", sheet)
    for told in ("New Answer", "3"):
        assert pairs(read("a.csv", sheet, answer_column=told)) == [(Q1, "It held well.")]
    with pytest.raises(Ambiguous, match="No column is headed “newest”"):
        read("a.csv", sheet, answer_column="newest")


def test_an_accounts_other_conversations_are_never_taken_unasked():
    export = [chatgpt("My taxes"), chatgpt("Nora in 1943")]
    with pytest.raises(Ambiguous, match=r"--conversation .*“2” \(Nora in 1943\)"):
        read("c.json", export)
    counts = [len(read("c.json", export, conversation=c).answers) for c in ("nora", "1", "all")]
    assert counts == [2, 2, 4]


def test_two_speakers_who_ask_nothing_are_asked_about():
    log = "Tom: Good day.\nMay: And to you.\nTom: Fine weather.\nMay: It is."
    with pytest.raises(Ambiguous, match="--speaker"):
        read("a.txt", log)
    assert pairs(read("a.txt", log, speaker="may"))[1] == ("Fine weather.", "It is.")


def test_a_date_is_an_anchor_only_if_it_cannot_be_the_day_of_asking():
    def when(heading, value):
        return read("a.csv", f"question,answer,{heading}\n{Q1},It held.,{value}").answers[0].when

    assert [when("date", "1943-05-01"), when("date", "2025-05-01")] == ["1943-05-01", ""]
    assert when("anchor", "wartime") == "wartime"


def test_rows_without_an_answer_are_named():
    log = read("a.csv", f"question,answer\n{Q1},\n{Q2},We lost them.\n")
    assert log.guesses[-1] == "Left out: 1 row with no answer (2)."


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "It is empty"),
        ("a.txt", "Dear Tom,\n\nThe roof held.\nP.S.: so did we.", "No questions and answers"),
        ("a.txt", "You ask: what of it?\nI answer: nothing.", "No questions and answers"),
        ("a.jsonl", '{"question": "a", "answer": "b"}\n{"question": ', "damaged at line 2"),
        ("a.json", "[1, 2]", "holds no messages"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '[{"mapping": {"a": {"parent": "a"}}, "current_node": "a"}]', "No answers"),
        ("a.zip", zipped({"letter.txt": "Dear Tom"}), "no conversations.json"),
    ],
    ids=range(8),
)
def test_what_is_no_log_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(InputError, match=f"Cannot review {name}.*{cause}"):
        read(name, content)


def test_a_table_of_letters_is_not_taken_for_a_log(tmp_path):
    (tmp_path / "letters.csv").write_text("date,to,text\n1943,My sister,The roof held.\n")
    (tmp_path / "plain.csv").write_text(LOGS["plain.csv"])
    assert [might_be_a_log(tmp_path / n) for n in ("letters.csv", "plain.csv")] == [False, True]


def test_a_date_column_of_day_counts_is_not_said_to_be_the_time_of_asking():
    log = read("a.csv", f"question,answer,date\n{Q1},Yes.,15109\n")
    assert "“date” gives no year, so it is not used as an anchor." in log.guesses
