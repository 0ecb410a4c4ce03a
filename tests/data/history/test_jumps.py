import numpy as np
import pandas as pd
import pytest

import regimes
from markets import as_prices, kinds, simulate, with_bars, with_split
from regimes.data.history.answers import Answers
from regimes.data.history.split_ratios import likeliest_ratio

ROW = 700
JUMPS = {"possible_split", "split", "bad_tick"}
RATIOS = [1.25, 4 / 3, 1.5, 2, 3, 7, 20, 1 / 2, 1 / 8, 1 / 13, 1 / 75, 1 / 100]


@pytest.fixture
def calm():
    return simulate(900, volatilities=(0.01, 0.012))


def day(frame, row=ROW):
    return f"{frame.index[row]:%Y-%m-%d}"


def verdicts(table, splits=None, **reading):
    prices = regimes.read_prices(table, **reading).answered(splits)
    return {notice.kind: notice.dates for notice in prices.notices if notice.kind in JUMPS}


def crashed(frame, factor, volume=1.0, row=ROW):
    frame = frame.copy()
    frame.iloc[row:, 0] *= factor
    frame.iloc[row, 1] *= volume
    return frame


@pytest.mark.parametrize("ratio", RATIOS)
@pytest.mark.parametrize("columns", [["Close"], ["Close", "Volume"], slice(None)])
def test_a_split_is_asked_about_and_undone_by_its_true_ratio(calm, ratio, columns):
    table = with_bars(with_split(calm, ROW, ratio)).loc[:, columns]
    assert verdicts(table) == {"possible_split": (day(calm),)}
    adjusted = regimes.read_prices(table).answered("adjust").traded.adjusted_price
    np.testing.assert_allclose(adjusted, calm["price"] / ratio)


@pytest.mark.parametrize(("move", "ratio"), [(3.8, 4), (1.4, 1.4), (1 / 74.2, 1 / 75), (1.52, 1.5)])
def test_the_ratio_is_the_simplest_that_leaves_an_ordinary_move(move, ratio):
    assert likeliest_ratio(-np.log(move), 0.012) == pytest.approx(ratio)


def test_volume_tells_a_crash_from_a_split(calm):
    assert not verdicts(with_bars(crashed(calm, 0.5, volume=12))[["Close", "Volume"]])


def test_a_fall_within_the_bar_is_no_split(calm):
    table = with_bars(crashed(calm, 0.5))
    table.loc[table.index[ROW], ["Open", "High"]] = table["Close"].iloc[ROW - 1]
    assert not verdicts(table)


def test_a_crash_amid_large_moves_is_no_split(calm):
    frame = crashed(crashed(calm, 2 / 3), 0.88, row=ROW - 2)
    assert not verdicts(frame["price"])


def test_what_trades_all_week_cannot_split():
    assert not verdicts(crashed(simulate(900, freq="D"), 0.5)["price"])


def test_adjusted_prices_are_taken_at_their_word_unless_volume_belies_them(calm):
    names = {"price": "Adj Close", "volume": "Volume"}
    assert not verdicts(crashed(calm, 0.5)[["price"]].rename(columns=names))
    missed = with_split(calm, ROW, 2)[list(names)].rename(columns=names)
    assert verdicts(missed) == {"possible_split": (day(calm),)}


@pytest.mark.parametrize("ratio", [1.1, 1.37, 1 / 77])
@pytest.mark.parametrize("column", ["Adj Close", "RET", "Change %", "Stock Splits"])
def test_the_source_s_own_columns_settle_a_split(calm, ratio, column):
    table = with_bars(with_split(calm, ROW, ratio))
    table[column] = {
        "Adj Close": calm["price"],
        "RET": calm["price"].pct_change(),
        "Change %": 100 * calm["price"].pct_change(),
        "Stock Splits": np.where(np.arange(len(calm)) == ROW, ratio, 0),
    }[column]
    assert verdicts(table, price_column="Close") == {"split": (day(calm),)}
    adjusted = regimes.read_prices(table, price_column="Close").traded.adjusted_price
    np.testing.assert_allclose(adjusted, calm["price"] / ratio)
    assert not verdicts(table, "keep", price_column="Close")


def test_a_crash_on_a_missing_row_is_not_adjusted_away(calm):
    table = with_bars(crashed(calm, 0.87, row=ROW + 2))
    table["Change %"] = 100 * table["Close"].pct_change()
    assert not verdicts(table.drop(table.index[ROW + 2]))


def test_each_date_gets_its_own_answer(calm):
    frame = crashed(with_split(calm, 300, 3), 0.5)
    frame.iloc[500, 0] *= 0.3
    split, tick, crash = (day(frame, row) for row in (300, 500, ROW))
    assert verdicts(frame["price"]) == {"possible_split": (split, crash), "bad_tick": (tick,)}
    assert verdicts(frame["price"], {split: "adjust"})["possible_split"] == (crash,)
    assert verdicts(frame["price"], f"adjust,{crash}=keep,{tick}=keep") == {"split": (split,)}
    assert verdicts(frame["price"], {day(frame, 50): "error"})["bad_tick"][0] == day(frame, 50)


def test_a_split_that_was_not_seen_can_be_named(calm):
    prices = as_prices(with_split(calm, ROW, 1.05))
    assert not kinds(prices.notices) & JUMPS
    adjusted = prices.answered({pd.Timestamp(day(calm)): "21:20"}).traded.adjusted_price
    np.testing.assert_allclose(adjusted, calm["price"] / 1.05)


def test_answers_read_back_as_written():
    answers = Answers.parse({"2020-01-02": "1-for-75", "2019-05-06 10:30": "Keep", "2021-01-04": 3})
    assert answers.text == "2019-05-06T10:30:00=keep,2020-01-02=1:75,2021-01-04=3:1"
    assert Answers.parse(answers.text) == answers


@pytest.mark.parametrize(
    ("splits", "words"),
    [
        ("yes", "adjust or keep"),
        ("01/02/2002=2", "YYYY-MM-DD"),
        ("2002-01-02=0", "no answer"),
        ("2002-01-02=2,2002-01-02=keep", "twice"),
        ("2002-01-05=2", "no price then"),
    ],
)
def test_an_answer_that_cannot_apply_is_refused(calm, splits, words):
    with pytest.raises(regimes.InputError, match=words):
        regimes.detect(as_prices(calm), splits=splits)


def test_real_crashes_raise_no_question(shared_data):
    names = ("fred-dot-missing_WTI.csv", "investing-de_BTCUSD.csv", "bloomberg-title-rows_SPX.xlsx")
    paths = [
        *(shared_data / "markets").iterdir(),
        *(shared_data / "histories").iterdir(),
        *(shared_data / "exports" / name for name in names),
        shared_data / "series/vix.csv",
        shared_data / "faults/prices/crash_taken_for_split.csv",
    ]
    for path in paths:
        assert not verdicts(path), path.name
        if not path.name.startswith("shanghai"):  # its doubling of 1992 shows only in the range
            assert not verdicts(regimes.read_prices(path).frame["price"]), path.name


def test_real_splits_are_undone(shared_data):
    fang = shared_data / "exports/long-format_FANG.csv"
    raw = regimes.detect(regimes.read_prices(fang, "NFLX", price_column="close")).table
    adjusted = regimes.detect(regimes.read_prices(fang, "NFLX")).table
    np.testing.assert_allclose(raw["price"], adjusted["price"], rtol=1e-5)
    assert raw["price"].iloc[-1] == pytest.approx(123.80)
    crsp = shared_data / "faults/prices/crsp_negative_prc_and_ret.csv"
    assert verdicts(crsp) == {"split": ("2006-09-01",)}
