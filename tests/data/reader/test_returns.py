"""Files of returns, and series of any sign."""

import numpy as np
import pandas as pd
import pytest

import regimes
from markets import simulate
from regimes import ChoiceNeeded, InputError, read_prices, read_series
from regimes.data.files.sources import Upload

PRICE = simulate(600)["price"]
GAINS = PRICE.pct_change()
SPELLED = {"percent": 100 * GAINS, "fraction": GAINS, "log": np.log1p(GAINS), "gross": 1 + GAINS}
SPREAD = pd.Series(np.sin(np.arange(600) / 40).round(2) + 0.7, PRICE.index, name="T10Y2Y")


def file_of(series, name="fund"):
    return Upload("data.csv", series.rename(name).to_csv().encode())


def factors(second_table):
    """Laid out as Fama and French's monthly files are."""
    months = pd.period_range("1990-01", periods=240, freq="M").strftime("%Y%m")
    values = np.random.default_rng(0).normal(0.5, 4, (240, 2)).round(2)
    values[:3, 1], values[100, 1] = -99.99, -999
    header = ",Mkt-RF,HML,RF"
    rows = [f"{m},{a:8.2f},{b:8.2f},    0.30" for m, (a, b) in zip(months, values, strict=True)]
    years = [f"  {year},   12.50,   -3.10,    4.00" for year in range(1990, 2010)]
    later = {"annual": years, "monthly": [row[:7] + "1.00,2.00,3.00" for row in rows]}[second_table]
    lines = [
        "Made from a database.",
        "Missing data are shown by -99.99 or -999.",
        "",
        header,
        *rows,
    ]
    lines += ["", " Another table: January-December ", header, *later, "", "Copyright 2010"]
    return Upload("factors.CSV", "\r\n".join(lines).encode()), values


@pytest.mark.parametrize("unit", SPELLED)
def test_returns_give_the_regimes_of_the_prices_that_they_compound_to(unit):
    prices = read_prices(file_of(SPELLED[unit]), returns=unit)
    assert prices.frame["price"].to_numpy() == pytest.approx(100 * PRICE / PRICE.iloc[0])
    ours, theirs = regimes.detect(prices).table, regimes.detect(PRICE).table
    pd.testing.assert_frame_equal(ours.drop(columns="price"), theirs.drop(columns="price"))


@pytest.mark.parametrize("name", ["fund", "Return", "Value", "pct_change"])
@pytest.mark.parametrize("unit", ["fraction", "gross"])
def test_an_open_unit_is_asked_for(unit, name):
    with pytest.raises(ChoiceNeeded) as asked:
        read_prices(file_of(SPELLED[unit], name))
    assert asked.value.option == "returns"
    assert unit in asked.value.choices


@pytest.mark.parametrize(
    ("series", "name", "unit"),
    [
        (SPELLED["percent"].dropna().map("{:.6f}%".format), "fund", "percent"),
        (SPELLED["percent"], "Return (%)", "percent"),
        (SPELLED["log"], "log_return", "log"),
    ],
)
def test_a_stated_unit_is_used(series, name, unit):
    prices = read_prices(file_of(series, name))
    assert prices.origin.returns == unit
    assert prices.frame["price"].iloc[-1] == pytest.approx(100 * PRICE.iloc[-1] / PRICE.iloc[0])


def test_prices_around_one_can_be_insisted_on():
    prices = read_prices(file_of(SPELLED["gross"]), returns="none")
    assert prices.frame["price"].iloc[-1] == pytest.approx(SPELLED["gross"].iloc[-1])


@pytest.mark.parametrize(
    ("series", "unit", "cause"),
    [
        (SPELLED["percent"], "fraction", "loss of everything"),
        (SPELLED["gross"], "fraction", "beyond belief"),
        (PRICE, "percent", "beyond belief"),
        (GAINS, "bp", "returns"),
    ],
)
def test_a_unit_that_cannot_be_right_is_refused(series, unit, cause):
    with pytest.raises(InputError, match=cause):
        read_prices(file_of(series), returns=unit)


def test_the_returns_beside_a_price_are_found_and_newest_first_is_put_in_order():
    table = pd.DataFrame({"Close": PRICE, "Ret": GAINS})[::-1]
    prices = read_prices(table, returns="fraction")
    assert prices.frame["price"].to_numpy() == pytest.approx(100 * PRICE / PRICE.iloc[0])


def test_a_halving_is_no_split():
    gains = GAINS.copy()
    gains.iloc[300] = -0.5
    assert not read_prices(file_of(gains), returns="fraction").traded.moves.jumps


@pytest.mark.parametrize("second_table", ["annual", "monthly"])
def test_a_factor_file_gives_its_first_table_without_the_missing_codes(second_table):
    file, values = factors(second_table)
    price = read_prices(file, "HML", returns="percent").frame["price"]
    known = values[values[:, 1] > -99, 1]
    assert price.to_numpy() == pytest.approx(100 * np.cumprod(1 + known / 100))
    assert price.index[[0, -1]].strftime("%F").tolist() == ["1990-04-30", "2009-12-31"]
    assert read_series(file, "HML").tolist() == known.tolist()


def test_the_rate_among_factors_is_not_taken_for_a_price():
    with pytest.raises(ChoiceNeeded, match="seems to hold returns"):
        read_prices(factors("annual")[0], "RF")


def test_a_spread_keeps_its_negative_rows_and_is_no_price():
    file = file_of(SPREAD, "T10Y2Y")
    assert read_series(file).to_numpy() == pytest.approx(SPREAD)
    with pytest.raises(InputError, match="outside series"):
        read_prices(file)


def test_a_series_is_the_close_or_the_chosen_column():
    table = pd.DataFrame({"Open": PRICE + 1, "Close": PRICE, "Spread": SPREAD})
    file = Upload("vix.csv", table.to_csv().encode())
    assert (read_series(file).name, read_series(file).iloc[0]) == ("vix", PRICE.iloc[0])
    assert read_series(file, column="spread").min() == pytest.approx(-0.3)
    with pytest.raises(ChoiceNeeded) as asked:
        read_series(factors("annual")[0])
    assert (asked.value.option, asked.value.choices) == ("column", ("Mkt-RF", "HML", "RF"))


def test_real_files(shared_data):
    folder = shared_data / "series"
    market = read_prices(folder / "french-factors-daily.csv.gz", "Mkt-RF", returns="percent")
    assert market.frame["price"].pct_change()["1987-10-19"] == pytest.approx(-0.1744)
    assert read_series(folder / "T10Y2Y.csv").min() == -1.08
    assert read_series(folder / "vix.csv")["2020-03-16"] == 82.69
