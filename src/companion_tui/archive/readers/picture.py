"""Photographs and scans: JPEG, PNG, TIFF (with all its pages) and HEIC."""

import io
import warnings
from functools import partial

from PIL import Image, ImageOps

from companion_tui.archive import limits
from companion_tui.archive.readers import scans
from companion_tui.archive.readers.extract import Extract, Page, ReadOptions
from companion_tui.archive.readers.pages import assemble
from companion_tui.base.errors import InputError
from companion_tui.base.extras import install_advice

_FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP"]  # never those that start other programs


def read(content: bytes, options: ReadOptions) -> Extract:
    if _is_heic(content) and not _can_open_heic():
        return assemble([Page(unread=True)], options)
    image = _opened(content)
    total, pages = _frames(image), []
    for index in range(total):
        options.progress("", index, total)
        pages.append(scans.read_scan(partial(_upright, image, index), options))
    return assemble(pages, options)


def _frames(image: Image.Image) -> int:
    total = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    limits.check(total, limits.PDF_PAGES, "pages")
    return total


def page_count(content: bytes) -> int:
    return 1 if _is_heic(content) else _frames(_opened(content))


def page_picture(content: bytes, index: int = 0) -> Image.Image:
    """A page, counted from 0, the right way up and in plain RGB."""
    if _is_heic(content) and not _can_open_heic():
        raise InputError("HEIC pictures cannot be opened here.", install_advice("ocr"))
    return _upright(_opened(content), index)


def _is_heic(content: bytes) -> bool:
    return content[4:8] == b"ftyp"


def _can_open_heic() -> bool:
    try:
        import pi_heif  # type: ignore[import-untyped]
    except ImportError:
        return False
    pi_heif.register_heif_opener()
    return True


def _opened(content: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"):  # we apply our own limit on pixels
            image = Image.open(
                io.BytesIO(content), "r", ["HEIF"] if _is_heic(content) else _FORMATS
            )
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    if image.width * image.height > limits.PIXELS:
        raise _too_large()
    return image


def _too_large() -> InputError:
    return InputError(f"It has more pixels than the limit of {limits.PIXELS:,}.", "Scale it down.")


def _upright(image: Image.Image, index: int) -> Image.Image:
    image.seek(index)
    if image.width * image.height > limits.PIXELS:
        raise _too_large()
    page = ImageOps.exif_transpose(image)
    if page.mode.startswith("I;16"):
        page = page.convert("I").point(lambda level: level / 256)
    if page.has_transparency_data:
        page = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page.convert("RGBA"))
    return page.convert("RGB")
