import numpy as np
import pandas as pd
import pytest

from markets import as_prices, damaged, kinds, simulate, with_split


def dates_of(prices, kind):
    return [date for notice in prices.notices if notice.kind == kind for date in notice.dates]


def test_a_clean_current_history_has_no_notice():
    frame = simulate()
    frame.index = pd.bdate_range(end=pd.Timestamp.now().normalize(), periods=len(frame))
    assert as_prices(frame).notices == ()


def test_each_kind_of_damage_is_dated():
    frame = damaged(simulate(800))
    prices, days = as_prices(frame), list(frame.index.strftime("%Y-%m-%d"))
    assert dates_of(prices, "bad_tick") == [days[150], days[430]]
    assert dates_of(prices, "possible_split") == [days[520]]
    assert dates_of(prices, "halt") == days[600:625]
    assert dates_of(prices, "missing_volume") == days[470:478]
    assert dates_of(prices, "volume_scale_change") == [days[660]]
    assert dates_of(prices, "stale") == days[-1:]


@pytest.mark.parametrize("ratio", [2, 3, 4, 10, 1 / 5])
def test_splits_of_the_usual_ratios_are_noticed(ratio):
    assert "possible_split" in kinds(as_prices(with_split(simulate(), 700, ratio)).notices)


def test_a_crash_and_its_rebound_are_not_damage():
    frame = simulate()
    moves = np.ones(len(frame))
    moves[700:705] = [0.97, 0.95, 0.795, 1.053, 1.091]
    frame["price"] *= moves.cumprod()
    assert kinds(as_prices(frame).notices) == {"stale"}


@pytest.mark.parametrize(
    ("freq", "unit", "per_year"),
    [
        ("B", "day", 261),
        ("D", "day", 365),
        ("W", "week", 52),
        ("ME", "month", 12),
        ("h", "bar", 8760),
    ],
)
def test_annual_figures_follow_the_spacing(freq, unit, per_year):
    spacing = as_prices(simulate(600, freq=freq)).spacing
    assert (spacing.unit, spacing.bars_per_year) == (unit, per_year)
