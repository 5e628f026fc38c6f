"""Small files in the formats that we read, made from scratch."""

import io
import zipfile
from xml.sax.saxutils import escape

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
    """Each page is its text, None for a page that is only a picture, or `[text]` on a picture."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>>>>>"
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for text in pages:
        stream = "500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID z EI"
        beneath = f"q {stream} Q\n" if isinstance(text, list) else ""
        text = text[0] if beneath else text
        if text is not None:
            lines = text.replace("\\", "").replace("(", "\\(").replace(")", "\\)").split("\n")
            shown = "\n".join(f"[({line.replace(' ', ')-250(')})] TJ T*" for line in lines)
            stream = f"{beneath}BT /F 11 Tf 14 TL 60 740 Td\n{shown}\nET"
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


def xlsx(*sheets, from_1904=False, extra=None):
    """Each sheet is its rows. A cell is text, a number, or `(number, "date format")`."""
    codes, parts = ["General"], {}
    for number, rows in enumerate(sheets, 1):
        lines = []
        for r, row in enumerate(rows, 1):
            cells = []
            for letter, cell in zip("ABCDEFGHIJ", row, strict=False):
                if isinstance(cell, str):
                    inner = f't="inlineStr"><is><t>{escape(cell)}</t></is>'
                else:
                    value, code = cell if isinstance(cell, tuple) else (cell, "General")
                    codes += [code] * (code not in codes)
                    inner = f's="{codes.index(code)}"><v>{value}</v>'
                cells.append(f'<c r="{letter}{r}" {inner}</c>' * (cell != ""))
            lines.append(f'<row r="{r}">{"".join(cells)}</row>')
        sheet = f"<worksheet><sheetData>{''.join(lines)}</sheetData></worksheet>"
        parts[f"xl/worksheets/sheet{number}.xml"] = sheet

    def each(form, items):
        return "".join(form.format(n=n, item=item) for n, item in enumerate(items, 1))

    listed = each('<sheet name="Sheet{n}" id="r{n}"/>', sheets)
    links = each('<Relationship Id="r{n}" Target="worksheets/sheet{n}.xml"/>', sheets)
    formats = each("<numFmt numFmtId='20{n}' formatCode='{item}'/>", codes)
    styles = each('<xf numFmtId="20{n}"/>', codes)
    parts |= {
        "xl/workbook.xml": f'<workbook><workbookPr date1904="{from_1904:d}"/>{listed}</workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/styles.xml": f"<s><numFmts>{formats}</numFmts><cellXfs>{styles}</cellXfs></s>",
    }
    return zipped(parts | (extra or {}))
