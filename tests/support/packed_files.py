"""The least that each packed format needs, so that a few bytes can stand for a great deal.

A workbook holds two rows of one number, and a third number at (`row`, `column`), from 0.
"""

import io
import struct
import zipfile

import pyarrow as pa
import pyarrow.parquet
from openpyxl.utils import get_column_letter

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def archive(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as opened:
        for name, data in members.items():
            opened.writestr(name, data)
    return packed.getvalue()


def understated(packed):
    """A one-file archive that claims to hold ten bytes."""
    size = packed.rindex(b"PK\x01\x02") + 24
    return packed[:size] + struct.pack("<I", 10) + packed[size + 4 :]


def _relations(kind, *targets):
    lines = (
        f'<Relationship Id="r{number}" Type="{_OFFICE}/{kind}" Target="{target}"/>'
        for number, target in enumerate(targets)
    )
    return f"<Relationships>{''.join(lines)}</Relationships>"


def xlsx_of(rows, shared="", sheets=1):
    names = "".join(f'<sheet name="s{n}" sheetId="{n + 1}" r:id="r0"/>' for n in range(sheets))
    book = f'<workbook xmlns:r="{_OFFICE}"><sheets>{names}</sheets></workbook>'
    return archive(
        {
            "_rels/.rels": _relations("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": book,
            "xl/_rels/workbook.xml.rels": _relations("worksheet", "worksheets/s.xml"),
            "xl/sharedStrings.xml": f"<sst><si><t>{shared}</t></si></sst>",
            "xl/worksheets/s.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        }
    )


def xlsx(row, column, sheets=1):
    # Out of order, and with the attributes in an order that no spreadsheet uses.
    far = f'<row><c t="n" r="{get_column_letter(column + 1)}{row + 1}"><v>1.5</v></c></row>'
    near = '<row r="1"><c r="A1"><v>1.5</v></c></row><row r="2"><c r="A2"><v>1.5</v></c></row>'
    return xlsx_of(far + near, sheets=sheets)


def xlsx_with_note(length, rows):
    return xlsx_of('<row><c t="s"><v>0</v></c><c><v>1</v></c></row>' * rows, "n" * length)


def ods_of(rows):
    content = (
        "<office:document-content><office:body><office:spreadsheet>"
        f'<table:table table:name="s">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": content,
        }
    )


def ods_rows(count, cells):
    return f'<table:table-row table:number-rows-repeated="{count}">{cells}</table:table-row>'


def ods_cells(count, value=None):
    kind = "string" if isinstance(value, str) else "float"
    attribute = "office:string-value" if isinstance(value, str) else "office:value"
    content = f'office:value-type="{kind}" {attribute}="{value}"' if value else ""
    return f'<table:table-cell table:number-columns-repeated="{count}" {content}/>'


def ods(row, column):
    number = ods_cells(1, 1.5)
    gap = ods_rows(row - 2, ods_cells(1))
    return ods_of(ods_rows(2, number) + gap + ods_rows(1, ods_cells(column) + number))


def xlsb(row, column):
    def record(kind, body=b""):
        return (bytes([kind, 1]) if kind > 127 else bytes([kind])) + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    cells = b"".join(
        record(0, struct.pack("<I13x", down)) + record(5, struct.pack("<I4xd", across, 1.5))
        for down, across in ((0, 0), (1, 0), (row, column))
    )
    book = record(0x9C, bytes(8) + text("r0") + text("s")) + record(0x90) + record(0x84)
    return archive(
        {
            "_rels/.rels": _relations("officeDocument", "xl/workbook.bin"),
            "xl/workbook.bin": book,
            "xl/_rels/workbook.bin.rels": _relations("worksheet", "worksheets/s.bin"),
            "xl/worksheets/s.bin": record(0x94, bytes(16)) + record(0x91) + cells + record(0x92),
        }
    )


def xls(row, column):
    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def opening(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    def entry(name, kind, child, start, size):
        spelt = name.encode("utf-16-le")
        fields = spelt, len(spelt) + 2, kind, 1, -1, -1, child, start, size
        return struct.pack("<64sHBB3i36xiQ", *fields)

    book = opening(5) + record(0x85, struct.pack("<IHBB1s", 37, 0, 1, 0, b"s")) + record(10)
    cells = b"".join(
        record(0x203, struct.pack("<3Hd", down, across, 0, 1.5))
        for down, across in ((0, 0), (1, 0), (row, column))
    )
    stream = (book + opening(16) + cells + record(10)).ljust(4096, b"\0")
    # The container: a header, one sector that chains the others, a directory, and the stream.
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x9i", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    chains = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    sectors = header.ljust(512, b"\xff"), chains.ljust(512, b"\xff"), directory.ljust(512, b"\0")
    return b"".join(sectors) + stream


def repeated(text, count):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, count), [text])


def parquet(cells, **options):
    table = pa.table({"note": cells})
    pyarrow.parquet.write_table(table, saved := io.BytesIO(), compression="zstd", **options)
    return saved.getvalue()
