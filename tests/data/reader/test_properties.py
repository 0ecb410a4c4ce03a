"""For random files: the series is the one asked for, and no row goes uncounted."""

import numpy as np
import pandas as pd
import pytest

from regimes.data.files.typed_table import Upload, open_table
from regimes.data.reader.reading import read_all_prices, read_prices

PLAIN = ["AAA", "BBB", "XOM", "KO", "EUR", "GBP", "JPY", "CHF", "Gold", "Oil", "BRK.B", "7203"]
WORDS = ["LOW", "OPEN", "MA", "DIA", "COIN", "PX", "NAV", "TS", "SYM", "SON", "Value", "Close"]


def wide_table(random, names):
    """Series that may keep their order for good, as the parts of a bar do."""
    common = random.normal(0, 0.01, (60, 1)).cumsum(axis=0)
    own = random.normal(0, random.choice([0.0005, 0.01]), (60, len(names))).cumsum(axis=0)
    levels = random.uniform(0, random.choice([0.05, 0.5, 4]), len(names))
    days = pd.bdate_range("2022-01-03", periods=60, name="Date")
    frame = pd.DataFrame(np.round(20 * np.exp(common + own + levels), 4), days, names)
    return frame, Upload("wide.csv", frame.to_csv().encode())


@pytest.mark.parametrize("seed", range(60))
def test_the_series_returned_is_the_one_asked_for(seed):
    random = np.random.default_rng(seed)
    names = random.choice(PLAIN + WORDS, random.integers(2, 7), replace=False).tolist()
    frame, file = wide_table(random, names)
    for name in names:
        for option in ("symbol", "price_column"):
            price = read_prices(file, **{option: name}).frame["price"]
            assert price.to_dict() == frame[name].to_dict()


@pytest.mark.parametrize("seed", range(60))
def test_series_side_by_side_are_never_taken_for_a_bar(seed):
    random = np.random.default_rng(seed)
    names = random.choice(PLAIN, random.integers(4, 7), replace=False).tolist()
    frame, file = wide_table(random, names)
    read = {symbol: prices.frame["price"].tolist() for symbol, prices in read_all_prices(file)}
    assert read == frame.to_dict("list")


def untidy(random, header, records, faults):
    """The file, and how many rows it has beside its header."""
    rows = [
        row
        for record in records
        for row in (record, random.choice(faults).format(record))[: 1 + (random.random() < 0.1)]
    ]
    titles = ["Exported for testing"] * random.integers(2)
    footer = ["Source: a test"] * random.integers(2)
    text = "\n".join([*titles, header, *rows, *footer, ""])
    return Upload("untidy.csv", text.encode()), len(titles + rows + footer)


@pytest.mark.parametrize("seed", range(40))
def test_rows_of_prices_are_used_or_counted(seed):
    random = np.random.default_rng(seed)
    symbols = ["AA", "BB"][: 1 + seed % 2]
    days = pd.bdate_range("2022-01-03", periods=random.integers(30, 90))
    records = [
        f"{day:%F},{symbol},{random.uniform(9, 11):.2f}" for symbol in symbols for day in days
    ]
    faults = ["{}", ",,", "date,symbol,close", "# a note", "2021-05-05,AA,", "2021-05-06,AA,-1"]
    file, rows = untidy(random, "date,symbol,close", records, faults)
    every = [prices for _, prices in read_all_prices(file)]
    own = ("no price", "zero or negative price", "repeated date")  # the rest belong to no symbol
    counts = [n for one in every for why, n in one.origin.left_out if one is every[0] or why in own]
    assert [len(one.frame) for one in every] == [len(days)] * len(symbols)
    assert len(records) + sum(counts) == rows


@pytest.mark.parametrize("seed", range(40))
def test_rows_of_tables_are_used_or_counted(seed):
    random = np.random.default_rng(seed)
    record = random.choice(["{n},{n}.5,kind {m}", "Text number {n},,", "word{n},yes{m},no"])
    records = [record.format(n=n, m=n % 3) for n in range(random.integers(20, 90))]
    file, rows = untidy(random, "a,b,c", records, ["{}", ",,", "a,b,c", "# a note"])
    table = open_table(file)
    assert table.frame["a"].nunique() == len(records)
    assert len(table.frame) + sum(count for _, count in table.left_out) == rows
