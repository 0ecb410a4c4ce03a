"""Small files that stand for a great deal are refused, and the process lives on."""

import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

import packed_files as packed
from regimes.data.files import limits
from regimes.data.files.typed_table import Upload, list_sheets, read_table
from regimes.errors import InputError

WORKBOOKS = [packed.xlsx, packed.xlsb, packed.xls, packed.ods]
NOTE = "n" * 30_000


def read(data, **options):
    return read_table(Upload("file", data), **options)


def notes(count):
    return packed.repeated(NOTE, count)


@pytest.fixture(autouse=True)
def less_memory_to_fill(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKING_BYTES", 2**30)


@pytest.mark.parametrize("write", WORKBOOKS)
@pytest.mark.parametrize("far_cell", [(60_000, 1_500), (65_535, 16_383)])
def test_a_distant_cell_is_refused_and_the_next_file_is_read(write, far_cell):
    with pytest.raises(InputError, match="stray cell"):
        read(write(*far_cell))
    assert read(write(4, 2)).sum().tolist() == [3.0, 1.5]


EXPANDING = {
    "shared note": lambda: packed.xlsx_with_note(len(NOTE), 200_000),
    "repeated numbers": lambda: packed.ods_of(packed.ods_rows(90_000, packed.ods_cells(999, 1.5))),
    "repeated note": lambda: packed.ods_of(packed.ods_rows(50_000, packed.ods_cells(5, NOTE))),
    "categories": lambda: packed.parquet(notes(200_000)),
    "encoded": lambda: packed.parquet(packed.repeated(NOTE * 30, 9_000), store_schema=False),
    "list": lambda: packed.parquet(pa.ListArray.from_arrays([0, 200_000], notes(200_000))),
    "field name": lambda: packed.parquet(pa.StructArray.from_arrays([[1] * 200_000], [NOTE])),
}


@pytest.mark.parametrize("kind", EXPANDING)
def test_what_would_fill_gigabytes_is_refused(kind):
    with pytest.raises(InputError, match="limit"):
        read(EXPANDING[kind]())


@pytest.mark.parametrize(
    "write",
    [lambda rows: packed.xlsx_with_note(len(NOTE), rows), lambda rows: packed.parquet(notes(rows))],
    ids=["workbook", "parquet"],
)
def test_a_shared_text_counts_in_every_cell(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 20 * len(NOTE))
    assert read(write(15)).iloc[-1, 0] == NOTE
    with pytest.raises(InputError, match="after unpacking"):
        read(write(25))


def test_the_sheets_that_are_searched_count_together(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 100)
    book = packed.xlsx(4, 2, sheets=50)
    with pytest.raises(InputError, match="Name the sheet"):
        read(book)
    assert len(list_sheets(Upload("file", book))) == 50
    assert read(book, sheet="s49").shape == (3, 2)


def test_the_empty_corner_counts_where_rows_are_numbered_from_it(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 100)
    book = packed.ods_of(packed.ods_rows(200, "") + packed.ods_rows(3, packed.ods_cells(2, 1.5)))
    assert read(book).shape == (3, 2)
    with pytest.raises(InputError, match="cells"):
        read(book, header_row=0)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_an_archive_that_understates_its_size_is_not_expanded_here(method, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    assert read(packed.archive({"a.csv": "a,b\n1,2\n"}, method)).shape == (1, 2)
    data = packed.understated(packed.archive({"a.csv": bytes(10_000_000)}, method))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="damaged"):
            read(data)
        assert tracemalloc.get_traced_memory()[1] < 10 * limits.MAX_BYTES
    finally:
        tracemalloc.stop()


def test_an_archive_of_countless_files_is_not_listed(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARCHIVE_MEMBERS", 5)
    with pytest.raises(InputError, match="over 5 files"):
        read(packed.archive(dict.fromkeys("abcdef", "")))


def test_visitors_who_read_at_once_get_their_own_tables():
    def first_cell(number):
        return read(packed.ods_of(packed.ods_rows(3, packed.ods_cells(2, number)))).iloc[0, 0]

    with ThreadPoolExecutor(4) as visitors:
        assert list(visitors.map(first_cell, range(1, 13))) == list(range(1, 13))
