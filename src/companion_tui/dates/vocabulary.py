"""The words of a written date in English, German, French and Spanish, folded to plain letters."""

import unicodedata
from functools import lru_cache


@lru_cache(maxsize=8192)
def fold(word: str) -> str:
    """Lower case without accents, so that `Février`, `FEVRIER` and `fevrier` are one word."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold().replace("’", "'"))
    return "".join(c for c in letters if not unicodedata.combining(c))


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _numbered(rows: str, first: int = 1) -> dict[str, int]:
    """Each row, between commas, lists the words for one number."""
    return {word: n for n, row in enumerate(rows.split(","), first) for word in row.split()}


MONTH = _numbered("""
    january jan jany janry janr januar januarius januarii janner jaenner jenner janvier janv
    enero ene,
    february feb feby febr febry februar februarius februarii feber hornung fevrier fevr fev
    febrero,
    march mar mch marz maerz merz mrz mars marzo,
    april apr apl aprl aprill avril avr abril abr,
    may mai maj mayo,
    june jun juni juny junius junii juin junio,
    july jul juli julius julii juillet juil juill julio,
    august aug augt augst aout aoust agosto ago agto,
    september sept sep sepr septr septb septbr septemb septembre septiembre setiembre sbre
    7bre 7ber,
    october oct octr octb octob octbr oktob oktbr oktober okt octobre octubre 8bre 8ber,
    november nov novr novb novbr novemb novembre noviembre 9bre 9ber,
    december dec decr decb decbr decemb dezbr dezember dez decembre diciembre dic dbre xbre xber
    10bre 10ber""")
REPUBLICAN_MONTH = _numbered("""vendemiaire, brumaire, frimaire, nivose, pluviose, ventose,
    germinal, floreal, prairial, messidor, thermidor, fructidor""")
WEEKDAY = _numbered("""
    monday mon montag montags lundi lunes, tuesday tue tues dienstag dienstags mardi martes,
    wednesday wed weds mittwoch mittwochs mercredi miercoles,
    thursday thu thur thurs donnerstag donnerstags jeudi jueves,
    friday fri freitag freitags freytag vendredi viernes,
    saturday sat samstag sonnabend sonnabends samedi sabado,
    sunday sun sabbath sonntag sonntags dimanche domingo""")
SEASON = _numbered(
    """spring fruhling fruehling fruhjahr printemps primavera, summer sommer ete verano,
    autumn fall herbst automne otono, winter hiver invierno""",
    first=21,
)
ORDINAL = _numbered("""
    first erste ersten erster premier primero, second zweite zweiten, third dritte dritten,
    fourth vierten, fifth funften, sixth sechsten, seventh siebten, eighth achten, ninth neunten,
    tenth zehnten, eleventh elften, twelfth zwolften, thirteenth, fourteenth, fifteenth, sixteenth,
    seventeenth, eighteenth, nineteenth, twentieth""") | {"thirtieth": 30}
CARDINAL = _numbered("""one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve,
    thirteen, fourteen, fifteen, sixteen, seventeen, eighteen, nineteen""") | {
    word: 10 * tens
    for word, tens in _numbered("twenty,thirty,forty,fifty,sixty,seventy,eighty,ninety", 2).items()
}
# A feast's month and day. No day means the season around it, and no month means Easter.
FEAST = {
    **dict.fromkeys(words("christmas xmas weihnachten noel navidad"), (12, 0)),
    **dict.fromkeys(words("christmaseve xmaseve heiligabend nochebuena"), (12, 24)),
    **dict.fromkeys(words("christmasday xmasday christmasnight"), (12, 25)),
    **dict.fromkeys(words("newyearseve silvester sylvester nochevieja"), (12, 31)),
    **dict.fromkeys(words("newyearsday neujahr"), (1, 1)),
    **dict.fromkeys(words("easter ostern paques pascua"), (0, 0)),
    "boxingday": (12, 26),
    "michaelmas": (9, 29),
}
ABOUT = words("""about abt circa ca c around approx approximately roughly um etwa gegen vers environ
    hacia aprox alrededor""")
PERHAPS = words("probably perhaps possibly wohl vermutlich probablement probablemente quizas")
BEFORE = words("before vor avant antes")
AFTER = words("after nach apres despues")
PART = words("""early mid middle late end beginning anfang mitte ende debut mi fin principios
    mediados finales fines""")
UNTIL = words("to till until through and or bis und oder au et ou al a y hasta")
CENTURY = words("century jahrhundert siecle")
TIME_OF_DAY = words("""morn morng morning forenoon afternoon eve evg evening night noon midnight
    morgen morgens vormittag vormittags mittag mittags nachmittag nachmittags abend abends nacht
    nachts fruh matin midi soir minuit manana tarde noche""")
# After one of these, a small number is a day of the month.
DAY_ARTICLES = words("den am le ce dia")
# Words that may stand inside a date without changing it.
FILLER = words("""of the day in this year our lord anno domini den dem der d am im vom des jahr
    jahre ce le l du de en el del dia ano between from zwischen entre annee annees anos""")

_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100, "d": 500, "m": 1000}


def roman(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral.lower()]
    return sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))
