"""A transcript's file, read and written a turn at a time, so that a long one costs little more."""

import hashlib
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from companion_tui.base.cache import CacheEntry
from companion_tui.base.errors import InputError
from companion_tui.base.records import Record, Table, from_table, to_table
from companion_tui.base.stored import WORTH_CACHING, StoredFile, from_text, parse, rewritten
from companion_tui.encounter.transcript import Transcript, Turn
from companion_tui.version import __version__

_NEXT_TURN = b"\n[[turn]]\n"
_NO_TURNS = re.compile(rb"(?m)^\W*turn\W*=")  # `turn = []`, after which none may be added
_UNREADABLE = (InputError, ValueError, OverflowError, RecursionError, msgspec.MsgspecError)
_pack = msgspec.msgpack.Encoder(enc_hook=str).encode
_unpack = msgspec.msgpack.Decoder(Turn, dec_hook=from_text).decode


class _Piece(NamedTuple):
    """One turn of the file, or all that comes before the first."""

    text: bytes
    state: bytes | None  # of the record that it holds, to tell cheaply whether that has changed


def _state(record: Record) -> bytes | None:
    try:
        return _pack(record)
    except _UNREADABLE:
        return None


def _turn(text: bytes) -> Turn:
    table = tomllib.loads(text.decode())
    if table.keys() != {"turn"} or len(table["turn"]) != 1:
        raise ValueError("it is not one turn alone")
    return from_table(Turn, table["turn"][0])


def _read_turn(text: bytes) -> Table:
    return {"turn": [to_table(_turn(text))]}


def _turns(texts: list[bytes]) -> list[Turn]:
    """TOML is slow to read, so turns are cached by their text. A copy of the file shares them."""
    if sum(map(len, texts)) < WORTH_CACHING:
        return list(map(_turn, texts))
    keys = [hashlib.sha256(text).digest() for text in texts]
    entry = CacheEntry("turns", keys[0].hex(), made_from=__version__.encode())
    cached: dict[bytes, bytes] = msgspec.msgpack.decode(entry.read() or _pack({}))
    turns, kept, bytes_parsed = [], {}, 0
    for key, text in zip(keys, texts, strict=True):
        if key in cached:
            turn, kept[key] = _unpack(cached[key]), cached[key]
        else:
            turn, bytes_parsed = _turn(text), bytes_parsed + len(text)
            # A TOML date under an unknown key would not come back the same.
            if (state := _state(turn)) and _unpack(state) == turn:
                kept[key] = state
        turns.append(turn)
    if bytes_parsed >= WORTH_CACHING:
        entry.write(_pack(kept))
    return turns


class TranscriptFile(StoredFile[Transcript]):
    def __init__(self, path: Path) -> None:
        super().__init__(Transcript, path)
        # By turn number, and 0 for the head. None if the file does not come apart at its turns.
        self._pieces: dict[int, _Piece] | None = {}

    def load(self, parser: object = None) -> Transcript:
        return super().load(lambda _kind, content, _path: self._take_apart(content))

    def as_last_seen(self) -> Transcript | None:
        return TranscriptFile(self.path)._take_apart(self._seen) if self._seen else None

    def follow(self, other: "TranscriptFile") -> None:
        """Take what `other` has read as the file's content, once its changes have been taken up."""
        self._seen, self._pieces, self._in_our_layout = other._seen, other._pieces, False

    def _take_apart(self, content: bytes) -> Transcript:
        head, *rest = content.split(_NEXT_TURN)
        texts = [_NEXT_TURN + text for text in rest]
        with suppress(*_UNREADABLE):  # a cut inside a string leaves a piece that cannot be read
            bare = parse(Transcript, head, self.path)
            if not bare.turns and not _NO_TURNS.search(head):
                transcript = bare.but(turns=_turns(texts))
                transcript.__post_init__()
                self._pieces = {0: _Piece(head, _state(bare))} | {
                    turn.number: _Piece(text, _state(turn))
                    for turn, text in zip(transcript.turns, texts, strict=True)
                }
                return transcript
        transcript = parse(Transcript, content, self.path)  # it names the line of any damage
        self._pieces = None
        return transcript

    def _content(self, record: Transcript) -> tuple[bytes, bool]:
        turns = list(record.turns)  # first, so that the head has the receipts for all of them
        if len({0, *(turn.number for turn in turns)}) <= len(turns):
            self._pieces = None  # turns that have no numbers of their own cannot be told apart
        if self._pieces is None:
            return super()._content(record)
        pieces = {0: self._piece(0, record.but(turns=[]), self._table)}
        pieces |= {turn.number: self._piece(turn.number, turn, _read_turn) for turn in turns}
        self._pieces = pieces
        return b"".join(piece.text for piece in pieces.values()), False

    def _piece(self, key: int, record: Record, read: Callable[[bytes], Table]) -> _Piece:
        old, state = (self._pieces or {}).get(key), _state(record)
        if old and state and old.state == state:
            return old
        table = {"turn": [to_table(record)]} if key else to_table(record)
        text = rewritten(old.text if old else None, table, read)[0]
        # The app may change a record while another thread saves it.
        return _Piece(text, state if _state(record) == state else None)
