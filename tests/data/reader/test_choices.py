"""Names and options beat guesses, mixed evidence is asked about, and known quirks are read."""

import numpy as np
import pandas as pd
import pytest

from price_files import DAYS, PLAIN, extended, question, upload, workbook
from regimes.data.files.typed_table import Upload, read_table
from regimes.data.reader.reading import read_all_prices, read_prices
from regimes.errors import InputError

HISTORY = [("Date", "Close"), *((day, 5.5) for day in DAYS.to_pydatetime())]
TWO_PRICES = [("Date", "Bid close", "Ask close"), *((day, 1.5, 2.5) for day, _ in HISTORY[1:])]
CONTENTS = [("Sheet", "Series", "Latest"), *(("Data", 1, day) for day, _ in HISTORY[1:4])]


def rows(*lines):
    return Upload("rows.csv", "\n".join([*lines, ""]).encode())


def kinds(prices):
    return [notice.kind for notice in prices.reading_notices]


@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("Date,AA.Close,BB.Close,CC.Close", "bb.close"),
        ("Date,AA.Close,Index,CC.Close", "Index"),
        ("Date,Real Price,IDX,Interest Rate", "IDX"),
        ("Date,AA,BB,CC", 2),
        (",AA,BB,CC\nDate,Close,Close,Close", "2"),
    ],
)
def test_a_price_column_alone_settles_a_file(header, column):
    file = upload(header, "{d:%F},{p},{q},7")
    assert read_prices(file, price_column=column).frame["price"].iloc[0] == 500


def test_words_of_a_name_are_no_symbols_and_neither_are_returns():
    option, choices = question(upload("Date,IDX,Real Price,Interest Rate", "{d:%F},{p},{q},7"))
    assert (option, "IDX" in choices) == ("price_column", True)
    assert read_prices(upload("Date,Spot,r", "{d:%F},{p},-0.1")).origin.price_column == "Spot"


def test_the_one_positive_column_in_a_table_of_returns_is_no_price():
    assert question(upload("Date,Mkt,SMB,RF", "{d:%F},-0.1,-0.2,0.01"))[0] == "symbol"


def test_tickers_that_are_words_are_offered():
    names = ("AA", "DIA", "BB", "PX", "COIN", "CC", "TS", "SYM")
    file = upload(",".join(["Date", *names]), "{d:%F}" + ",{p}.5" * len(names))
    assert question(file) == ("symbol", names)


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (PLAIN, {"symbol": "ZZZ"}, "names no symbol"),
        (PLAIN, {"sheet": "Data"}, "sheet does not apply"),
        (PLAIN, {"date_order": "dmy"}, "cannot apply"),
        (PLAIN, {"footer_rows": 40}, "0 to 39"),
        (PLAIN, {"header_row": -1}, "header row"),
        (upload("Date,Close", "{d:%d/%m/%Y},{p}"), {"date_order": "ymd"}, "in the order ymd"),
        (upload("Date,A,B", "{d:%F},{p},{q}"), {"symbol": "A", "price_column": "B"}, "not about A"),
        (workbook(one=HISTORY), {"encoding": "cp1252"}, "encoding does not apply"),
        (workbook(one=HISTORY), {"decimal": ","}, "decimal mark"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_option_that_cannot_apply_is_an_error(source, options, cause):
    with pytest.raises(InputError, match=cause):
        read_prices(source, **options)


def test_a_symbol_may_be_named_by_the_file_a_column_or_a_sheet():
    assert len(read_prices(Upload("daily_SPY.csv", PLAIN.data), "spy").frame) == 40
    for header in ("Date,SPY,Volume", "Date,SPY.Close,SPY.Volume"):
        assert read_prices(upload(header, "{d:%F},{p},{q}"), "SPY").frame.iloc[0].tolist() == [
            100,
            500,
        ]
    assert read_prices(workbook(AA=HISTORY, BB=HISTORY), "BB").origin.sheet == "BB"


def test_contents_are_passed_over_but_a_sheet_that_needs_a_choice_is_not():
    assert read_prices(workbook(contents=CONTENTS, data=HISTORY)).origin.sheet == "data"
    listed = [CONTENTS[0], *((f"Data {n}", 1, day) for n, (day, _) in enumerate(HISTORY[1:]))]
    assert read_prices(workbook(contents=listed, **{"Data 0": HISTORY})).origin.sheet == "Data 0"
    book = workbook(contents=CONTENTS, first=TWO_PRICES, second=HISTORY)
    assert question(book) == ("price_column", ("Bid close", "Ask close"))
    assert read_prices(book, price_column="Ask close").origin.sheet == "first"
    assert len(read_table(book)) == 40


@pytest.mark.parametrize(
    ("header", "used"),
    [
        ("Settlement Date,Trade Date", "Trade Date"),
        ("Report date,Date", "Date"),
        ("Booked,Executed", None),
        ("Order date,Fill date", None),
    ],
)
def test_of_two_date_columns_the_named_one_is_used_or_it_is_asked(header, used):
    file = rows(f"{header},Close", *(f"{day + pd.Timedelta(days=2):%F},{day:%F},5" for day in DAYS))
    names = tuple(header.split(","))
    if not used:
        assert question(file) == ("date_column", names)
    prices = read_prices(file, date_column=None if used else names[1])
    assert prices.frame.index.equals(DAYS)
    assert set(prices.origin.date_columns) == set(names)


@pytest.mark.parametrize(
    ("header", "record"),
    [
        ("Trddt,Clsprc,Dnshrtrd,Adjprcwd", "{d:%F},7,{q},{p}"),
        ("Date,Close,Volume,Adj. Close,Adj. Volume", "{d:%F},7,9,{p},{q}"),
        ("Date,Adj Volume,Volume,Close", "{d:%F},9,{q},{p}"),
        ("DATE,CLOSE,VALUE,VOLUME", "{d:%F},{p},{q},"),
        ("date,PRC,VOL", "{d:%Y%m%d},-{p},{q}"),
    ],
)
def test_vendors_price_and_volume(header, record):
    assert read_prices(upload(header, record)).frame.iloc[0].tolist() == [100, 500]


def test_an_adjusted_close_below_zero_gives_way():
    file = extended(upload("Date,Close,Adj Close", "{d:%F},{p},{q}"), "2022-12-30,9,-1\n")
    assert read_prices(file).origin.price_column == "Close"


def test_a_close_outside_its_bar_is_noticed():
    header = "Date,High,Low,Close"
    assert kinds(read_prices(upload(header, "{d:%F},99,90,{p}"))) == ["outside_range"]
    assert not kinds(read_prices(upload(header, "{d:%F},{q},90,{p}")))


def test_of_a_repeated_date_the_most_traded_row_stays_unless_it_is_out_of_place():
    assert read_prices(extended(PLAIN, "2023-02-24,7,10\n")).frame["price"].iloc[-1] == 139
    typo = Upload("typo.csv", PLAIN.data.replace(b"2023-02-10", b"2023-01-10"))
    assert read_prices(typo).frame["price"]["2023-01-10"] == 106


@pytest.mark.parametrize(
    ("days", "write"),
    [
        (
            pd.bdate_range("2023-03-01", periods=60),
            lambda day: day.tz_localize("NZ").tz_convert("UTC"),
        ),
        (
            pd.date_range("2023-03-01", periods=60),
            lambda day: day - pd.Timedelta(hours=int(day.day > 20)),
        ),
        (pd.date_range("1890-01-01", "2019-12-01", freq="QS"), lambda day: f"{day:%m/%d/%y}"),
        (
            pd.date_range("1990-01-01", periods=36, freq="MS"),
            lambda day: f"{day:%F}".replace("-10-", "-01-"),
        ),
        (pd.date_range("2019-05-01", periods=30), lambda day: f"R1.{day.month}.{day.day}"),
        (pd.date_range("2018-05-01", periods=30), lambda day: f"平成30年{day.month}月{day.day}日"),
    ],
    ids=["auckland", "summer time", "over a century", "october", "reiwa", "heisei"],
)
@pytest.mark.parametrize("step", [1, -1])
def test_awkward_dates(days, write, step):
    frame = read_prices(rows("Date,Close", *(f"{write(day)},5" for day in days[::step]))).frame
    assert frame.index.equals(days)


@pytest.mark.parametrize(
    ("date", "calendar"),
    [
        ("1402/05/{:02}", "Jalali"),
        ("140205{:02}", "Jalali"),
        ("۱۴۰۲/۰۵/{:02}", "Jalali"),
        ("{} Nisan 5784", "Hebrew"),
    ],
)
def test_a_calendar_that_is_not_read_is_named(date, calendar):
    with pytest.raises(InputError, match=calendar):
        read_prices(rows("Date,Close", *(f"{date.format(day)},5" for day in range(1, 29))))


def test_bars_without_a_header_are_evidence_too():
    close = 100 + np.arange(40) % 7
    file = rows(*(f"{d:%F},{c - 1},{c + 1},{c - 2},{c}" for d, c in zip(DAYS, close, strict=True)))
    [(_, prices)] = read_all_prices(file)
    np.testing.assert_array_equal(prices.evidence.high, prices.frame["price"] + 1)


def test_texts_to_label_are_no_footer():
    texts = [f"Text number {n}," for n in range(40)]
    assert (
        len(read_table(rows("text,label,notes", "A first one,good,", *(t + "," for t in texts))))
        == 41
    )


@pytest.mark.parametrize(
    "records",
    [
        ["red,big,yes", "blue,small,no", "red,small,yes", "blue,big,no"] * 5,
        [f"up{n % 2},Profit rose by {n} percent this year" for n in range(20)],
        [f"Profit rose by {n} percent this year" for n in range(20)],
    ],
)
def test_a_table_of_text_needs_no_header(records):
    table = read_table(rows(*records))
    assert (len(table), table.columns[0]) == (20, "0")


def test_the_first_and_last_rows_can_be_set():
    file = rows("name,kind", "fig,fruit", "kale,leaf", "Total,2")
    assert read_table(file).attrs["left_out"] == {"footer": 1}
    assert read_table(file, header_row=0, footer_rows=0).shape == (4, 2)
    assert read_table(file, header_row=2, footer_rows=1).to_dict("list") == {
        "fig": ["kale"],
        "fruit": ["leaf"],
    }
    assert read_prices(PLAIN, footer_rows=3).origin.left_out == (("footer", 3),)


def test_a_date_order_needs_dates_in_a_table_too():
    with pytest.raises(InputError, match="no dates"):
        read_table(rows("a,b", "1,2"), date_order="dmy")
