import numpy as np
import pandas as pd
import pytest

from price_files import DAYS, PLAIN, extended, question, upload, workbook
from regimes.data.files.typed_table import Upload
from regimes.data.reader.reading import read_all_prices, read_prices
from regimes.errors import InputError


@pytest.mark.parametrize(
    ("header", "record"),
    [
        ("Date,AA,MA,BB", "{d:%F},{p},{q},1"),
        ("Date,AA,MA,LOW,BB,CC", "{d:%F},{p},{q},1,2,3"),
        ("Date,AA.Close,AA.Volume,BB.Close,MA.Close", "{d:%F},{p},9,1,{q}"),
        ("Date,Close_AA,Close_MA,Close_BB,Volume_AA", "{d:%F},{p},{q},1,9"),
        ("Ticker,AA,AA,MA,MA\nPrice,Open,Close,Open,Close\nDate,,,,", "{d:%F},1,{p},1,{q}"),
        (",AA,,MA,\nDate,Open,Close,Open,Close", "{d:%F},1,{p},1,{q}"),
        ("Ticker,AA,MA,BB\nDate,,,", "{d:%F},{p},{q},1"),
        ("AA,,,MA,\nDate,PX_LAST,,Date,PX_LAST", "{d:%F},{p},,{d:%F},{q}"),
        ("date,ticker,close", "{d:%F},AA,{p}\n{d:%F},MA,{q}"),
        ("date,whatever,close", "{d:%F},AA,{p}\n{d:%F},MA,{q}"),
        ("", "AA,{d:%F},{p}\nMA,{d:%F},{q}"),
    ],
)
def test_several_symbols_are_offered_and_kept_apart(header, record):
    file = upload(header, record)
    option, choices = question(file)
    assert option == "symbol"
    assert {"AA", "MA"} <= set(choices)
    every = dict(read_all_prices(file))
    assert tuple(every) == choices
    for symbol, first in (("AA", 100), ("MA", 500)):
        assert every[symbol].frame["price"].tolist() == list(range(first, first + 40))
        assert read_prices(file, symbol.lower()).digest == every[symbol].digest


def test_tables_side_by_side_keep_their_own_dates():
    rows = [f"{a:%F},1,{b:%F},2" for a, b in zip(DAYS[:-5], DAYS[5:], strict=True)]
    file = Upload("two.csv", "\n".join(["Date,AA,Date,BB", *rows]).encode())
    assert read_prices(file, "BB").frame.index.equals(DAYS[5:])


def test_a_failing_symbol_does_not_stop_the_others():
    every = dict(read_all_prices(upload("date,symbol,close", "{d:%F},NA,{p}\n{d:%F},ZZ,0")))
    assert len(every["NA"].frame) == 40
    assert "above zero" in str(every["ZZ"])


def test_an_unreadable_source_is_one_failure():
    [(symbol, error)] = read_all_prices(Upload("none.csv", b""))
    assert symbol is None
    assert "empty" in str(error)


def test_an_unknown_symbol_is_not_answered_with_another():
    assert question(upload("date,symbol,close", "{d:%F},AA,{p}"), symbol="BB")[1] == ("AA",)


def test_a_renamed_symbol_is_one_history_unless_the_price_jumps():
    old = upload("date,symbol,close", "{d:%F},OLD,{p}")
    prices = read_prices(extended(old, "2023-02-27,NEW,140\n"))
    assert (len(prices.frame), prices.origin.symbol) == (41, "NEW")
    assert [notice.kind for notice in prices.reading_notices] == ["renamed_symbol"]
    assert len(read_prices(extended(old, "2023-02-27,NEW,140\n"), "OLD").frame) == 40
    assert question(extended(old, "2023-02-27,NEW,14\n")) == ("symbol", ("OLD", "NEW"))


@pytest.mark.parametrize(
    ("header", "record"),
    [
        ("Date,Time,Close", "{d:%d.%m.%Y},{d:%H:%M},{p}"),
        ("Date,Time,Close", "{d:%Y%m%d},{d:%H%M%S},{p}"),
        ("Date,Time,Close", "{d:%m/%d/%Y},{d.hour}{d:%M},{p}"),
        ("date,time,close", "{d:%F},{d:%Y%m%d%H%M%S}000,{p}"),
        ("Date,Close", "{d:%m/%d/%y %I:%M %p},{p}"),
        ("Date,Close", "{d:%FT%T}+09:00,{p}"),
        ("Date,Close", "{d:%Y%m%d%H%M},{p}"),
        ("Date,Close", "{d:%Y年%m月%d日} {d.hour}:{d:%M},{p}"),
        ("", "{d:%Y%m%d},{d:%H%M},{p}"),
        ("", "{d:%Y%m%d %H%M%S};{p}"),
    ],
)
def test_intraday_bars_keep_their_time(header, record):
    bars = pd.date_range("2023-01-30 08:30", periods=100, freq="30min")
    assert read_prices(upload(header, record, bars)).frame.index.equals(bars)


@pytest.mark.parametrize(
    "spelling", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y-%m", "%Y%m", "%YM%m", "%b-%y", "%Y.%m"]
)
def test_monthly_bars_are_not_taken_for_days_of_january(spelling):
    months = pd.date_range("1998-01-01", periods=60, freq="MS")
    file = upload("Date,Close", f"{{d:{spelling}}},{{p}}", months)
    assert read_prices(file).frame.index.equals(months)


def test_an_open_date_order_is_asked():
    file = upload("Date,Close", "{d:%d/%m/%Y},{p}", DAYS[:8])
    assert question(file) == ("date_order", ("dmy", "mdy"))
    assert read_prices(file, date_order="mdy").frame.index[0] == pd.Timestamp("2023-02-01")


def test_days_and_months_swapped_by_a_spreadsheet_are_put_right():
    year = pd.bdate_range("2023-01-02", periods=120)
    cells = [f"{d:%d/%m/%Y}" if d.day > 12 else d.replace(month=d.day, day=d.month) for d in year]
    prices = read_prices(workbook(one=[("Date", "Close"), *((cell, 5) for cell in cells)]))
    assert prices.frame.index.equals(year)
    assert prices.reading_notices[0].kind == "swapped_dates"


def test_epochs_may_change_their_unit():
    file = Upload("k.csv", b"time,close\n1735603200000,1\n1735689600000000,2\n1735776000,3\n")
    assert read_prices(file).frame.index.equals(pd.date_range("2024-12-31", periods=3))


@pytest.mark.parametrize(
    ("header", "record", "first"),
    [
        ("Date;Close;Change", "{d:%F};{p}.264;0,5%", 100264),
        ("Date;Close;Change", "{d:%F};{p}.264;0.5%", 100.264),
        ("Date;Close;Volume", "{d:%F};{p},264;1.200.000", 100.264),
        ("Date,Close,Volume", '{d:%F},"{p},264","1,200,000"', 100264),
        ("Date\tClose\tVolume", "{d:%F}\t{p}.264\t25000", 100.264),
        ("Date,Close", "{d:%F},{p}.264", 100.264),
    ],
)
def test_other_columns_settle_the_decimal_mark(header, record, first):
    assert read_prices(upload(header, record)).frame["price"].iloc[0] == first


def test_an_open_decimal_mark_is_asked():
    file = upload("Date;Close", "{d:%F};{p}.264")
    assert question(file) == ("decimal", (".", ","))
    assert read_prices(file, decimal=",").frame["price"].iloc[0] == 100264


@pytest.mark.parametrize(
    "header", ["Date,Bid close,Ask close", "Date,Open,Previous close", "Date,AA,MA"]
)
def test_an_open_price_column_is_asked(header):
    file = upload(header, "{d:%F},{p},{q}")
    option, choices = question(file)
    assert (option, choices) == ("price_column", tuple(header.split(",")[1:]))
    assert read_prices(file, price_column=choices[1]).frame["price"].iloc[0] == 500


def test_columns_can_be_chosen_by_position_and_volume_declined():
    file = upload("", "{d:%F},{p},{q},7")
    prices = read_prices(file, price_column="2", volume_column=1)
    assert prices.frame.iloc[0].tolist() == [500, 100]
    assert (prices.origin.price_column, prices.origin.volume_column) == (2, 1)
    named = upload("Date,Close,Volume", "{d:%F},{p},{q}")
    assert read_prices(named, volume_column="none").frame["volume"].isna().all()
    assert question(named, price_column="Last") == ("price_column", ("Close", "Volume"))


def test_every_choice_that_the_origin_reports_can_be_given_back():
    file = upload("Date,AA.Close,AA.Volume,BB.Close,BB.Volume", "{d:%d/%m/%y},1,2,{p},{q}")
    first = read_prices(file, "BB")
    options = ("price_column", "volume_column", "date_column", "date_order")
    again = read_prices(file, "BB", **{key: getattr(first.origin, key) for key in options})
    assert again.digest == first.digest


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (upload("length,width,species", "5.1,{p},setosa"), "no column of dates"),
        (upload("date,note", "{d:%F},fine"), "no column of numbers"),
        (upload("date,log_return", "{d:%F},-0.01"), "not of returns"),
        (upload("date,volume", "{d:%F},{q}"), "no column of prices"),
        (upload("Date,Close", "{d:%F},1,{p}.5"), "more cells than the header"),
        (extended(PLAIN, "2023-03-01,1,140.5,9\n"), "more cells than the others"),
        (extended(PLAIN, "2023-03-01,1.692.390.01,9\n" * 5), "1.692.390.01"),
        (extended(PLAIN, "2023-31-01,140,9\n" * 5), "2023-31-01"),
        (extended(PLAIN, "Date,Dividend,Tax\n2023-01-05,0.2,1\n"), "second table"),
        (extended(PLAIN, "2023-03-01,510000\n" * 5), "a column fewer"),
        (extended(PLAIN, '2023-03-01,"1,2\n2023-03-02,1,2\n2023-03-03,1,2\n'), "never closed"),
        (upload("Date,Close", "{d:%F},{p}.5\n{d:%F},{q}.5"), "several different prices"),
        (Upload("x.csv", b"Date,Close\n"), "no rows of data"),
        (Upload("x.csv", b"<!DOCTYPE html><html>Too many requests"), "web page"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_would_be_misread_is_refused(file, cause):
    with pytest.raises(InputError, match=cause):
        read_prices(file)


def test_rows_left_out_are_counted_by_reason():
    extra = "2023-03-01,null,null\n2023-03-02,-5,1\n2023-01-02,99,1\nsoon,1,1\n2023-03-03,14"
    prices = read_prices(extended(PLAIN, extra))
    assert dict(prices.origin.left_out) == {
        "cut short": 1,
        "no date": 1,
        "no price": 1,
        "zero or negative price": 1,
        "repeated date": 1,
    }
    assert len(prices.frame) == 40


def test_an_end_of_file_mark_is_ignored():
    assert read_prices(extended(PLAIN, "\x1a")).digest == read_prices(PLAIN).digest


@pytest.mark.filterwarnings("error")
def test_a_number_too_large_to_hold_is_no_price():
    with pytest.raises(InputError):
        read_prices(upload("", "{d:%F},1e999,{p}.5"))


def test_the_first_sheet_with_dated_prices_is_read():
    days = DAYS.to_pydatetime()
    book = workbook(
        notes=[("Read me",)],
        returns=[("Date", "Return"), *((day, -0.1) for day in days)],
        prices=[("Report",), (), ("Date", "Close"), *((day, 141.264) for day in days)],
        mixed=[("Date", "Close"), (days[0], 141.264), (days[1], "1.141,5"), (days[2], "#N/A")],
    )
    prices = read_prices(book)
    assert (prices.origin.sheet, len(prices.origin.sheets)) == ("prices", 4)
    assert prices.frame.index.equals(DAYS)
    assert read_prices(book, sheet="mixed").frame["price"].tolist() == [141.264, 1141.5]
    assert question(book, sheet="other")[0] == "sheet"


def test_pandas_objects_and_parquet_keep_the_exchange_date():
    columns = pd.MultiIndex.from_product([["Close", "Volume"], ["AA", "BB"]])
    frame = pd.DataFrame(np.tile([1.5, 2.5, 10, 20], (40, 1)), DAYS.tz_localize("Japan"), columns)
    for source in (frame, Upload("wide", frame.to_parquet())):
        prices = read_prices(source, "BB")
        assert prices.frame.index.equals(DAYS)
        assert prices.frame.iloc[0].tolist() == [2.5, 20]
    assert read_prices(pd.Series(3.0, DAYS)).frame["price"].tolist() == [3] * 40
