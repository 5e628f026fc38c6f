"""Words for relationships, in four languages, and how relationships follow from one another."""

from companion_tui.dates.vocabulary import fold

_WORDS = {
    "mother": "mum mummy mummie mom mommy mam mama mamma mutter mutti maman mère madre",
    "father": "dad daddy papa pappa vater vati père padre",
    "sister": "sis schwester soeur sœur hermana",
    "brother": "bruder frère hermano",
    "daughter": "tochter fille hija",
    "son": "sohn fils hijo",
    "wife": "gattin ehefrau épouse esposa",
    "husband": "hubby gatte ehemann mari époux esposo marido",
    "grandmother": "gran granny grannie grandma grandmama grandmamma nana oma großmutter "
    "grand-mère abuela",
    "grandfather": "grandad granddad grandpa grandpapa opa großvater grand-père abuelo",
    "granddaughter": "grand-daughter enkelin petite-fille nieta",
    "grandson": "grand-son enkel petit-fils nieto",
    "aunt": "auntie aunty tante tía",
    "uncle": "unkle onkel oncle tío",
    "niece": "nichte nièce sobrina",
    "nephew": "neffe neveu sobrino",
    "cousin": "cousine vetter",
    "friend": "freund freundin ami amie amigo amiga",
    "neighbour": "neighbor nachbar nachbarin voisin voisine vecino vecina",
    "fiancé": "verlobter",
    "fiancée": "verlobte",
    **dict.fromkeys(("parent", "child", "sibling", "spouse", "grandparent", "grandchild"), ""),
    **dict.fromkeys(("great-grandchild", "great-granddaughter", "great-grandson"), ""),
    **dict.fromkeys(("stepmother", "stepfather", "stepson", "stepdaughter"), ""),
    **{f"{kin}-in-law": "" for kin in ("mother", "father", "sister", "brother", "son", "daughter")},
}
SPELLINGS = sorted(
    {word for relation, words in _WORDS.items() for word in (relation, *words.split())},
    key=lambda word: (-len(word), word),
)
_RELATIONS = {
    fold(word): relation
    for relation, words in reversed(_WORDS.items())
    for word in (relation, *words.split())
} | {"children": "child", "kids": "child", "grandchildren": "grandchild"}

# A word that leaves the sex open, then the woman's and the man's.
_KINDS = {
    "parent": ("mother", "father"),
    "child": ("daughter", "son"),
    "sibling": ("sister", "brother"),
    "spouse": ("wife", "husband"),
    "grandparent": ("grandmother", "grandfather"),
    "grandchild": ("granddaughter", "grandson"),
    "great-grandchild": ("great-granddaughter", "great-grandson"),
    "aunt or uncle": ("aunt", "uncle"),
    "niece or nephew": ("niece", "nephew"),
    "parent-in-law": ("mother-in-law", "father-in-law"),
    "child-in-law": ("daughter-in-law", "son-in-law"),
    "sibling-in-law": ("sister-in-law", "brother-in-law"),
}
_KIND_OF = {word: kind for kind, pair in _KINDS.items() for word in pair}
_OPPOSITES = [
    ("parent", "child"),
    ("grandparent", "grandchild"),
    ("aunt or uncle", "niece or nephew"),
    ("parent-in-law", "child-in-law"),
    *((same, same) for same in ("sibling", "sibling-in-law", "spouse", "cousin", "friend")),
    ("neighbour", "neighbour"),
]
_CONVERSE = dict(_OPPOSITES) | {second: first for first, second in _OPPOSITES}
# What the visitor is to the persona, and someone to the visitor: what that one is to the persona.
_THROUGH = {
    ("child", "parent"): ("spouse",),
    ("child", "sibling"): ("child",),
    ("child", "grandparent"): ("parent",),
    ("child", "aunt or uncle"): ("sibling",),
    ("grandchild", "grandparent"): ("spouse",),
    ("grandchild", "parent"): ("child", "child-in-law"),
    ("grandchild", "aunt or uncle"): ("child",),
    ("grandchild", "sibling"): ("grandchild",),
    ("great-grandchild", "grandparent"): ("child",),
    ("great-grandchild", "parent"): ("grandchild",),
    ("niece or nephew", "parent"): ("sibling",),
    ("niece or nephew", "grandparent"): ("parent",),
    ("sibling", "parent"): ("parent",),
    ("sibling", "sibling"): ("sibling",),
    ("spouse", "child"): ("child",),
}


def relation_named(word: str) -> str:
    """`mother` for Mum or Mutti, `sister` for sisters, and nothing for any other word."""
    word = fold(word)
    return _RELATIONS.get(word) or _RELATIONS.get(word.removesuffix("s"), "")


def kind_of(relation: str) -> str:
    """`sibling` for a sister."""
    return _KIND_OF.get(relation, relation)


def with_sex(kind: str, sex: str) -> str:
    """`sister` for a sibling whose sex is `F`."""
    return _KINDS[kind]["FM".index(sex)] if kind in _KINDS and sex in ("F", "M") else kind


def in_words(relation: str) -> str:
    """`brother or sister` for a sibling, which is what a family would say."""
    return {"sibling": "brother or sister", "spouse": "husband or wife"}.get(relation, relation)


def sex_of(relation: str) -> str:
    return "FM"[_KINDS[_KIND_OF[relation]].index(relation)] if relation in _KIND_OF else ""


def converse(relation: str) -> str:
    """What the reader is to one who signs as their `relation`. A sister writes to a `sibling`."""
    pair = {"wife": "husband", "husband": "wife"}
    return pair.get(relation) or _CONVERSE.get(kind_of(relation), "")


def could_be(known: str, asked: str) -> bool:
    """A sibling could be the sister that was asked about. A brother could not."""
    return asked in (known, kind_of(known)) or known == kind_of(asked)


def through(visitor: str, relation: str) -> list[str]:
    """What a visitor's `relation` may be to the persona: a grandchild's grandad is a husband."""
    kinds = _THROUGH.get((kind_of(visitor), kind_of(relation)), ())
    return [with_sex(kind, sex_of(relation)) for kind in kinds]
