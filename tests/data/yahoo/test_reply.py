import numpy as np
import pandas as pd
import pytest

import regimes
from markets import simulate

NEW_YORK = "America/New_York"


def ending(day, rows=30):
    return simulate(rows).set_axis(pd.date_range(end=day, periods=rows, name="date"))


@pytest.fixture
def set_clock(monkeypatch):
    def set_to(moment):
        monkeypatch.setattr(pd.Timestamp, "now", lambda tz=None: moment.tz_convert(tz))

    return set_to


def test_the_rest_of_each_bar_and_the_splits_are_kept(yahoo):
    frame = simulate(100)
    close = frame["price"] * 1.1
    splits = np.where(np.arange(100) == 40, 4, np.nan)
    bars = {"open": close * 1.01, "high": close * 1.02, "low": close * 0.98, "close": close}
    yahoo.add("AAA", frame.assign(**bars, split=splits))
    for _ in ("downloaded", "cached"):
        evidence = regimes.fetch_prices("AAA").evidence
        for name, values in {**bars, "splits": splits}.items():
            np.testing.assert_array_equal(getattr(evidence, name), values)
        assert evidence.adjusted
        assert evidence.unfinished is False


def test_an_event_on_a_day_without_prices_belongs_to_the_next_bar(yahoo):
    frame = simulate(100).assign(split=0.0)
    frame.loc[frame.index[40], ["price", "volume", "split"]] = [np.nan, np.nan, 2]
    yahoo.add("AAA", frame)
    prices = regimes.fetch_prices("AAA")
    assert prices.frame.index[prices.evidence.splits == 2].tolist() == [frame.index[41]]
    assert not prices.origin.left_out


@pytest.mark.parametrize(
    ("timezone", "hours", "last_bar", "last_trade", "now", "unfinished"),
    [
        (NEW_YORK, ("09:30", "16:00"), 5, "5 11:00", "5 11:00", True),
        (NEW_YORK, ("09:30", "16:00"), 5, "5 16:00", "5 16:01", False),
        (NEW_YORK, ("09:30", "13:00"), 5, "5 13:00", "5 14:00", False),
        (NEW_YORK, ("09:30", "16:00"), 4, "4 16:00", "5 08:00", False),
        (NEW_YORK, ("09:30", "16:00"), 4, "4 16:00", "5 11:00", False),
        ("Europe/Berlin", ("09:00", "17:30"), 5, "5 17:20", "5 17:35", True),
        ("Europe/Berlin", ("09:00", "17:30"), 5, "5 14:00", "5 19:00", False),
        ("Pacific/Auckland", ("10:00", "16:45"), 5, "5 10:30", "5 10:30", True),
        ("UTC", ("00:00", "23:59"), 5, "5 00:05", "5 00:05", True),
        ("UTC", ("00:00", "23:59"), 5, "5 23:58", "5 23:59:30", True),
        ("UTC", ("00:00", "23:59"), 4, "5 00:00", "5 00:01", False),
    ],
    ids=[
        "open",
        "closed",
        "half day",
        "before the open",
        "a fund, priced after the close",
        "delayed quotes",
        "seldom traded",
        "a day ahead of UTC",
        "24 hours, early",
        "24 hours, the last minute",
        "24 hours, no bar yet",
    ],
)
def test_the_trading_period_tells_whether_the_last_bar_is_unfinished(
    yahoo, set_clock, timezone, hours, last_bar, last_trade, now, unfinished
):
    def at(time):
        return pd.Timestamp(f"2024-03-0{time}", tz=timezone)

    set_clock(at(now))
    frame, session = ending(f"2024-03-0{last_bar}"), [at(f"5 {hour}") for hour in hours]
    yahoo.add("AAA", frame, timezone, f"{hours[0]}:00", session=session, last_trade=at(last_trade))
    assert regimes.fetch_prices("AAA").evidence.unfinished is unfinished


@pytest.mark.parametrize(("last_bar", "unfinished"), [("2024-03-05", True), ("2024-03-04", False)])
def test_without_a_trading_period_todays_bar_is_unfinished(yahoo, set_clock, last_bar, unfinished):
    set_clock(pd.Timestamp("2024-03-05 21:00", tz=NEW_YORK))
    yahoo.add("AAA", ending(last_bar), currentTradingPeriod={})
    assert regimes.fetch_prices("AAA").evidence.unfinished is unfinished


def test_a_cached_bar_stays_unfinished_after_the_close(yahoo, set_clock):
    set_clock(pd.Timestamp("2024-03-05 15:50", tz=NEW_YORK))
    yahoo.add("AAA", ending("2024-03-05"))
    regimes.fetch_prices("AAA")
    set_clock(pd.Timestamp("2024-03-05 16:40", tz=NEW_YORK))
    assert regimes.fetch_prices("AAA").evidence.unfinished is True


@pytest.mark.parametrize("time", ["11:17:05", "22:00:00", "23:00:41"])
def test_a_repeated_live_row_replaces_its_day(yahoo, set_clock, time):
    set_clock(pd.Timestamp(f"2024-03-05 {time}", tz="UTC"))
    frame = ending("2024-03-05")
    session = pd.to_datetime(["2024-03-05 00:00", "2024-03-05 23:59"], utc=True).tolist()
    live = [frame["price"].iloc[-1] * 1.01, 1234.0]
    yahoo.add("BTC-USD", frame, "UTC", "00:00:00", session=session, live_row=live)
    prices = regimes.fetch_prices("BTC-USD")
    assert prices.frame.index.tolist() == frame.index.tolist()
    assert prices.frame.iloc[-1].tolist() == live
    assert prices.evidence.unfinished
    assert not prices.reading_notices


@pytest.mark.parametrize(("time", "counts"), [("11:00", False), ("17:00", True)])
def test_the_last_volume_counts_only_once_its_bar_is_finished(yahoo, set_clock, time, counts):
    frame = simulate(900)
    set_clock(pd.Timestamp(f"{frame.index[-1]:%Y-%m-%d} {time}", tz=NEW_YORK))
    readings, backtests = [], []
    for symbol, share in {"THIN": 0.7, "BUSY": 3}.items():
        volume = frame["volume"].copy()
        volume.iloc[-1] *= share
        yahoo.add(symbol, frame.assign(volume=volume))
        prices = regimes.fetch_prices(symbol)
        readings.append(
            regimes.detect(prices, states=2).table.set_index("date").filter(regex=r"^p\d")
        )
        backtests.append(
            regimes.backtest(prices, states=2).table.set_index("date").filter(regex=r"^p\d")
        )
    for thin, busy in (readings, backtests):
        assert thin.index[-1] == frame.index[-1]
        assert thin.shape[1] == 2
        assert thin.equals(busy) != counts
