import numpy as np
import pandas as pd
import pytest

from regimes.data.history.assembly import assemble
from regimes.data.history.prices import Origin

ORIGIN = Origin("test", "Close", "Volume")


@pytest.mark.parametrize("step", [1, -1])
def test_the_later_entry_of_a_date_is_kept_in_either_row_order(step):
    dates = pd.DatetimeIndex(["2024-01-02", "2024-01-03", "2024-01-03", "2024-01-04"])
    prices = assemble(dates[::step], np.array([1.0, 2, 3, 4])[::step], None, ORIGIN)
    assert prices.frame["price"].tolist() == [1, 3, 4]
    [notice] = prices.reading_notices
    assert (notice.kind, notice.dates) == ("duplicate_dates", ("2024-01-03",))


def test_unusable_prices_are_left_out_and_unusable_volume_is_missing():
    price, volume = np.array([1, -2, 0, np.inf, 5, 6]), np.array([0.0, 1, 1, 1, -1, 7])
    prices = assemble(pd.date_range("2024-01-01", periods=6), price, volume, ORIGIN)
    np.testing.assert_array_equal(prices.frame, [[1, np.nan], [5, np.nan], [6, 7]])
    [notice] = prices.reading_notices
    assert (notice.kind, notice.dates) == ("nonpositive_price", ("2024-01-02", "2024-01-03"))
    assert prices.origin.left_out == (("no price", 1), ("zero or negative price", 2))


@pytest.mark.parametrize(("spacing", "keeps_time"), [("12h", True), ("D", False), ("7D", False)])
def test_only_intraday_bars_keep_the_time_of_day(spacing, keeps_time):
    dates = pd.date_range("2024-01-01 04:00", periods=20, freq=spacing)
    index = assemble(dates, np.ones(20), None, ORIGIN).frame.index
    assert index.equals(dates if keeps_time else dates.normalize())
    assert (index.name, index.unit) == ("date", "us")
