"""Pages of one colour, so that a test can tell which it was shown."""

import io

from PIL import Image

from companion_tui.archive.catalog import SourceFile
from companion_tui.base.text import digest

RED, BLUE = (255, 0, 0), (0, 0, 255)
CAMERA = "A camera at Tenter Row"


def colour_of(content):
    pixel = Image.open(io.BytesIO(content)).convert("RGB").getpixel((2, 2))
    return tuple(255 * (level > 127) for level in pixel)


def with_pictures(persona, colours, size=(90, 120)):
    """Attach a photograph of each colour, with a location in it, to the source with that id."""
    exif = Image.Exif()
    exif[0x010F] = CAMERA
    exif.get_ifd(0x8825)[1] = "N"
    sources = []
    for source in persona.catalog.sources:
        files = []
        for number, colour in enumerate(colours.get(source.id, ())):
            path = persona.folder / (file := f"documents/{source.id}-{number}.jpg")
            Image.new("RGB", size, colour).save(path, exif=exif, comment=CAMERA)
            files.append(SourceFile(file=file, sha256=digest(path.read_bytes())))
        sources.append(source.but(attachments=files))
    persona.save_catalog(persona.catalog.but(sources=sources))
    return persona
