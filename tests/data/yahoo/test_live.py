"""What the canned replies assume, checked against Yahoo itself: pytest --live-yahoo"""

import numpy as np
import pandas as pd
import pytest

import regimes
from regimes.data.yahoo import UnknownSymbol, fetch_many

pytestmark = pytest.mark.live_yahoo


def test_a_stock_comes_adjusted_with_its_splits():
    prices = regimes.fetch_prices("AAPL")
    splits = pd.Series(prices.evidence.splits, prices.frame.index)
    moves = prices.frame["price"].pct_change()
    assert splits["2020-08-31"] == 4
    assert abs(moves["2020-08-31"]) < 0.1
    assert moves["2000-09-29"] == pytest.approx(-0.52, abs=0.01)
    assert prices.frame["price"].iloc[0] < prices.evidence.close[0]
    assert np.isfinite(prices.evidence.high[-100:]).all()


def test_gamestop_keeps_its_squeeze():
    moves = regimes.fetch_prices("GME").frame["price"].pct_change()
    assert moves["2021-01-27"] == pytest.approx(1.35, abs=0.01)


def test_a_fund_has_no_false_gain_on_its_ex_date():
    assert abs(regimes.fetch_prices("JENYX").frame["price"].pct_change()["2025-11-13"]) < 0.05


def test_a_market_that_never_closes_has_an_unfinished_bar_today():
    prices = regimes.fetch_prices("BTC-USD")
    today = pd.Timestamp.now("UTC").date()
    assert prices.evidence.unfinished == (prices.frame.index[-1].date() == today)


def test_a_list_tells_a_misspelling_from_a_symbol():
    outcomes = dict(fetch_many(["SAP.DE", "NOSUCHSYMBOL0"]))
    assert len(outcomes["SAP.DE"].frame) > 5000
    assert isinstance(outcomes["NOSUCHSYMBOL0"], UnknownSymbol)
