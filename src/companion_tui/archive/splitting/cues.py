"""The words by which the parts of a letter or a book are known, in four languages."""

import re

from companion_tui.dates.vocabulary import words


def _opening(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{alternatives})(?![^\W\d_])", re.IGNORECASE | re.VERBOSE)


DEAR = r"""(?:(?:my|own|very|most|ever|mein[e]?|mon|ma|mes|mi|mis|très|muy|sehr),?\ )*
    (?:dear(?:est|s)?|darlings?|geliebte(?:ste)?[rs]?|beloved|hono(?:u)?red|respected|esteemed
    |lieb(?:st)?e[nrs]?|wert(?:h)?e(?:ste)?r|chérie?|amad[oa]
    |(?:hoch)?(?:ge|ver)ehrte(?:ste)?[rs]?|th?eu(?:er)?(?:r|st)e[rs]?|ch[eè]re?s?
    |querid(?:ísim)?[oa]s?|estimad[oa]s?)"""
GREETING = _opening(DEAR)
FORM_OF_ADDRESS = re.compile(
    r"""(?:(?:my|muy)\ )?(?:sirs?|madame?|gentlemen|lords?|monsieur|messieurs|mademoiselle
    |monseigneur|sire|señora?(?:\ m[ií][oa])?|(?:fellow|friends\ and\ fellow)[- ]citizens
    |mr\.\ (?:president|speaker|chairman)(?:,?\ (?:and\ )?[a-z-]+){0,9}?
    |ladies\ and\ gentlemen|your\ excellency)\ ?(?:[,:;!.]?\ ?(?:--|—|$)|[:!])""",
    re.IGNORECASE | re.VERBOSE,
)
CLOSING = re.compile(
    r"""\b(?:your['’]?s|yrs|(?:your|yr|thy|dein|deine|ihr|ihre|euer|eure|votre|ton|ta|tu|su)
    \ [^.]{0,45}?
    (?:serv\w*|serv['’]t|friend\w*|son|daughter|father|mother|brother|sister|husband|wife|nephew
    |niece|bro|grand\w+|freund\w*|sohn|tochter|amie?|fils|fille|frère|amig[oa]|hij[oa])
    |your\ (?:ever\ )?(?:loving|aff\w*|own|devoted)|sincerely|faithfully|respectfully
    |affectionately|cheerio
    |best\ of\ luck|god\ bless|as\ ever|regards|best\ wishes|good-?bye?|adieu
    |farewell|love(?:\ from|,|\.|\ to\ (?:you\ )?all)|(?:with|much|best|fondest|of|my)\ love$
    |ever\ thine|gr[üu](?:ß|ss)\w*
    |hochachtungsvoll|amitiés|embrasse|abrazos?|atentamente|(?:ihr|dein)ige|à\ (?:vous|toi)|suy[oa])
    (?![^\W\d_])|^(?:dein|ihr|euer|eure)e?\b|^(?:your|thy)(?:\ [a-z]+){0,3},?$""",
    re.IGNORECASE | re.VERBOSE,
)
LETTER = ("let", "bri", "car")  # as in "Letter 12", "Brief 12" and "Carta 12"
KISSES = re.compile(r"(?i)(?<!\w)(?:[xo] ?){2,}(?!\w)")
POSTSCRIPT = _opening(r"P\.?\ ?(?:P\.?\ ?)?[SD]\.?|N\.\ ?B\.?|post-?script\w*|nachschrift")
RESUMED = _opening(
    r"""continued|cont(?:['’]?d)?|resumed|finished|added|later|fortsetzung|fortgesetzt|nachtrag
    |später|suite|je\ reprends|continúo|continuación|sigo|posdata"""
)
NO_DATE = _opening(
    r"no\ date|undated|n\.\ ?d\.|date\ unknown|ohne\ datum|undatiert|sans\ date|sin\ fecha"
)
CHAPTER = _opening(r"""chap(?:ter|\.)|chapitre|cap[ií]tulo|(?:\w+\ )?kapitel
    |(?:part|book|teil|partie|parte|livre|libro)\ (?:[ivx]+|\d+|one|two|three|four|five)
    |\w+te[rs]\ (?:buch|th?eil|abschnitt)|\w+i[eè][mr]e\ partie""")
_NUMERAL = r"(?:(?=[MDCLXVI])M*(?:C[MD]|D?C{0,4})(?:X[CL]|L?X{0,4})(?:I[XV]|V?I{0,4})|\d{1,4})"
NUMBER = re.compile(
    rf"""(?:(?i:letter|let\.|lettre|brief|carta)\ {_NUMERAL}\b[.:]?
    |(?i:letter\ (?:the\ )?(?:[a-z]+-)?(?:first|second|third|[a-z]{{3,9}}th)\.?$)
    |(?i:no|nr)\.\ {_NUMERAL}(?:[.:]|$)
    |{_NUMERAL}(?:\.?$|\.(?=--|—|\ (?i:to|from|an|von|à|al?|aux?|d[eu])[ ]
        |\ [^.\d]{{2,40}}\ (?i:to|an|à)\ [A-Z])))(?:\ ?(?:--|—|–|-))?\ ?""",
    re.VERBOSE,
)
APPARATUS = _opening(
    r"""(?:(?:the|a|an|author|editor|publisher|translator|transcriber|general|biographical
    |editorial|prefatory|introductory)(?:['’]s|s['’])?\ )*
    (?:preface|foreword|introduction|introductory|(?:table\ of\ )?contents|index|dedication|errata
    |(?:list\ of\ )?(?:illustrations|portraits)|bibliography|glossary|chronolog(?:y|ical)|afterword
    |appendix
    |acknowledge?ments|the\ end\W*$|finis|end\ of\ vol\w*|advertisements?\W*$|notes?\W*$|notes\ to
    |biographical\ (?:sketch|notice)|memoir\ of|vorwort|vorrede|einleitung|inhalt\w*|nachwort
    |anmerkungen|register\W*$|vorbemerkung|vorbericht|préface|avant-propos|avertissement
    |table\ des\ matières|prólogo|prefacio|advertencia|introducción|índice|memoir\W*$)"""
)
PERIODICAL = re.compile(
    r"(?i)['’]s\b|\b(?:edition|journal|gazette|advertiser|times|herald|original)\b"
)
NOTE_ON_A_LETTER = re.compile(r"Letter (?:\d{1,4}|[IVXLC]{1,8})\.(?:--|—)(?!T[Oo] )")
TRANSCRIBED = _opening(
    r"""(?:transcribed|translated|typed(?:\ up)?|scanned|transcription|translation)\ (?:by|from)
    |(?:transcriber|translator)['’]s\ note:|(?:abgeschrieben|transkribiert|übersetzt)\ von
    |(?:transcrite?|traduite?)\ par|(?:transcrit|traducid)[oa]\ por"""
)
REMARK = re.compile(r"(?i)(?:notes?|anmerkung|anm\.|nota|remarque) ?:")
FOOTNOTES = _opening(r"foot-?notes?|end-?notes?|fu(?:ß|ss)noten")
WRITES = re.compile(
    r"(?i)\b(?:writes?|wrote|writing|written|letters?|diary|journal|entry|note-?book|postscript"
    r"|schr[ei]{2}bt?|briefe?|tagebuch|écri(?:t|vait|vit)|lettre|escrib\w+|carta)\b"
)
SAYS = re.compile(
    r"(?i)\b(?:says|said|saying|adds|added|continue[sd]|repl(?:y|ie[sd])|spoke|speaks|tells|told"
    r"|remark(?:s|ed)|conclude[sd]|describe[sd]|record(?:s|ed)|follow(?:s|ing)|again|extracts?"
    r"|sagte?|dit|dice)\b"
)
GENRES = words("""
    letter letters telegram despatch dispatch note message memorandum order orders proclamation
    speech address remarks reply response report resolution resolutions bill lecture sermon oration
    discourse debate essay fragment verses poem petition circular appeal notice opinion protest
    indorsement endorsement instructions interview eulogy testament postcard draft extract extracts
    announcement recommendation pardon veto call pass certificate appointment diary journal entry
    brief rede telegramm postkarte tagebuch lettre discours billet carta discurso telegrama
    diario""")
# Only someone who knew what came after could have used these in a heading.
HINDSIGHT = re.compile(
    r"(?i)\b(?:first|last|final|preliminary|famous|celebrated|earliest|fatal|only)\b ?"
)
SMALL_WORDS = words("""
    a an as the of in on at to for and or by from with near off upon via de du des la le les el los
    las del y et à au aux en sur von vom zu zum zur an am im bei auf und der die das den ce""")
HONORIFICS = words("""
    mr mrs miss ms dr rev hon honorable honourable sir lady lord gen general genl col colonel lt
    lieut lieutenant major maj capt captain gov governor president judge senator prof professor esq
    jr sr his her excellency the herr herrn frau fraulein mme madame monsieur mlle sra don dona
    senor senora queen king prince princess duke duchess earl viscount count countess baron marquis
    comte vicomte graf admiral commodore bishop aunt auntie uncle cousin friend brother sister""")
KIN = words("""
    mother mum mummy mummie mom mam ma mama mamma father dad daddy pa papa parents son daughter
    child children boy girl wife husband brother sister aunt auntie uncle cousin nephew niece gran
    granny grandma grandad grandpa grandmother grandfather friend friends sir sirs madam all folks
    family love dear darling one mutter mutti vater vati eltern bruder schwester freund freundin
    sohn tochter oma opa mere maman pere frere soeur ami amie fils fille madre padre hermano hermana
    amigo amiga hijo hija""")
