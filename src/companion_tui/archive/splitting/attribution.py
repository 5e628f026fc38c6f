"""Whose words a document is: writer, recipient and role."""

from collections import Counter
from collections.abc import Sequence

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.apparatus import byline
from companion_tui.archive.splitting.headings import Parties, in_mixed_case, is_ditto
from companion_tui.archive.splitting.names import Self, looks_like_name, name_parts, words_of
from companion_tui.archive.splitting.proposal import Proposal
from companion_tui.archive.splitting.sections import Section
from companion_tui.dates.vocabulary import fold

NOT_THEIRS = "neither by the persona nor written to them, so they may never have seen it"


class Attribution:
    """Reads documents in order. Without evidence of another writer, a document is the persona's."""

    def __init__(self, me: Self, found: Sequence[Section]) -> None:
        self.me = me
        self.previous = Parties()
        self.pen_name = _pen_name(me, found)

    def attribute(self, section: Section, proposal: Proposal) -> None:
        headed = self._headed(section)
        signatures = [piece.signature for piece in section.body if piece.signature]
        greeted = _greeted(section.greeting)
        recipient = headed.recipient or greeted
        is_to_me = self.me.is_named(recipient, addressed=True)
        writer = headed.writer or _named_above(section)
        if not writer and not any(map(self._is_mine, signatures)):
            writer = next(
                (name for name in signatures[-1:] if self._is_another(name, is_to_me)), ""
            )
            is_headed_letter = bool(headed.recipient) and not is_to_me
            if writer and (is_headed_letter or not section.is_letter or self.me.resembles(writer)):
                if not is_to_me and not (is_headed_letter and len(name_parts(writer)) > 1):
                    proposal.queries.append(f"It is signed {_spelt(writer)}. Is that the persona?")
                    writer = ""
            elif not writer and self.me.is_named(recipient) and not headed.writer:
                proposal.role, proposal.recipient = "received", self.me.name
                return
        proposal.recipient = recipient
        if not writer or self._is_mine(writer) or not self.me.name:
            proposal.writer = self.me.name or _spelt(writer)
        elif is_to_me or self.me.is_named(greeted, addressed=True):
            proposal.role, proposal.writer = "received", _spelt(writer)
            proposal.recipient = self.me.name
        else:
            proposal.role, proposal.writer, proposal.hold = "context", _spelt(writer), NOT_THEIRS

    def _headed(self, section: Section) -> Parties:
        headed = section.parties or Parties()
        if not headed.is_certain:
            is_mine = any(self._is_mine(p.signature) for p in section.body if p.signature)
            is_party = self.me.is_named(headed.writer) or self.me.is_named(headed.recipient)
            is_letter = section.greeting or section.is_signed or is_ditto(headed.writer)
            if not is_party and (is_mine or not is_letter or len(words_of(headed.writer)) > 6):
                headed = Parties()
        self.previous = headed._replace(
            writer=self.previous.writer if is_ditto(headed.writer) else headed.writer,
            recipient=self.previous.recipient if is_ditto(headed.recipient) else headed.recipient,
        )
        return self.previous

    def _is_mine(self, name: str) -> bool:
        return self.me.is_named(name) or (name_parts(name) or [""])[0] == self.pen_name

    @staticmethod
    def _is_another(signature: str, is_to_me: bool) -> bool:
        """Initials and "Mother" could be anyone's, unless the letter is to the persona."""
        parts = name_parts(signature)
        return is_to_me or any(len(part) > 2 and part not in cues.KIN for part in parts)


def _pen_name(me: Self, found: Sequence[Section]) -> str | None:
    """The first word of a signature that runs through a collection in which no other is theirs."""
    signed = [
        (parts[0], section)
        for section in found
        for piece in section.body
        if piece.signature and (parts := name_parts(piece.signature))
    ]
    for name, count in Counter(name for name, _ in signed).most_common(1):
        to_me = any(
            me.is_named(_greeted(s.greeting), addressed=True)
            or me.is_named((s.parties or Parties()).recipient)
            for _, s in signed
        )
        if count >= 5 and count > 0.6 * len(signed) and not to_me:
            return name
    return None


def _named_above(section: Section) -> str:
    """A byline, or a speaker's name set over the speech with their dates."""
    if writer := byline(section):
        return writer if looks_like_name(writer.partition(",")[0]) else ""
    names = [p.plain for p in section.head if p.kind == "title" and looks_like_name(p.plain)]
    if names and any("born" in map(fold, words_of(piece.plain)) for piece in section.head):
        return names[0].rstrip(",.")
    # A single name in capitals between the date of an essay and its first words.
    dated_at = next((i for i, piece in enumerate(section.head) if piece.date), len(section.head))
    below = section.head[dated_at + 1 : dated_at + 2]
    is_lone = below and below[0].plain in names and below[0].plain.isalpha() and below[0].gap
    return below[0].plain if is_lone and section.head[0].kind != "address" else ""


def _greeted(greeting: str) -> str:
    """`Edith` from `My dear Edith`; nothing from `Dear Sir`."""
    match = cues.GREETING.match(greeting)
    name = greeting[match.end() :].strip(" ,.") if match else ""
    while again := cues.GREETING.match(name):
        name = name[again.end() :].strip(" ,")
    is_name = name[:1].isupper() and fold(name) not in ("sir", "sirs", "madam", "friend", "all")
    return in_mixed_case(name) if is_name else ""


def _spelt(name: str) -> str:
    name = name.strip(" ,")
    return in_mixed_case(name if name[-3:-2] in " ." else name.rstrip("."))
