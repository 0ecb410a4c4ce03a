import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from regimes.data.files import limits
from regimes.data.files.typed_table import Upload, list_sheets, read_table, read_text
from regimes.data.reader.reading import read_prices
from regimes.errors import InputError

SMALL = b"day,size,kind\n2024-01-30,1.5,a\n2024-01-31,2.5,b\n"


def table(text, **options):
    return read_table(Upload("table.csv", text.encode()), **options)


def zipped(**members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def workbook(**cells):
    book = openpyxl.Workbook()
    book.active["A1"] = "About this workbook"
    sheet = book.create_sheet("data")
    for row in read_table(Upload("small", SMALL)).T.reset_index().T.to_numpy().tolist():
        sheet.append(row)
    for address, value in cells.items():
        sheet[address] = value
    book.save(saved := io.BytesIO())
    return saved.getvalue()


FORMATS = {
    "text": lambda: SMALL,
    "gzip": lambda: gzip.compress(SMALL, mtime=0),
    "zip": lambda: zipped(inner=SMALL),
    "workbook": workbook,
    "parquet": lambda: read_table(Upload("small", SMALL)).to_parquet(),
}


@pytest.mark.parametrize("kind", FORMATS)
def test_format_is_told_by_content(kind, tmp_path):
    data = FORMATS[kind]()
    (path := tmp_path / "misnamed.xls").write_bytes(data)
    for source in (path, str(path), io.BytesIO(data)):
        assert read_table(source).to_dict("list") == {
            "day": [pd.Timestamp("2024-01-30"), pd.Timestamp("2024-01-31")],
            "size": [1.5, 2.5],
            "kind": ["a", "b"],
        }
    assert list_sheets(path) == (("Sheet", "data") if kind == "workbook" else ())


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("$1,234.50", 1234.5),
        ("1.234,50 €", 1234.5),
        ("1\xa0234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("1,65,82,634", 16582634),
        ("(12.5)", -12.5),
        ("−12,5", -12.5),
        ("-$3.25", -3.25),
        ("8.81M", 8_810_000),
        ("1,2 Mrd.", 1.2e9),
        ("3.5亿", 3.5e8),
        ("1,5E+03", 1500),
        ("4.70%", 4.7),
        ("１２３", 123),
        (".5", 0.5),
    ],
)
def test_numbers(written, value):
    assert table(f"name\tvalue\na\t{written}\nb\t7\n")["value"].tolist() == [value, 7]


def test_labels_and_codes_stay_text():
    read = table("label,size,code,grade,mixed\nNone,1,007,None,1\nNA,NA,010,1,2\n,3,123,2,x\n")
    assert read["label"].tolist()[:2] == ["None", "NA"]
    assert read["label"].isna().tolist() == [False, False, True]
    np.testing.assert_array_equal(read["size"], [1, np.nan, 3])
    assert read["code"].tolist() == ["007", "010", "123"]
    assert read["grade"].tolist() == ["None", "1", "2"]
    assert read["mixed"].tolist() == ["1", "2", "x"]


def test_a_label_is_the_same_with_its_accent_apart():
    assert table("kind,n\ncaf\xe9,1\ncafe\u0301,2\n")["kind"].nunique() == 1


def test_long_documents_keep_their_lines_and_separators():
    texts = [f'line; one\tof {n}, "quoted"\n' * 9000 + "end" for n in range(12)]
    written = pd.DataFrame({"label": list("ab") * 6, "text": texts})
    pd.testing.assert_frame_equal(table(written.to_csv(index=False)), written)


def test_one_column_of_sentences_is_not_split():
    sentences = ["Profit rose", "Sales fell, again", "No change at all", "Up 5 %"]
    assert table("\n".join(["text", *sentences]))["text"].tolist() == sentences


def test_titles_blank_rows_repeated_headers_and_footers_are_left_out():
    text = "Survey 2024\n\na,b,c,\n1,2,x,\n,,,\n\n3,4\na,b,c,\n5,6,z,\nTotal,12,,\nSource: us\n"
    assert table(text).fillna("").to_dict("list") == {
        "a": [1, 3, 5],
        "b": [2, 4, 6],
        "c": ["x", "", "z"],
    }


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("", ["0", "1", "2"]),
        ("2019,2020,kind\n", ["2019", "2020", "kind"]),
        ("x,x,\n", ["x", "x (1)", "2"]),
    ],
)
def test_column_names(header, names):
    read = table(header + "1.5,2.5,a\n" * 10)
    assert (list(read.columns), len(read)) == (names, 10)


def test_dates_of_open_order_stay_text_until_it_is_given():
    text = "when,n\n01/02/2024,1\n01/03/2024,2\n"
    assert table(text)["when"][0] == "01/02/2024"
    assert table(text, date_order="dmy")["when"][0] == pd.Timestamp("2024-02-01")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_text_is_decoded_and_unpacked(encoding):
    data = gzip.compress("今天 市场 上涨\r\n成交 活跃\r\n".encode(encoding))
    assert read_text(Upload("corpus", data)) == "今天 市场 上涨\n成交 活跃\n"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_a_rare_wide_encoding_is_asked_for(encoding):
    file = Upload("table.csv", "name,size\nfig,12\nplum,3\n".encode(encoding))
    with pytest.raises(InputError, match="encoding"):
        read_table(file)
    assert read_table(file, encoding=encoding)["size"].tolist() == [12, 3]


@pytest.mark.parametrize(("rows", "encoding"), [(2, "utf-8"), (50_000, None)])
def test_padding_after_the_last_row_is_ignored(rows, encoding):
    file = Upload("table.csv", b"a,b\n" + b"1,2\n" * rows + b"\0" * 500)
    assert read_table(file, encoding=encoding).shape == (rows, 2)


def test_an_accent_counts_however_late_it_comes():
    file = Upload(
        "table.csv", ("name,size\n" + "fig,12\n" * 100_000 + "pêche,3\n").encode("cp1252")
    )
    assert read_table(file)["name"].iloc[-1] == "pêche"


def test_the_encoding_can_be_named():
    file = Upload("greek", "τιμή".encode("cp1253"))
    assert read_text(file, "cp1253") == "τιμή"
    with pytest.raises(InputError, match="not a known text encoding"):
        read_text(file, "greek please")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\n \n", "no rows"),
        (bytes(range(256)) * 4, "not text"),
        (gzip.compress(SMALL)[:-9], "cut short"),
        (zipped(a=SMALL, b=SMALL), "archive of 2 files"),
        (b"PAR1 and no more", "Parquet"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "not a workbook"),
        (b'{"chart": []}', "JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_name_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(Upload("file", data))


def test_a_missing_file_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="Cannot open"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(("limit", "value"), [("ROWS", 1), ("COLUMNS", 2), ("BYTES", 40)])
def test_limits_hold_for_every_format(kind, limit, value, monkeypatch):
    file = Upload("large", FORMATS[kind]())
    monkeypatch.setattr(limits, f"MAX_{limit}", value)
    with pytest.raises(InputError, match="limit"):
        read_table(file)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped(inner=data)])
def test_size_is_counted_after_unpacking(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="after unpacking"):
        read_table(Upload("small", pack(SMALL * 1000)))


def test_a_stray_cell_in_the_far_corner_is_refused_before_memory_runs_out():
    with pytest.raises(InputError, match="cells"):
        read_table(Upload("corner", workbook(XFD1048576=1)))


@pytest.mark.parametrize("kind", FORMATS)
def test_damaged_bytes_end_in_a_result_or_an_input_error(kind):
    random, data = np.random.default_rng(0), FORMATS[kind]()
    outcomes = []
    for _ in range(40):
        damaged = bytearray(data)
        damaged[random.integers(len(data))] = random.choice(list(b',;"\n-.:0 \xff\x00'))
        try:
            outcomes.append(len(read_prices(Upload("damaged", bytes(damaged))).frame))
        except InputError:
            outcomes.append(0)
    assert max(outcomes) <= 2
