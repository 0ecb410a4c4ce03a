import numpy as np
import pandas as pd
import pytest

import regimes
from markets import as_csv, as_prices, kinds, simulate, with_split
from regimes.data.files.sources import Upload
from regimes.market.fit.description import episodes, regime_table
from regimes.market.settings import FEATURE_SETS, MODELS


@pytest.fixture(scope="module")
def sp500():
    return regimes.sample_prices().frame


@pytest.fixture(scope="module")
def labels(sp500):
    return states_of(sp500)


def states_of(frame, **options):
    return regimes.detect(as_prices(frame), **options).table.set_index("date")["state"]


def agreement(first, second):
    return (first == second.reindex(first.index)).mean()


def test_turbulence_is_a_crisis_and_not_the_holidays(labels):
    assert labels[labels == 2].index.month.isin([11, 12, 1]).mean() <= 0.30
    assert (labels["2008-10"] == 2).mean() >= 0.90


def test_textbook_features_look_backward(sp500):
    table = regimes.detect(as_prices(sp500), tame_volume=False).table.set_index("date")
    for window in (5, 20):
        expected = np.log(sp500).diff(window).loc[table.index]
        np.testing.assert_allclose(table[f"return_{window}"], expected["price"], atol=1e-12)
        np.testing.assert_allclose(table[f"volume_growth_{window}"], expected["volume"], atol=1e-12)


def test_the_risk_feature_is_the_scaled_fall_from_the_high(sp500):
    table = regimes.detect(as_prices(sp500), features="risk").table.set_index("date")
    level = np.log(sp500["price"])
    ordinary = np.sqrt((level.diff() ** 2).ewm(halflife=500).mean())
    expected = np.sqrt((level.rolling(250).max() - level) / ordinary)
    np.testing.assert_allclose(
        table["drawdown_depth_250"]["2008":], expected["2008":], rtol=0.01, atol=1e-6
    )


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("features", FEATURE_SETS)
def test_states_are_ordered_named_and_summed_up(sp500, model, features):
    detection = regimes.detect(as_prices(sp500[-1500:]), 3, features, model)
    table, summary = detection.table, regime_table(detection)
    volatility = (
        np.log(sp500["price"]).diff()[table["date"]].groupby(table["state"].to_numpy()).std(ddof=0)
    )
    np.testing.assert_allclose(summary["volatility"], volatility * 252**0.5, rtol=1e-4)
    assert summary["volatility"].is_monotonic_increasing
    assert summary["regime"].is_unique
    np.testing.assert_allclose(table[["p0", "p1", "p2"]].sum(axis=1), 1)
    assert detection.current.state == table["state"].iloc[-1]
    assert episodes(detection)["regime"][0] == detection.current.name
    calls, age = detection.filtered.argmax(axis=0), detection.current.age
    assert calls[-age - 1] not in set(calls[-age:]) == {detection.current.state}
    assert episodes(detection)["length"].sum() == len(table)
    assert (detection.log_likelihood is None) == (model == "jump")


def test_known_regimes_are_recovered():
    frame = simulate(3000)
    assert agreement(states_of(frame, states=2, features="daily"), frame["state"]) > 0.95


def test_units_change_nothing(sp500, labels):
    assert agreement(labels, states_of(sp500 * [1e-6, 1e5])) == 1


@pytest.mark.parametrize("row", [0, 1, 19, 1200, 2460, 4000, -2, -1])
def test_one_absurd_price_changes_few_labels(sp500, labels, row):
    frame = sp500.copy()
    frame.iloc[row, 0] *= 100
    assert "bad_tick" in kinds(as_prices(frame).notices)
    assert agreement(labels, states_of(frame)) >= 0.98


@pytest.mark.parametrize("row", [700, 3500])
def test_a_split_is_no_state_and_can_be_adjusted(sp500, labels, row):
    frame = with_split(sp500, row)
    for splits in (None, "keep"):
        assert states_of(frame, splits=splits).value_counts(normalize=True).min() >= 0.05
    assert agreement(labels, states_of(frame, splits="adjust")) >= 0.99


def test_real_crashes_stay_in_and_are_turbulent(shared_data):
    prices = regimes.read_prices(shared_data / "histories/sp500.csv")
    assert not kinds(prices.notices) & {"bad_tick", "possible_split"}
    labels = states_of(prices.frame)
    assert labels["1987-10-19"] == 2
    assert (labels["2020-03"] == 2).all()


@pytest.mark.parametrize("volume", ["missing", "repeated", "no column"])
def test_a_halt_gets_no_regime(sp500, volume):
    frame = sp500.copy()
    frame.iloc[2000:2060] = frame.iloc[1999].to_numpy()
    if volume != "repeated":
        frame.iloc[slice(2000, 2060) if volume == "missing" else slice(None), 1] = np.nan
    assert not states_of(frame).index.isin(frame.index[2000:2060]).any()


def test_filled_weekends_change_no_annual_figure(sp500):
    clean, filled = as_prices(sp500), as_prices(sp500.asfreq("D").ffill())
    pd.testing.assert_frame_equal(*(regime_table(regimes.detect(p)) for p in (filled, clean)))
    held = [
        regimes.backtest(p, refit_months=24).strategies["buy_and_hold"] for p in (filled, clean)
    ]
    assert held[0].cagr == pytest.approx(held[1].cagr, rel=0.03)


@pytest.mark.parametrize("every", [5, 21])
def test_an_early_stretch_of_slower_bars_is_no_regime(sp500, every):
    detection = regimes.detect(as_prices(pd.concat([sp500[:3150:every], sp500[3150:]])))
    assert "mixed_spacing" in kinds(detection.notices)
    pd.testing.assert_frame_equal(detection.table, regimes.detect(as_prices(sp500[3150:])).table)


def test_rows_without_volume_are_still_read(sp500, labels):
    frame = sp500.copy()
    frame.iloc[:1000, 1] = 0
    frame.iloc[-1, 1] = np.nan
    assert states_of(frame).index.equals(labels.index)


def test_scarce_volume_falls_back_to_returns_and_says_so(sp500):
    frame = sp500.copy()
    frame.iloc[:3000, 1] = np.nan
    detection = regimes.detect(as_prices(frame))
    assert detection.study.features.names == ("return_5", "return_20")
    assert "no_volume" in kinds(detection.notices)


@pytest.mark.parametrize(
    ("frame", "options", "words"),
    [
        (simulate(60), {}, "at least 140 rows"),
        (simulate(300), {"states": 6}, "fewer states"),
        (simulate(500).assign(price=7.0), {}, "never changes"),
        (simulate(500).assign(price=1.001 ** np.arange(500)), {}, "one fixed rate"),
        (simulate(500), {"states": 7}, "from 2 to 6"),
        (simulate(500), {"start": "01/02/2001"}, "YYYY-MM-DD"),
        (simulate(500), {"start": "2030-01-01"}, "choose dates within it"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_a_remedy(frame, options, words):
    with pytest.raises(regimes.InputError, match=words):
        regimes.detect(as_prices(frame), **options)


@pytest.mark.parametrize("seed", range(20))
def test_a_resaved_file_gives_the_same_regimes(seed):
    random, frame = np.random.default_rng(seed), simulate(400)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    separator = pick(",", ";", "\t", "|")
    spelled = frame[["price", "volume"]].rename(columns={"price": "Close"}).reset_index()
    text = spelled.rename(columns=pick(str.upper, str.lower, str.title))[:: pick(1, -1)].to_csv(
        sep=separator,
        decimal=pick(".", ","),
        date_format=pick("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%Y", "%Y%m%d", "%b %d, %Y"),
        lineterminator=pick("\n", "\r\n"),
        index=False,
    )
    data = (pick("", "Kursübersicht\n\n") + text).encode(pick("utf-8-sig", "utf-16", "cp1252"))
    clean, resaved = (
        regimes.detect(regimes.read_prices(Upload("prices.csv", saved))).table
        for saved in (as_csv(frame), data)
    )
    pd.testing.assert_frame_equal(resaved, clean)
