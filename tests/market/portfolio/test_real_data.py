"""Holdings that differ in dates, hours and currencies, or have no prices."""

import numpy as np
import pandas as pd
import pytest

import regimes
from markets import as_csv, simulate
from portfolios import MIX, funds
from regimes.data.files.sources import Upload
from regimes.errors import ChoiceNeeded, InputError
from regimes.market.portfolio.comovement import Comovement
from regimes.words.portfolio.by_regime import too_few

FRAME, HALVES = funds(1200), {"SHARES": 0.5, "BONDS": 0.5}


def notice(result, kind):
    return " ".join(one.message for one in result.notices if one.kind == kind)


def growth(result):
    return result.panel.levels.pct_change()[1:]


def test_missing_dates_are_left_out_and_the_limiting_holding_is_named():
    frame = FRAME.copy()
    frame.iloc[:100, 1] = frame.iloc[-30:, 2] = frame.iloc[500:900:10, 2] = np.nan
    result = regimes.portfolio(frame, MIX)
    assert growth(result).to_numpy() == pytest.approx(frame.dropna().pct_change()[1:].to_numpy())
    assert "start is limited by BONDS, to 2001-05-21" in notice(result, "shared_period")
    assert "end is limited by CREDIT" in notice(result, "shared_period")
    assert "CREDIT lacks 40" in notice(result, "unshared_dates")
    with pytest.raises(InputError, match="limited by BONDS"):
        regimes.portfolio(frame[:200], MIX)


def test_a_weekend_counts_on_monday_even_if_the_user_has_filled_it():
    coin = simulate(1700, seed=3, freq="D")["price"].rename("COIN")
    joined = pd.concat([FRAME["SHARES"], coin], axis=1, sort=True)[: FRAME.index[-1]]
    expected = joined.dropna().pct_change()[1:].to_numpy()
    for frame in (joined, joined.ffill()):
        result = regimes.portfolio(frame, {"SHARES": 0.9, "COIN": 0.1})
        assert growth(result).to_numpy() == pytest.approx(expected)


def test_a_halt_is_no_calm_and_a_bad_tick_no_loss():
    frame = FRAME.copy()
    frame.iloc[900:960, 0] = frame.iloc[899, 0]
    frame.iloc[1000, 1] *= 100
    result = regimes.portfolio(frame, MIX)
    assert (growth(result)["SHARES"].abs() < 1e-12).sum() <= 3
    assert growth(result)["BONDS"].abs().max() < 0.1
    assert "SHARES" in notice(result, "gap")
    assert notice(result, "bad_tick").startswith("BONDS")


def test_even_one_dropped_last_row_is_said_and_an_ordinary_one_is_not_filled():
    frame = FRAME.copy()
    frame.iloc[-1, 1] = np.nan
    result = regimes.portfolio(frame, HALVES)
    assert "end is limited by BONDS" in notice(result, "shared_period")
    assert result.current.date == f"{frame.index[-2]:%Y-%m-%d}"
    assert result.to_dict()["caveat"] is None


def test_a_crash_counts_though_another_holding_is_a_few_bars_behind():
    frame = FRAME.copy()
    frame.iloc[-3:, 0] *= 0.7
    frame.iloc[-3:, 1] = np.nan
    result, fall = regimes.portfolio(frame, HALVES), frame.iloc[-1, 0] / frame.iloc[-4, 0] - 1
    assert (result.current.name, result.current.date) == (
        "Turbulent",
        f"{frame.index[-1]:%Y-%m-%d}",
    )
    assert growth(result).iloc[-1].tolist() == pytest.approx([fall, 0])
    assert f"SHARES moved {fall:.1%}. That counts" in result.summary()


def test_a_crash_long_after_the_shared_dates_is_said_in_the_reading():
    frame = FRAME.copy()
    frame.iloc[-3:, 0] *= 0.7
    frame.iloc[-20:, 1] = np.nan
    result = regimes.portfolio(frame, HALVES)
    assert result.current.date == f"{frame.index[-21]:%Y-%m-%d}"
    assert "before a large move" in result.summary()
    assert "SHARES moved -" in result.to_dict()["caveat"]


@pytest.mark.parametrize("row", [0, -1])
def test_a_bad_tick_at_either_end_names_its_holding(row):
    frame = FRAME.copy()
    frame.iloc[row, 0] *= 100
    assert notice(regimes.portfolio(frame, HALVES), "bad_tick").startswith("SHARES")


def test_an_open_jump_shows_in_the_reading_and_in_no_scenario():
    frame = FRAME.copy()
    frame.iloc[-30:, 0] /= 4
    result, date = regimes.portfolio(frame, HALVES), f"{frame.index[-30]:%Y-%m-%d}"
    assert result.current.open_jump == date
    assert f"if the jump is real. This takes the jump of SHARES on {date}" in result.summary()
    assert not ((result.stress["start"] < date) & (result.stress["end"] >= date)).any()
    assert sum(len(one.rows) for one in result.whole.states) == len(result.table) - 2
    kept = regimes.portfolio(frame, HALVES, splits="keep")
    assert kept.current.open_jump is None
    assert kept.stress["part"].min() < -0.35


def test_the_summary_gives_the_period_of_the_holdings_volatility():
    measured = (FRAME.pct_change()[-125:] @ pd.Series(MIX)).std() * np.sqrt(261)
    summary = regimes.portfolio(FRAME, MIX).summary()
    stated = summary.partition("last 125 days, over which today's weights had a volatility of ")[2]
    assert float(stated.partition("%")[0]) == pytest.approx(100 * measured, rel=0.03)


def test_a_regime_that_was_never_called_is_not_counted_as_zero_days():
    assert too_few(regimes.portfolio(FRAME, MIX), "Turbulent", 0).startswith("No day has yet")


def test_a_money_fund_is_no_halt():
    result = regimes.portfolio(FRAME.assign(MONEY=1.0), {"SHARES": 0.5, "MONEY": 0.5})
    assert len(result.panel.levels) == len(FRAME)
    assert result.holdings["risk_share"].tolist() == pytest.approx([1, 0])
    assert result.summary()


def test_a_split_is_asked_about_and_its_answer_touches_one_holding():
    frame = FRAME.copy()
    frame.iloc[1000:, 1] /= 4
    date, doubtful = f"{frame.index[1000]:%Y-%m-%d}", regimes.portfolio(frame, MIX)
    assert notice(doubtful, "possible_split").startswith("BONDS")
    with pytest.raises(ChoiceNeeded, match=f"BONDS on {date}"):
        _ = doubtful.strategies
    assert doubtful.to_dict()["strategies"] is None
    answered = regimes.portfolio(frame, MIX, splits={date: "4:1"})
    assert growth(answered).to_numpy() == pytest.approx(FRAME.pct_change()[1:].to_numpy())


def test_markets_that_close_at_different_hours_keep_their_correlation():
    random = np.random.default_rng(0)
    hours = 0.004 * random.standard_normal(4 * 2001)
    west, east = (hours[start:][:8000].reshape(-1, 4).sum(axis=1) for start in (3, 0))
    own = 0.004 * random.standard_normal((3, 2000))
    returns = pd.DataFrame({"WEST": west + own[0], "EAST": east + own[1], "NEAR": west + own[2]})
    frame = (1 + returns).cumprod().set_axis(pd.bdate_range("2001-01-01", periods=2000))
    result = regimes.portfolio(frame, {"WEST": 0.4, "EAST": 0.3, "NEAR": 0.3})
    whole = result.comovement.figures(np.arange(1999)).correlation
    assert returns.corr().loc["WEST", "EAST"] < 0.25
    assert whole[0, 1] == pytest.approx(0.8, abs=0.06)
    assert whole[0, 2] == pytest.approx(returns[1:].corr().loc["WEST", "NEAR"])
    assert result.correlations[0].loc["WEST", "EAST"] > 0.65
    assert "WEST and NEAR reach EAST a bar late" in notice(result, "different_hours")


def test_real_markets_are_adjusted_only_across_time_zones(shared_data):
    def late(*names):
        files = [shared_data / f"markets/{name}.csv.gz" for name in names]
        closes = pd.concat(
            [regimes.read_prices(f).frame["price"] for f in files], axis=1, sort=True
        )
        return Comovement(
            closes.dropna().pct_change()[1:].to_numpy(), np.ones(len(names)), 252
        ).late

    assert late("SPY", "KS11").tolist() == [[False, True], [False, False]]
    assert not late("SPY", "IEF", "TLT", "GLD", "EFA", "EEM", "HYG", "AGG", "DBC", "SHY").any()


def test_intervals_cover_the_truth_about_95_times_in_100():
    random, hits = np.random.default_rng(0), []
    for _ in range(200):
        returns = random.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], 300)
        both, rows = Comovement(returns, np.array([0.5, 0.5]), 1), np.arange(300)
        found, margin = both.figures(rows), both.margins(rows)
        errors = (found.correlation[0, 1] - 0.5, found.volatility[0] - 1, found.mean[0])
        hits.append(
            np.abs(errors) < (margin.correlation[0, 1], margin.volatility[0], margin.mean[0])
        )
    assert np.mean(hits, axis=0) == pytest.approx([0.95] * 3, abs=0.04)


def test_bars_of_different_lengths_are_refused():
    with pytest.raises(InputError, match="a day for SHARES; a week for BONDS"):
        regimes.portfolio([FRAME["SHARES"], FRAME["BONDS"][::5]], HALVES)


def test_a_holding_without_prices_is_never_dropped():
    with pytest.raises(InputError, match=r"no prices for GOLD.*SHARES, BONDS and CREDIT"):
        regimes.portfolio(FRAME, {"SHARES": 0.5, "GOLD": 0.5})
    with pytest.raises(InputError, match="no prices for BONDS"):
        regimes.portfolio(FRAME.assign(BONDS=np.nan), HALVES)


def test_weights_that_lose_everything_are_refused():
    with pytest.raises(InputError, match="lost everything"):
        regimes.portfolio(FRAME, {"SHARES": "3000%", "cash": "-2900%"})
    with pytest.raises(InputError, match="no weights"):
        regimes.portfolio(FRAME, "SHARES=$500,BONDS=-$500")


def test_shares_are_valued_at_the_last_close():
    result = regimes.portfolio(FRAME, "Symbol,Quantity\nshares,10\nbonds,20\nCash,100")
    worth = FRAME.iloc[-1, :2] * [10, 20]
    assert result.holdings["amount"].tolist() == pytest.approx(worth.tolist())
    assert result.mix.worth == pytest.approx(worth.sum() + 100)


def quoted(symbol, header="Close", sign=""):
    text = (sign + FRAME[symbol].astype(str)).rename(header).to_csv()
    return Upload(f"{symbol}.csv", text.encode())


@pytest.mark.parametrize(
    ("files", "holdings"),
    [
        ([quoted("SHARES", sign="$"), quoted("BONDS", sign="€")], HALVES),
        ([quoted("SHARES", "Close (USD)"), quoted("BONDS", "Close in EUR")], HALVES),
        ([FRAME], "Symbol,Weight,Currency\nSHARES,0.5,USD\nBONDS,0.5,EUR"),
    ],
)
def test_known_currencies_are_converted_or_refused(files, holdings):
    with pytest.raises(InputError, match=r"EUR for BONDS.*EURUSD"):
        regimes.portfolio(files, holdings)
    rate = simulate(1200, (0.003, 0.004), seed=5)["price"] / 100
    expected = (FRAME["BONDS"] * rate).pct_change()[1:].to_numpy()
    for given in (rate.rename("EURUSD"), (1 / rate).rename("USDEUR=X")):
        result = regimes.portfolio([*files, given], holdings)
        assert growth(result)["BONDS"].to_numpy() == pytest.approx(expected)
        assert "BONDS from EUR" in notice(result, "currency")


def test_yahoo_gives_prices_in_pence_and_their_rate(yahoo):
    frames = {name: simulate(500, seed=seed) for seed, name in enumerate(["SPY", "VOD.L", "FX"])}
    yahoo.add("SPY", frames["SPY"], currency="USD")
    yahoo.add("VOD.L", frames["VOD.L"], currency="GBp")
    yahoo.add("GBPUSD=X", frames["FX"], currency="USD")
    result = regimes.portfolio(holdings="Symbol,Shares\nSPY,1\nVOD.L,3", fetch=True)
    spy, pence, rate = (frame["price"].iloc[-1] for frame in frames.values())
    assert result.holdings["amount"].tolist() == pytest.approx([spy, 3 * pence / 100 * rate])


@pytest.mark.parametrize("names", [["LOW", "HD"], ["Value", "Growth"], ["A"]])
def test_columns_that_are_words_are_still_the_holdings(names):
    frame = FRAME.iloc[:300, : len(names)].set_axis(names, axis=1)
    result = regimes.portfolio(frame, dict.fromkeys(names, 1 / len(names)))
    assert growth(result).to_numpy() == pytest.approx(frame.pct_change()[1:].to_numpy())


def test_files_match_symbols_however_they_are_spelled(tmp_path):
    for seed, name in enumerate(["brk_b.csv", "BTC-USD.csv"]):
        (tmp_path / name).write_bytes(as_csv(simulate(400, seed=seed)))
    result = regimes.portfolio(tmp_path, {"BRK.B": 0.5, "btc/usd": 0.5})
    assert list(result.holdings.index) == ["BRK.B", "btc/usd"]
    assert "all weigh the same" in notice(regimes.portfolio(tmp_path), "holdings")
