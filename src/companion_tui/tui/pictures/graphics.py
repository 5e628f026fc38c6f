"""Drawing a picture in a terminal, by kitty's protocol or as sixels."""

import base64
import io
import os
import re
import struct
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from PIL.Image import Image

Method = Literal["kitty", "sixel", "browser"]
_IMAGE_ID, _CHUNK, _COLOURS = 7341, 4096, 32
KITTY_HIDE = f"\x1b_Ga=d,d=I,i={_IMAGE_ID},q=2\x1b\\"
_RUN = re.compile(rb"(.)\1{3,}")


def cell_size() -> tuple[int, int] | None:
    """In pixels, if the terminal says."""
    if sys.platform != "win32" and sys.__stdout__:
        import fcntl
        import termios

        with suppress(OSError, ValueError, ZeroDivisionError):
            packed = fcntl.ioctl(sys.__stdout__.fileno(), termios.TIOCGWINSZ, bytes(8))
            rows, columns, width, height = struct.unpack("HHHH", packed)
            if width >= columns and height >= rows:
                return width // columns, height // rows
    return None


def choose_method(environment: Mapping[str, str] = os.environ) -> Method:
    """By the terminal's name: asking it would have to be done before the app starts."""
    methods: tuple[Method, ...] = ("kitty", "sixel", "browser")
    if told := [each for each in methods if each == environment.get("COMPANION_PICTURES")]:
        return told[0]
    term, program = environment.get("TERM", ""), environment.get("TERM_PROGRAM", "")
    if term.startswith(("tmux", "screen")) or {"TMUX", "STY", "ZELLIJ"} & set(environment):
        return "browser"
    if term in ("xterm-kitty", "xterm-ghostty"):
        return "kitty" if cell_size() else "browser"
    has_sixel = (
        term.startswith(("foot", "mlterm", "contour"))
        or program in ("WezTerm", "iTerm.app", "mintty")
        or environment.get("KONSOLE_VERSION", "") >= "2204"
    )
    return "sixel" if has_sixel and cell_size() else "browser"


def kitty(image: "Image") -> str:
    image.save(content := io.BytesIO(), "PNG", compress_level=1)
    data = base64.b64encode(content.getvalue()).decode()
    opening = f"a=T,f=100,i={_IMAGE_ID},C=1,q=2,"
    return KITTY_HIDE + "".join(
        f"\x1b_G{opening * (not at)}m={int(at + _CHUNK < len(data))};{data[at : at + _CHUNK]}\x1b\\"
        for at in range(0, len(data), _CHUNK)
    )


def sixel(image: "Image") -> str:
    import numpy as np

    indexed = image.quantize(_COLOURS, method=2)
    palette, pixels = indexed.getpalette() or [], np.asarray(indexed)
    pieces = [f'\x1bP0;1q"1;1;{image.width};{image.height}']
    for colour in np.unique(pixels).tolist():
        levels = (str(round(level * 100 / 255)) for level in palette[3 * colour : 3 * colour + 3])
        pieces.append(f"#{colour};2;{';'.join(levels)}")
    for top in range(0, image.height, 6):
        band = pixels[top : top + 6]
        bits = 1 << np.arange(len(band))[:, None]
        for colour in np.unique(band).tolist():
            row = (((band == colour) * bits).sum(axis=0) + 63).astype(np.uint8).tobytes()
            packed = _RUN.sub(lambda run: b"!%d%b" % (len(run[0]), run[1]), row.rstrip(b"?"))
            pieces.append(f"#{colour}{packed.decode()}$")
        pieces.append("-")
    return "".join(pieces[:-1]) + "\x1b\\"
