"""Reading print and typescript from pictures, offline, with the `ocr` extra."""

import os
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from companion_tui.archive.readers.columns import Line, in_reading_order
from companion_tui.archive.readers.extract import Page, ReadOptions
from companion_tui.archive.readers.garbage import is_garbage
from companion_tui.base.cache import CacheEntry
from companion_tui.base.errors import InputError
from companion_tui.base.extras import has_extra, install_advice
from companion_tui.base.text import clean, digest

if TYPE_CHECKING:
    from PIL.Image import Image

_LEGIBLE = 0.85  # below this mean confidence, a page is handwriting or no writing at all


def is_available() -> bool:
    return has_extra("ocr")


def advice(options: ReadOptions) -> str:
    by_hand = "a transcript of the same name (.txt), or type one in the catalog"
    if not is_available():
        return f"Add {by_hand}. Or let OCR read print and typescript. {install_advice('ocr')}"
    return f"{'OCR could not make it out' if options.ocr else 'OCR is off'}. Add {by_hand}."


def read_scan(picture: Callable[[], "Image"], options: ReadOptions) -> Page:
    if not (options.ocr and is_available()):
        return Page(unread=True)
    image = picture()
    pixels = f"{image.mode} {image.size} {digest(image.tobytes())}"
    entry = CacheEntry("ocr", pixels, made_from=_engine_version().encode())
    if (kept := entry.read()) is None:  # a failure is kept too, since it takes as long
        entry.write(kept := _recognised(image).encode())
    text = kept.decode()
    return Page(text, machine_read=True) if text and not is_garbage(text) else Page(unread=True)


def _recognised(image: "Image") -> str:
    result = _engine()(image)
    if not result.txts:
        return ""
    lengths = [len(text) for text in result.txts]
    confidence = sum(n * score for n, score in zip(lengths, result.scores, strict=True))
    if sum(lengths) < 8 or confidence < _LEGIBLE * sum(lengths):
        return ""
    lines = [
        Line.within(text, corners.tolist())
        for text, corners in zip(result.txts, result.boxes, strict=True)
    ]
    return clean(in_reading_order(lines))


@cache
def _engine_version() -> str:
    return version("rapidocr")


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import rapidocr
    except ImportError as error:
        raise InputError(
            f"OCR cannot start ({error}).",
            f"Pass --no-ocr, or install it again. {install_advice('ocr')}",
        ) from error

    # The orientation step garbles upright lines. Naming the models keeps it from fetching any.
    settings = {"Global.use_cls": False, "Global.log_level": "critical"}
    for step in ("Det", "Cls", "Rec"):
        for model in (Path(rapidocr.__file__).parent / "models").glob(f"*_{step.lower()}_*.onnx"):
            settings[f"{step}.model_path"] = str(model)
    return rapidocr.RapidOCR(params=settings)
