"""Whose words a document is: writer, recipient and role."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.headings import Parties, in_mixed_case, is_ditto
from companion_tui.archive.splitting.names import Self, looks_like_name, name_parts, words_of
from companion_tui.archive.splitting.narrative import Introduction, introduction
from companion_tui.archive.splitting.proposal import Proposal
from companion_tui.archive.splitting.sections import Section
from companion_tui.dates.vocabulary import fold, words

_SPEAKER = re.compile(
    r"\W?(?:Speech|Address|Remarks) (?:of|by) (.+?)(?:,| (?:at|before|in|on|to) )"
)
_BY = re.compile(
    r"(?:^|, |(?i:essay|address|memoir|introduction) )(?:BY|By|by) (?i:the )?([A-Z].{3,60})"
)
_FROM = re.compile(r"(?i)(?<![a-z])from[ _-]+(.+)")
_MEN = words("mr sir lord professor prof dr rev general colonel captain herr monsieur")
_WOMEN = words("mrs miss lady madame mme frau mlle")
_OFFICES = words("highness majesty president chairman master")
_LEAST_RUN = 4  # of nine documents; a diarist may have a relation of the same name
_SOMEBODY = "Another writer"
NOT_THEIRS = "neither by the persona nor written to them, so they may never have seen it"


class Attribution:
    """Reads documents in order. Without evidence of another writer, a document is the persona's."""

    def __init__(self, me: Self, found: Sequence[Section]) -> None:
        self.me = me
        self.previous = Parties()
        headings = [headed for section in found if (headed := section.parties)]
        self.names_both = 2 * sum(map(self._is_party, headings)) > len(headings)
        self.pen_names = self._pen_names(found)
        self.married_name = self._married_name(headings)
        names = [_heading_name(section) for section in found]
        self.names_writers = 4 * sum(map(me.is_named, names)) >= max(len(found), 5)
        self.is_anthology = 2 * len(set(map(_named_above, found))) > max(len(found), 6)
        self.is_exchange = len({name_parts(name) for name in names if name}) == 2
        self.introductions = {section: introduction(section) for section in found}
        self.subjects = {section: said.subject for section, said in self.introductions.items()}
        called = Counter(subject for subject in self.subjects.values() if subject)
        self.pronoun = (
            "she" if called["she"] + called["She"] > called["he"] + called["He"] else "he"
        )
        self.byname = self._byname(called)
        plain = [section for section in found if section.has_dateline and not section.is_extract]
        # A wife may call her husband by the surname that they share.
        self.names_self = 4 * sum(map(self._speaks_of_me, plain[:200])) > len(plain[:200]) > 8
        self.spoken_of = self._run_about_me(found)
        self.quoted = ""  # the other person whom the narrator last quoted

    def attribute(self, section: Section, proposal: Proposal) -> None:
        headed = self._headed(section)
        greeted = _greeted(section.greeting)
        proposal.recipient = headed.recipient or greeted
        is_to_me = self._is_to_me(section, proposal.recipient) or bool(
            headed.writer and not proposal.recipient  # "From X", in the persona's papers
        )
        writer = headed.writer or _named_above(section)
        if self.is_anthology and not writer and section.head:
            names = [p.plain for p in section.head[:1] if looks_like_name(p.plain)]
            writer = "".join(names)
            proposal.queries += [] if writer else ["It names no writer. Is it the persona's?"]
        if self.names_writers and not writer and (writer := _heading_name(section)):
            is_to_me = is_to_me or (self.is_exchange and section.is_numbered)
        signatures = section.signatures
        said, is_quoted = self.introductions[section], False
        if not (writer or signatures or headed.recipient or is_to_me):
            writer = self._quoted(section, said)
            is_to_me = bool(writer) and self._is_called(said.addressee)
            is_quoted = bool(writer)
        if not writer and section in self.spoken_of:
            writer = _SOMEBODY
            proposal.queries.append(
                "It is unsigned, and speaks of the persona by name. Whose is it?"
            )
        is_anothers = is_quoted or not self._is_mine(writer)
        self.quoted = writer if is_anothers and not (signatures or headed.writer) else ""
        if not writer and not any(map(self._is_mine, signatures)):
            writer = self._signer(section, proposal, signatures[-1:], is_to_me)
            is_to_kin = headed.recipient and not headed.writer and _is_formal(headed.recipient)
            if not writer and self.me.is_named(proposal.recipient) and not is_to_kin:
                proposal.role, proposal.writer, proposal.recipient = "received", "", self.me.name
                return
        if not writer or (self._is_mine(writer) and not is_quoted) or not self.me.name:
            proposal.writer = self.me.name or _spelt(writer)
        elif is_to_me:
            proposal.role, proposal.writer = "received", _spelt(writer)
            proposal.recipient = self.me.name
        else:
            proposal.role, proposal.writer, proposal.hold = "context", _spelt(writer), NOT_THEIRS

    def _quoted(self, section: Section, said: Introduction) -> str:
        """The other person whose words a narrator gives here, if it is not the persona."""
        subject = self.subjects[section]
        is_bare = section.is_extract and not (section.is_dated or section.greeting)
        is_said_to_be_mine = self._is_called(subject) or (
            subject.lower() == self.pronoun
            and bool(said.addressee or (said.is_spoken and self.me.is_mentioned(said.text)))
        )
        if is_bare and not (self.names_self or is_said_to_be_mine) and self._speaks_of_me(section):
            is_other = subject.lower() not in ("", "he", "she") and not self._is_called(subject)
            return subject if is_other else _SOMEBODY
        if not said.text:  # a journal goes on until the narrator speaks again
            is_going_on = not any(p.is_body for p in section.above) and not section.is_letter
            return self.quoted if is_going_on and section.body[0].kind == "entry" else ""
        if (
            not subject
            and said.names_a_paper
            and said.addressee[:1].isupper()
            and self._is_called(said.addressee)
        ):
            return _SOMEBODY
        if subject.lower() in ("", self.pronoun):
            is_aside = len(said.text) < 120 and not self.me.is_mentioned(said.text)
            is_anew = said.addressee or said.date or (subject and self._is_other_sex(self.quoted))
            return self.quoted if is_aside and section.is_extract and not is_anew else ""
        if subject.lower() in ("he", "she"):
            return self.quoted or _SOMEBODY
        return "" if self._is_called(subject) else subject

    def _speaks_of_me(self, section: Section) -> bool:
        """Whether it names the persona as one does a third person, in a fair part of its text."""
        prose = [p for p in section.body if p.is_body and not (p.is_left_out or p.signature)]
        return 3 * sum(self.me.is_mentioned(p.raw) for p in prose) >= len(prose) > 0

    def _run_about_me(self, found: Sequence[Section]) -> set[Section]:
        """Unsigned papers, one after another, that keep naming the persona: a teacher's, say."""
        unsigned = [not (s.signatures or s.parties or s.is_memoir) for s in found]
        about = [
            is_unsigned and sum(self.me.times_spoken_of(p.raw) for p in s.body if p.is_body) > 1
            for s, is_unsigned in zip(found, unsigned, strict=True)
        ]
        if 2 * sum(about) > len(found):  # then it is the name of somebody close to them
            return set()
        return {
            section
            for n, section in enumerate(found)
            if unsigned[n] and sum(about[max(0, n - 4) : n + 5]) >= _LEAST_RUN
            if any(about[max(0, n - 2) : n + 1]) and any(about[n : n + 3])
        }

    def _is_called(self, name: str) -> bool:
        """Whether a narrator means the persona, as by `Miss Austen`, `the Prince` or `him`."""
        folded = [fold(word) for word in words_of(name)]
        if not folded or name.casefold() == self.byname:
            return bool(folded)
        if name in ("him", "her"):
            return (name == "her") == (self.pronoun == "she")
        if name.lower() in ("his wife", "her husband"):
            return (folded[-1] == "wife") == (self.pronoun == "she")
        if self._is_other_sex(name):
            return False
        if self.me.titles:  # a prince is also "the President" and "His Royal Highness"
            return folded[-1] in self.me.titles | _OFFICES
        return self.me.is_named(name, addressed=True) or not name_parts(name)

    def _is_other_sex(self, name: str) -> bool:
        return not (_WOMEN if self.pronoun == "he" else _MEN).isdisjoint(map(fold, words_of(name)))

    def _byname(self, called: Counter[str]) -> str:
        """What the narrator mostly calls the persona, if not by name: `my father`, `Miss Evans`."""
        names = Counter(
            name.casefold() for name in called.elements() if name.lower() not in ("he", "she")
        )
        by_name = sum(
            count for name, count in names.items() if self.me.is_named(name, addressed=True)
        )
        others = [(n, c) for n, c in names.most_common() if not self.me.is_named(n, addressed=True)]
        for name, count in others[:1]:
            is_parent = name.startswith("my ") and name.endswith(
                "father" if self.pronoun == "he" else "mother"
            )
            if is_parent or count > max(3, by_name):
                return name
        return "my father" if self.pronoun == "he" else "my mother"

    def _signer(self, section: Section, proposal: Proposal, last: list[str], is_to_me: bool) -> str:
        """The other person who signed it, if the signature shows one."""
        if not last or is_to_me:
            return "".join(last)
        parts = name_parts(last[0])
        if not any(len(part) > 2 and part not in cues.KIN for part in parts):
            return ""  # initials and "Mother" could be the persona's
        # "To X" is how editions head the persona's own letters, which pet names often sign.
        is_headed_as_mine = section.parties is not None and len(parts) == 1
        if is_headed_as_mine and self.me.resembles(last[0]):
            return ""
        if is_headed_as_mine or self.me.resembles(last[0]) or self.me.is_nearly_named(last[0]):
            proposal.queries.append(f"It is signed {_spelt(last[0])}. Is that the persona?")
            return ""
        return last[0]

    def _is_to_me(self, section: Section, recipient: str) -> bool:
        hailed = (re.match(r"([^:]{3,50}):", piece.plain) for piece in section.opening)
        names = [recipient, _greeted(section.greeting), *(match[1] for match in hailed if match)]
        return any(self.me.is_named(name, addressed=True) for name in names if name)

    def _headed(self, section: Section) -> Parties:
        headed = section.parties or Parties()
        if not headed.is_certain and not self._names_a_writer(section, headed):
            headed = Parties()
        self.previous = headed._replace(
            writer=self.previous.writer if is_ditto(headed.writer) else headed.writer,
            recipient=self.previous.recipient if is_ditto(headed.recipient) else headed.recipient,
        )
        return self.previous

    def _names_a_writer(self, section: Section, headed: Parties) -> bool:
        """Tell "Jay to Madison" from "Invitation to Henry Clay"."""
        if self._is_party(headed) or is_ditto(headed.writer):
            return True
        signatures = section.signatures
        if any(map(self._is_mine, signatures)):
            return False
        words = [fold(word) for word in words_of(headed.writer)] or ["-"]
        is_signer = any(words[-1] in name_parts(name) for name in signatures)
        is_titled = words[0] in cues.HONORIFICS - {"the"} or any(len(word) == 1 for word in words)
        is_person = is_titled and looks_like_name(headed.writer)
        return is_signer or is_person or self.names_both

    def _is_party(self, headed: Parties) -> bool:
        is_named = self.me.is_named(headed.writer) or self.me.is_named(headed.recipient)
        return bool(headed.writer) and is_named

    def _is_mine(self, name: str) -> bool:
        is_pen_name = not self.pen_names.isdisjoint(name_parts(name)[:1])
        return self.me.is_named(name) or is_pen_name or name.casefold() == self.married_name

    def _married_name(self, headings: list[Parties]) -> str | None:
        """`Mme de Sévigné` is the persona if she writes more letters than the bare name does."""
        writers = [headed.writer for headed in headings]
        titled = [w.casefold() for w in writers if self.me.is_named(w, addressed=True)]
        plain = sum(map(self.me.is_named, writers))
        return Counter(titled).most_common(1)[0][0] if len(titled) > 2 * plain + 1 else None

    def _pen_names(self, found: Sequence[Section]) -> set[str]:
        """The first words of signatures that run through a collection of the persona's papers."""
        signed: defaultdict[str, list[Section]] = defaultdict(list)
        for section in found:
            for parts in filter(None, map(name_parts, section.signatures)):
                signed[parts[0]].append(section)
        total, names = sum(map(len, signed.values())), set()
        is_edition = len(found) > 50 + 20 * sum(map(self._is_anothers, found))
        for name, theirs in signed.items():
            is_usual = len(theirs) > max(4, 0.6 * total) or (is_edition and len(theirs) > 9)
            if is_usual and not any(map(self._is_anothers, theirs)):
                names.add(name)
        return names

    def _is_anothers(self, section: Section) -> bool:
        """Whether its heading or greeting shows that the persona did not write it."""
        headed = section.parties or Parties()
        is_named = headed.is_certain and headed.writer and not self.me.is_named(headed.writer)
        return bool(is_named) or self._is_to_me(section, headed.recipient)


def receive_by_file_name(proposal: Proposal, file_name: str, me: Self) -> None:
    """In the persona's papers, `from Albert.docx` was to them, unless it greets another by name."""
    stem = PurePath(file_name).stem
    sender = _FROM.search(stem)
    if proposal.hold != NOT_THEIRS or not sender or "to" in map(fold, words_of(stem)):
        return
    is_signer = not set(name_parts(sender[1])[:2]).isdisjoint(name_parts(proposal.writer))
    if is_signer and cues.KIN.issuperset(map(fold, words_of(proposal.recipient))):
        proposal.role, proposal.recipient, proposal.hold = "received", me.name, ""
        proposal.queries.append(
            f"It names no recipient, but its file is “{stem}”. Was it written to {me.name}?"
        )


def _byline(section: Section) -> str:
    names = (_BY.search(piece.plain) for piece in section.head if piece.kind in ("title", "label"))
    return next((match[1].rstrip(".") for match in names if match), "")


def _is_formal(name: str) -> bool:
    """An editor who heads a letter "To Mr. Browning" means a relation, not the persona."""
    return len(name_parts(name)) == 1 < len(words_of(name))


def _heading_name(section: Section) -> str:
    """The name in `12. ABIGAIL ADAMS.` or `[Clark, May 16, 1804]`."""
    first = section.pieces[0]
    if first.kind == "dateline" and (match := re.match(r"\[([^\W\d]{2,30}), ", first.plain)):
        return match[1]
    return section.numbered_name


def _named_above(section: Section) -> str:
    """A byline, or a speaker's name set over the speech with their dates."""
    if writer := _byline(section):
        return writer if looks_like_name(writer.partition(",")[0]) else ""
    for piece in section.head:
        match = _SPEAKER.match(piece.plain) if piece.kind == "note" else None
        if match and looks_like_name(match[1]):
            return match[1]
    for piece in section.head[:2]:
        if match := re.fullmatch(r"(?i)(.{3,40})['’]s (?:reply|answer|response)\.?", piece.plain):
            return match[1]
    names = [p.plain for p in section.head if p.kind == "title" and looks_like_name(p.plain)]
    if names and any("born" in map(fold, words_of(piece.plain)) for piece in section.head):
        return names[0].rstrip(",.")
    # One surname in capitals between the date of an essay and its first words.
    dated_at = next((i for i, piece in enumerate(section.head) if piece.date), len(section.head))
    below = section.head[dated_at + 1 : dated_at + 2]
    is_lone = below and below[0].plain in names and below[0].plain.isalpha() and below[0].gap
    is_essay = not section.signatures and section.head and section.head[0].kind != "address"
    return below[0].plain if is_lone and is_essay else ""


def _greeted(greeting: str) -> str:
    """`Edith` from `My dear Edith`; nothing from `Dear Sir`."""
    match = cues.GREETING.match(greeting)
    name = greeting[match.end() :].strip(" ,.") if match else greeting
    if not match and (cues.FORM_OF_ADDRESS.match(greeting) or not _is_formal(greeting)):
        return ""
    while again := cues.GREETING.match(name):
        name = name[again.end() :].strip(" ,")
    is_name = name[:1].isupper() and fold(name) not in ("sir", "sirs", "madam", "friend", "all")
    return in_mixed_case(name) if is_name else ""


def _spelt(name: str) -> str:
    name = name.strip(" ,")
    return in_mixed_case(name if name[-3:-2] in " ." else name.rstrip("."))
