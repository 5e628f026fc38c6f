"""Small files in the formats that we read, made from scratch."""

import io
import zipfile

from PIL import Image


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def picture(shade=255, kind="PNG"):
    buffer = io.BytesIO()
    Image.new("L", (40, 40), shade).save(buffer, kind)
    return buffer.getvalue()


def pdf(pages):
    """Each page is its text, or None for a page that is only a picture."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>>>>>"
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for text in pages:
        stream = "500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID z EI"
        if text is not None:
            lines = text.replace("\\", "").replace("(", "\\(").replace(")", "\\)").split("\n")
            shown = "\n".join(f"[({line.replace(' ', ')-250(')})] TJ T*" for line in lines)
            stream = f"BT /F 11 Tf 14 TL 60 740 Td\n{shown}\nET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{font}"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode("latin-1", "replace")
