import numpy as np
import pandas as pd
import pytest

import regimes

ROWS = 400
DAYS = pd.bdate_range("2020-01-01", periods=ROWS, name="date")
PRICES = ["open", "high", "low", "close", "price"]
# GameStop's returns from 2021-01-22. Its 4-for-1 split came long after.
SQUEEZE = dict(enumerate([0.51, 0.18, 0.93, 1.35, -0.44, 0.68, -0.31, -0.6, 0.03, -0.42], 100))
RECORDED = {
    "Open": "open",
    "High": "high",
    "Low": "low",
    "Close": "close",
    "Adj Close": "price",
    "Volume": "volume",
    "Dividends": "dividend",
    "Capital Gains": "gain",
    "Stock Splits": "split",
}


def stock(moves=None, paid=None):
    """A right reply. `moves` are real returns by row, and `paid` are shares of the last close."""
    random = np.random.default_rng(0)
    growth = np.exp(random.normal(0, 0.01, ROWS))
    for row, move in (moves or {}).items():
        growth[row] = 1 + move
    for row, share in (paid or {}).items():
        growth[row] *= 1 - share
    close = 50 * np.cumprod(growth)
    bars = {"open": close * 1.002, "high": close * 1.01, "low": close * 0.99, "close": close}
    volume = 1000.0 * random.integers(1000, 2000, ROWS)
    frame = pd.DataFrame({**bars, "price": close, "volume": volume}, DAYS)
    frame[["dividend", "split"]] = 0.0
    for row, share in (paid or {}).items():
        frame = allowing(listing(frame, row, dividend=share * close[row - 1]), row, share)
    return frame


def listing(frame, row, **values):
    frame = frame.copy()
    for column, value in values.items():
        frame.loc[DAYS[row], column] = value
    return frame


def scaled(frame, rows, factor, columns=PRICES):
    frame = frame.copy()
    frame.loc[DAYS[rows], columns] *= factor
    return frame


def allowing(frame, row, share, instead_of=0):
    return scaled(frame, slice(row), (1 - share) / (1 - instead_of), ["price"])


def repairs(prices):
    return [notice for notice in prices.notices if notice.kind == "repaired"]


@pytest.fixture
def served(yahoo):
    def fetch(frame, **more):
        yahoo.add("AAA", frame, **more)
        return regimes.fetch_prices("AAA")

    return fetch


@pytest.fixture
def check_repair(served):
    def check(wrong, right, rows, words, **more):
        prices = served(wrong, **more)
        np.testing.assert_allclose(prices.frame["price"], right["price"], rtol=1e-9)
        np.testing.assert_allclose(prices.frame["volume"], right["volume"], rtol=1e-9)
        for name in PRICES[:4]:
            np.testing.assert_allclose(getattr(prices.evidence, name), right[name], rtol=1e-9)
        (notice,) = repairs(prices)
        assert notice.dates == tuple(DAYS[rows].strftime("%Y-%m-%d"))
        assert words in notice.message
        assert notice.dates[-1] in notice.message

    return check


@pytest.fixture
def check_untouched(served):
    def check(frame, **more):
        prices = served(frame, **more)
        assert prices.frame["price"].tolist() == frame["price"].tolist()
        assert not repairs(prices)

    return check


def recorded(path):
    table = pd.read_csv(path, index_col=0)
    table.index = pd.to_datetime(table.index.str[:10])
    return table.rename(columns=RECORDED).sort_index()


@pytest.mark.parametrize(
    ("name", "currency", "dates"),
    [
        ("1398-HK-1d-bad-div", "HKD", "2024-07-08"),
        ("TEP-PA-1d-bad-div", "EUR", "2023-04-20"),
        ("SSW-JO-1d-100x-error", "ZAc", "2023-06-01"),
        (
            "JENYX-1d-cg-double-count",
            "USD",
            "2021-12-15 2022-12-15 2023-12-14 2024-11-13 2025-11-13",
        ),
    ],
)
def test_recorded_errors_get_their_recorded_repairs(served, shared_data, name, currency, dates):
    prices = served(recorded(shared_data / f"yahoo/{name}.csv"), currency=currency)
    right = recorded(shared_data / f"yahoo/{name}-fixed.csv")["price"].dropna()
    np.testing.assert_allclose(prices.frame["price"], right, rtol=1e-5)
    assert [notice.dates for notice in repairs(prices)] == [tuple(dates.split())]


def test_the_recorded_fund_grows_by_nine_percent_a_year(served, shared_data):
    price = served(recorded(shared_data / "yahoo/JENYX-1d-cg-double-count.csv")).frame["price"]
    years = (price.index[-1] - price.index[0]).days / 365.25
    assert (price.iloc[-1] / price.iloc[0]) ** (1 / years) - 1 == pytest.approx(0.09, abs=0.005)


def test_a_cached_download_tells_of_its_repairs_too(served, yahoo):
    downloaded = served(scaled(stock(), slice(100), 100))
    yahoo.outage = "offline"
    cached = regimes.fetch_prices("AAA")
    assert cached.digest == downloaded.digest
    assert repairs(cached) == repairs(downloaded) != []


@pytest.mark.parametrize("factor", [100, 0.01])
@pytest.mark.parametrize(
    ("wrong", "changes"),
    [
        (slice(100), [100]),
        (slice(100, 150), [100, 150]),
        (slice(100, 101), [100, 101]),
        (slice(ROWS - 1, ROWS), [ROWS - 1]),
    ],
)
def test_a_change_of_unit_is_undone(check_repair, wrong, changes, factor):
    right = stock(paid={50: 0.01, 120: 0.01})
    check_repair(scaled(right, wrong, factor), right, changes, "factor of 100")


@pytest.mark.parametrize("columns", [["close", "price"], ["close"], ["price"]])
def test_a_single_column_in_the_wrong_unit(check_repair, columns):
    check_repair(scaled(stock(), [100], 100, columns), stock(), [100, 101], "unit")


def test_a_dinar_has_a_thousand_fils(check_repair):
    check_repair(scaled(stock(), slice(100), 0.001), stock(), [100], "1,000", currency="KWF")


def test_a_stretch_in_the_wrong_unit_may_end_on_an_eventful_day(check_repair):
    right = listing(stock({150: -0.2}), 150, volume=2e7)
    check_repair(scaled(right, slice(100, 150), 100), right, [100, 150], "unit")


@pytest.mark.parametrize("ratio", [1.25, 2, 100, 1 / 10, 1 / 190])
def test_a_listed_split_that_still_shows_is_applied(check_repair, ratio):
    right = listing(stock(paid={50: 0.01}), 200, split=ratio)
    wrong = scaled(right, slice(200), ratio, [*PRICES, "dividend"])
    check_repair(scaled(wrong, slice(200), 1 / ratio, ["volume"]), right, [200], "split")


@pytest.mark.parametrize("allowed", [0, 0.0003])
@pytest.mark.parametrize("move", [0.005, -0.4])
def test_a_dividend_left_out_is_added_and_a_crash_on_its_day_stays(check_repair, allowed, move):
    right = stock({200: move}, paid={100: 0.03, 200: 0.03})
    check_repair(allowing(right, 200, allowed, instead_of=0.03), right, [200], "left out")


@pytest.mark.parametrize("false_row", [199, 203])
def test_a_dividend_listed_twice_counts_once(check_repair, false_row):
    right = stock(paid={100: 0.03, 200: 0.03, 300: 0.03})
    amount = right["dividend"].iloc[200]
    wrong = listing(right, false_row, dividend=amount)
    wrong = allowing(wrong, false_row, amount / right["close"].iloc[false_row - 1])
    check_repair(wrong, right, [false_row], "dividend was counted twice")


@pytest.mark.parametrize("share", [0.004, 0.02])
@pytest.mark.parametrize("listed", [1, 100])
def test_a_dividend_in_pence_is_not_taken_for_pounds(check_repair, share, listed):
    right = stock(paid={200: share})
    wrong = allowing(scaled(right, [200], listed, ["dividend"]), 200, 100 * share, share)
    check_repair(wrong, right, [200], "above its size")


def test_a_capital_gain_within_the_dividend_counts_once(check_repair):
    paid = {100: 0.006, 300: 0.2}
    wrong = right = stock(paid=paid)
    for row, share in paid.items():
        wrong = listing(wrong, row, gain=0.9 * right["dividend"].iloc[row])
        wrong = allowing(wrong, row, 1.9 * share, instead_of=share)
    check_repair(wrong, right, [100, 300], "capital gain")


@pytest.mark.parametrize("part", [0.1, 0.4, 0.9])
def test_a_capital_gain_beside_the_dividend_stays(check_untouched, part):
    frame = stock(paid={300: 0.1})
    total = frame["dividend"].iloc[300]
    check_untouched(listing(frame, 300, gain=part * total, dividend=(1 - part) * total))


def test_a_squeeze_before_a_split_is_not_taken_for_it(check_untouched):
    frame = scaled(stock(SQUEEZE | {50: 3, 200: -0.75}), slice(100, 110), 10, ["volume"])
    check_untouched(listing(frame, 380, split=4))


@pytest.mark.parametrize("row", [200, ROWS - 1])
@pytest.mark.parametrize("move", [-0.5, -0.9, -0.99, 1, 9, 99])
def test_a_real_crash_or_spike_stays(check_untouched, row, move):
    check_untouched(scaled(stock({row: move}, paid={100: 0.01}), [row], 12, ["volume"]))


def test_a_collapse_during_the_day_is_no_change_of_unit(check_untouched):
    frame = stock({200: -0.99})
    before = frame["close"].iloc[199]
    check_untouched(listing(frame, 200, open=before, high=before))


def test_a_crash_after_the_open_on_a_splits_day_stays(check_untouched):
    frame = stock({200: -0.5})
    before = frame["close"].iloc[199]
    check_untouched(listing(frame, 200, open=before, high=before, split=2))


@pytest.mark.parametrize("move", [-0.5, 0, 0.5])
@pytest.mark.parametrize("share", [0.005, 0.3])
def test_a_real_move_on_an_ex_date_stays(check_untouched, share, move):
    frame = stock({200: move}, paid={200: share})
    check_untouched(scaled(frame, [200], 12 if move else 1, ["volume"]))


def test_a_price_of_a_few_ticks_may_jump_a_hundredfold(check_untouched):
    check_untouched(pd.DataFrame({"price": np.repeat([1e-4, 1e-2], 200), "volume": 100}, DAYS))


def test_equal_weekly_dividends_all_count(check_untouched):
    frame = stock()
    for row in range(5, ROWS, 5):
        frame = allowing(listing(frame, row, dividend=0.1), row, 0.1 / frame["close"].iloc[row - 1])
    check_untouched(frame)


def test_a_payout_that_the_close_allows_for_already_is_not_added(check_untouched):
    check_untouched(listing(stock(), 200, dividend=10))


def test_an_allowance_on_the_day_beside_its_payout_is_not_added_again(check_untouched):
    check_untouched(allowing(allowing(stock(paid={200: 0.03}), 200, 0, 0.03), 201, 0.03))


def test_a_squeeze_reaches_the_reading_whole(served):
    frame = listing(scaled(stock(SQUEEZE), slice(100, 110), 10, ["volume"]), 380, split=4)
    detection = regimes.detect(served(frame), states=2)
    assert not {notice.kind for notice in detection.notices} & {"possible_split", "bad_tick"}
    np.testing.assert_array_equal(detection.table["price"], frame["price"][detection.table["date"]])
