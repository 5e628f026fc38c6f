"""Small collections set as printed editions set theirs, with the right answers beside them.

The headings, datelines and spacing in `layouts/` follow real editions. The sentences are filler,
and the answers are model-labelled. In those files:

    === NAME | LANGUAGE | WHAT     opens a collection of NAME's papers
    a line                         is a paragraph, with one blank line above it
    3>a line                       has three
    a line @ DATE [ROLE]           opens a document; with @^ the line above may open it instead
    <own> <short> <ed>             the writer's paragraph or sentence, and an editor's paragraph
"""

import random
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

EDITORS_MARK = "1923"
_FILLER = {
    "en": (
        "I have been kept in all week by the rain, and have done nothing but mend and read. We "
        "took the upper road on account of the floods, and I was glad of my thick coat, for the "
        "wind never dropped until we were in sight of the town.",
        "Rain all day, and no post.",
        "The winter that followed was a hard one for {}, whose friends saw little of the household "
        "until the spring. The house was afterwards sold, and was pulled down in 1923, when the "
        "papers printed here were found in a loft.",
    ),
    "de": (
        "Ich habe die ganze Woche im Hause gesessen, und es regnet noch immer. Wir nahmen wegen "
        "des Hochwassers den oberen Weg, und ich war froh um meinen dicken Mantel, denn der Wind "
        "legte sich erst vor der Stadt.",
        "Regen den ganzen Tag, und keine Post.",
        "Der folgende Winter war für {} ein harter, und die Freunde sahen wenig von der Familie. "
        "Das Haus wurde später verkauft und 1923 abgerissen, wobei man die hier gedruckten Papiere "
        "auf dem Dachboden fand.",
    ),
    "fr": (
        "Je suis restée toute la semaine à la maison, et il pleut encore. Nous avons pris la route "
        "du haut à cause des crues, et je fus bien aise de mon gros manteau, car le vent ne tomba "
        "que devant la ville.",
        "Pluie tout le jour, et point de courrier.",
        "L'hiver suivant fut rude pour {}, que ses amis virent peu avant le printemps. La maison "
        "fut vendue plus tard, et démolie en 1923; c'est alors que les papiers publiés ici furent "
        "trouvés dans un grenier.",
    ),
    "es": (
        "He pasado toda la semana en casa, y sigue lloviendo sin parar. Tomamos el camino alto por "
        "las crecidas, y me alegré de llevar mi capa gruesa, pues el viento no cesó hasta que "
        "vimos la ciudad.",
        "Lluvia todo el día, y ningún correo.",
        "El invierno siguiente fue duro para {}, a quien sus amigos vieron poco hasta la "
        "primavera. La casa se vendió después y fue derribada en 1923, cuando se hallaron en un "
        "desván los papeles aquí impresos.",
    ),
}
_LINE = re.compile(r"(?:(\d)>)?(.*?)(?: @(\^?) (\S+)(?: (\w+))?)?")


@dataclass
class Wanted:
    lines: list[int]  # any of these may open it
    date: str
    role: str


@dataclass
class Imitation:
    name: str
    what: str
    text: str = ""
    wanted: list[Wanted] = field(default_factory=list)
    voices: dict[int, str] = field(default_factory=dict)  # by line: `t` theirs, `e` the editor's
    weight: float = 5.0  # in fitting, against a stretch of a real book


def imitations() -> Iterator[Imitation]:
    for path in sorted(Path(__file__).with_name("layouts").glob("*.txt")):
        for block in path.read_text("utf-8").split("=== ")[1:]:
            yield _set_in_type(*block.splitlines())


def _set_in_type(header: str, *lines: str) -> Imitation:
    name, language, what = header.split(" | ")
    own, short, editors = _FILLER[language]
    book, above = Imitation(name, what), 0
    for line in lines:
        match = _LINE.fullmatch(line)
        assert match
        gap, words, or_above, when, role = match.groups()
        book.text += "\n" * int(gap or 1)
        number = book.text.count("\n") + 1
        if when:
            starts = [number, above] if or_above else [number]
            book.wanted.append(Wanted(starts, when.replace("none", ""), role or "primary"))
        if words.count("<own>") + words.count("<short>") >= max(1, words.count("<ed>")):
            book.voices[number] = "t" if book.wanted else "e"
        elif "<ed>" in words:
            book.voices[number] = "e"
        indent = words[: len(words) - len(words.lstrip())]
        filled = words.replace("<own>", own).replace("<short>", short)
        filled = filled.replace("<ed>", editors.format(name.split()[-1]))
        if len(filled.strip()) > 72:
            filled = textwrap.fill(filled, 72, subsequent_indent=indent, break_on_hyphens=False)
        book.text += filled + "\n"
        above = number
    return book


_SENTENCES = (
    "<own>", "<own>", "<short>", "Snow.", "Frost again.", "Church twice. Wilf came to tea.",
    "I have had a cold since Sunday, and can do nothing but sit by the fire and darn stockings.",
    "We walked over to the mill after dinner, and I came home by the canal with wet feet.",
    "The parcel came on Friday. Mother was pleased with the wool, and has begun a scarf.",
    "He says the hay will be late, and that the mare is lame.",
)  # fmt: skip
_DATES = ("{d} {m} {y}", "{m} {d}, {y}", "Leeds, {d} {m} {y}", "{w}, {d} {m} {y}", "{d}.{n}.{y}")


def typed_collections() -> Iterator[Imitation]:
    """Short diaries and letter books as a family types them, with no editor. For fitting only."""
    pick = random.Random(0)
    for number in range(180):
        lines = _typed_diary(pick) if number % 3 == 0 else _typed_letters(pick)
        if pick.random() < 0.25:
            lines = [re.sub(r"^(\d>)?", "0>", line) for line in lines]
        book = _set_in_type("Nora Whitlock | en | typed", *lines)
        book.weight = 2.5
        first = book.wanted[0].lines[0]
        book.voices = {n: "t" if n >= first else "e" for n in range(book.text.count("\n") + 1)}
        yield book


def _days(pick: random.Random, steps: tuple[int, ...]) -> Iterator[dict[str, object]]:
    day = date(pick.randint(1900, 1960), pick.randint(1, 12), pick.randint(1, 28))
    while True:
        day += timedelta(pick.choice(steps))
        yield {"d": day.day, "m": f"{day:%B}", "n": day.month, "y": day.year, "w": f"{day:%A}"}


def _typed_diary(pick: random.Random) -> list[str]:
    lines = pick.choice(
        [[], [], ["My diary"], ["# Diary"], ["JANUARY 1900 @ x", pick.choice(_SENTENCES[6:8])]]
    )
    form = pick.choice(["{}", "{}", "## {}", "**{}**", "{}: ", "{}.--"])
    first, later = pick.choice(_DATES), pick.choice(["", "{d} {m}", "{m} {d}", "{w}, {d} {m}"])
    days, gap = _days(pick, (1, 1, 1, 2, 3, 9)), pick.choice(["", "0>"])
    for count in range(pick.randint(2, 8)):
        when = form.format((later if count and later else first).format(**next(days)))
        words = pick.choice(_SENTENCES)
        lines += [f"{when}{words} @ x"] if form[-1] in " -" else [f"{when} @ x", gap + words]
        lines += pick.sample(_SENTENCES, pick.choice([0, 0, 0, 1, 2]))
    return lines


def _typed_letters(pick: random.Random) -> list[str]:
    heading = pick.choice(
        ["", "", "", "TO EDITH.", "Letter to Edith", "NEWS\nTO EDITH", "{}.", "## Letter {}"]
    )
    form, at_foot, quote = (
        pick.choice(_DATES),
        pick.random() < 0.25,
        pick.choice(["", "", "", "", "'"]),
    )
    ending = pick.choice(
        [["Yours ever,", "0>Nora"], ["Your loving Nora"], ["Love,", "Nora"], ["NORA."], []]
    )
    days, lines, gap = _days(pick, (1, 4, 7, 20, 90)), [], pick.choice(["", "", "2>", "3>"])
    for count in range(1, pick.randint(2, 5)):
        when, body = form.format(**next(days)), pick.sample(_SENTENCES, pick.randint(1, 3))
        if ending and not at_foot and pick.random() < 0.3:
            body += [pick.choice(["{d} {m}", "{w}", "{d} {m} {y}"]).format(**next(days)), "<own>"]
        letter = [
            *heading.format(count).split("\n"),
            when * (not at_foot),
            "Dear Edith,",
            *body,
            *ending,
        ]
        letter += [when * at_foot, "P.S. <short>" * (pick.random() < 0.15)]
        letter = [re.sub(r"^(0>)?", rf"\1{quote}", line) for line in letter if line]
        lines += [f"{gap}{letter[0]} @ x", *letter[1:]]
    return lines
