"""Outside series as features."""

import numpy as np
import pandas as pd
import pytest

import regimes
from markets import kinds, simulate
from regimes import Extra, InputError

MARKET = simulate(2500, (0.007, 0.016))
PRICE, DAYS = MARKET["price"], MARKET.index
QUICK = {"states": 2, "train_years": 2, "refit_months": 12}


def noise(seed, rows=2500):
    return pd.Series(np.random.default_rng(seed).standard_normal(rows), DAYS[:rows], name="noise")


GAUGE = (MARKET["state"] + 0.5 * noise(9) - 1).rename("gauge")


def known(extra, *dates):
    return extra.known_at(pd.DatetimeIndex(dates)).tolist()


@pytest.mark.parametrize(
    "options",
    [{}, {"features": "none"}, {"features": "daily"}, {"model": "student-t"}, {"model": "jump"}],
    ids=str,
)
@pytest.mark.parametrize("use", ["level", "change"])
def test_changing_a_series_after_a_date_changes_no_earlier_row(use, options):
    gauge, day = GAUGE.cumsum() if use == "change" else GAUGE, DAYS[1000]
    changed = gauge.where(day >= DAYS, 3 - 2 * gauge).drop(DAYS[1100:1150])
    before, after = (
        regimes.backtest(PRICE[:1300], extra=Extra(series, use), **QUICK, **options).table
        for series in (gauge, changed)
    )
    pd.testing.assert_frame_equal(before[before["date"] <= day], after[after["date"] <= day])
    assert not before.equals(after)


def test_a_value_is_known_from_its_date_plus_the_lag_until_it_is_stale():
    series = pd.Series([1.0, 2, 3], pd.to_datetime(["2020-01-06", "2020-01-07", "2020-01-08"]))
    dates = ("2020-01-03", "2020-01-07", "2020-01-10", "2020-01-20")
    assert known(Extra(series), *dates) == pytest.approx([np.nan, 2, 3, np.nan], nan_ok=True)
    assert known(Extra(series, lag=1), "2020-01-07", "2020-01-08") == [1, 2]
    assert known(Extra(series), "2020-01-07 09:30", "2020-01-08 09:30") == [1, 2]


@pytest.mark.parametrize(
    ("freq", "lag"), [("B", 0), ("W-FRI", 7), ("W-MON", 13), ("ME", 31), ("MS", 61), ("QS", 153)]
)
def test_a_slow_series_has_a_cautious_lag(freq, lag):
    series = pd.Series(np.arange(40.0), pd.date_range("2001-01-01", periods=40, freq=freq))
    assert Extra(series).days_late == lag


def test_a_weekly_change_stands_until_the_next():
    series = pd.Series([1.0, 3, 4], pd.date_range("2020-01-03", periods=3, freq="W-FRI"))
    changes = Extra(series, "change", lag=0).known_at(pd.bdate_range("2020-01-09", "2020-01-17"))
    assert changes.tolist()[1:] == [2, 2, 2, 2, 2, 1]


def test_a_bare_series_is_used_as_given_with_a_notice_if_it_is_slow():
    weekly = GAUGE[4::5]
    found = regimes.detect(PRICE, 2, extra=weekly)
    assert found.table.set_index("date")["gauge"][weekly.index[50]] == weekly.iloc[50]
    assert "extra_lag" in kinds(found.notices)


def test_a_late_series_shortens_nothing_and_changes_nothing_before_it():
    alone = regimes.backtest(PRICE, **QUICK).table
    result = regimes.backtest(PRICE, extra=GAUGE[1800:], **QUICK)
    earlier = alone["date"] < DAYS[1800]
    assert result.table["date"].equals(alone["date"])
    pd.testing.assert_frame_equal(result.table[earlier], alone[earlier])
    assert "extra_missing" in kinds(result.walked.notices)


@pytest.mark.parametrize("features", ["price", "none"])
def test_a_telling_series_helps_and_has_its_typical_values(features):
    result = regimes.backtest(PRICE, extra=GAUGE, features=features, **QUICK)
    row = result.extras.loc["gauge"]
    assert row["verdict"] == "helped"
    assert row[["Calm", "Turbulent"]].tolist() == pytest.approx([-1, 0], abs=0.25)
    right = result.table.set_index("date")["state"] == MARKET["state"][result.dates]
    assert right.mean() > 0.85


def test_random_series_are_no_help_and_leave_the_regimes_alone():
    trend = pd.Series(np.arange(len(DAYS)) ** 2, DAYS)
    random = {"white": noise(1), "walk": noise(2).cumsum(), "slow": noise(3).ewm(50).mean()}
    result = regimes.backtest(PRICE, extra=random | {"trend": trend}, **QUICK)
    assert set(result.extras["verdict"]) == {"no help"}
    assert "was no help out of sample" in result.summary()
    alone = regimes.backtest(PRICE, **QUICK)
    assert (result.table["state"] == alone.table["state"]).mean() > 0.95


@pytest.mark.parametrize("features", ["price", "none"])
def test_a_random_series_does_not_make_a_random_walk_pass_the_check(features):
    passed = [
        regimes.check(
            simulate(800, (0.01,), seed=seed)["price"],
            extra=noise(100 + seed, 800).cumsum(),
            features=features,
            shuffles=19,
        ).passed
        for seed in range(12)
    ]
    assert sum(passed) <= 2


def test_alone_a_series_gives_regimes_only_while_it_has_values():
    found = regimes.detect(PRICE, 2, "none", extra=GAUGE[500:2000])
    assert found.table["date"].iloc[[0, -1]].tolist() == [DAYS[500], DAYS[2004]]
    assert "extra_span" in kinds(found.notices)
    assert list(found.table)[:5] == ["date", "price", "volume", "gauge", "state"]


def test_awkward_series_are_fitted():
    flag, huge = MARKET["state"].rename("state"), (1e15 * GAUGE).tz_localize("UTC")
    found = regimes.detect(PRICE, 2, extra=[flag, huge, GAUGE, (0 * GAUGE).rename("flat")])
    assert list(found.extras.index) == ["state_level", "gauge", "gauge 2", "flat"]
    assert (found.table["state"].to_numpy() == MARKET["state"][found.dates]).mean() > 0.97


@pytest.mark.parametrize("features", ["risk", "daily"])
def test_several_series_join_a_single_feature(features):
    found = regimes.detect(PRICE, 2, features, extra=pd.DataFrame({"a": GAUGE, "b": noise(1)}))
    ours, alone = (
        (one.table["state"].to_numpy() == MARKET["state"][one.dates]).mean()
        for one in (found, regimes.detect(PRICE, 2, features))
    )
    assert ours > alone


def test_a_name_stays_text():
    summary = regimes.detect(PRICE, 2, extra=GAUGE.rename("![a](http://b.example)")).summary()
    assert "the level of a http b example" in summary.lower()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"features": "none"}, "Add one"),
        ({"extra": GAUGE.shift(20_000, "D")}, "Use series that overlap"),
        ({"extra": GAUGE.reset_index(drop=True)}, "index of dates"),
        ({"extra": GAUGE.map("x{}".format)}, "numbers only"),
        ({"extra": GAUGE.to_numpy()}, "takes a Series"),
        ({"extra": [GAUGE] * 9}, "At most 8"),
        ({"regimes_lag": 1}, "applies to regimes_from"),
    ],
)
def test_what_cannot_be_used_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        regimes.detect(PRICE, **options)


def test_the_vix_helps_on_the_sample(shared_data):
    vix = regimes.read_series(shared_data / "series/vix.csv")
    row = regimes.detect(regimes.sample_prices("sp500"), extra=vix).extras.loc["vix"]
    assert row["helped"]
    assert row["Calm"] < row["Normal"] < row["Turbulent"]
