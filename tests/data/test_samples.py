import pandas as pd
import pytest

import regimes
from regimes.data.samples import STOCKS


@pytest.mark.parametrize("name", ["sp500", "nasdaq"])
def test_samples_span_twenty_years_and_say_that_they_are_samples(name):
    prices = regimes.sample_prices(name)
    assert len(prices.frame) == 5031
    assert list(prices.frame.index[[0, -1]]) == list(pd.to_datetime(["1999-01-04", "2018-12-31"]))
    assert prices.origin.name.endswith("(sample, ends 2018)")


def test_every_sample_stock_has_ten_years():
    assert {len(regimes.sample_prices(symbol).frame) for symbol in STOCKS} == {2516}


def test_the_default_is_the_sp500():
    assert regimes.sample_prices().frame.iloc[-1].tolist() == [2506.850098, 3_442_870_000]


def test_zero_volume_in_the_nasdaq_is_missing():
    volume = regimes.sample_prices("nasdaq").frame["volume"]
    assert list(volume.index[volume.isna()]) == list(pd.to_datetime(["2015-05-12", "2018-01-09"]))


def test_an_unknown_sample_lists_the_known_ones():
    with pytest.raises(regimes.InputError, match="sp500, nasdaq"):
        regimes.sample_prices("dow")
