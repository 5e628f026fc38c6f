"""Small collections set as printed editions set theirs, with the right answers beside them.

The headings, datelines and spacing in `layouts/` follow real editions. The sentences are filler,
and the answers are model-labelled. In those files:

    === NAME | LANGUAGE | WHAT     opens a collection of NAME's papers
    a line                         is a paragraph, with one blank line above it
    3>a line                       has three
    a line @ DATE [ROLE]           opens a document; with @^ the line above may open it instead
    <own> <short> <ed>             the writer's paragraph or sentence, and an editor's paragraph
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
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
        gap, words, or_above, date, role = match.groups()
        book.text += "\n" * int(gap or 1)
        number = book.text.count("\n") + 1
        if date:
            starts = [number, above] if or_above else [number]
            book.wanted.append(Wanted(starts, date.replace("none", ""), role or "primary"))
        indent = words[: len(words) - len(words.lstrip())]
        filled = words.replace("<own>", own).replace("<short>", short)
        filled = filled.replace("<ed>", editors.format(name.split()[-1]))
        if len(filled.strip()) > 72:
            filled = textwrap.fill(filled, 72, subsequent_indent=indent, break_on_hyphens=False)
        book.text += filled + "\n"
        above = number
    return book
