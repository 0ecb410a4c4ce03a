import weakref

import numpy as np
import pytest

from markets import as_prices, simulate
from regimes import InputError
from regimes.market.fit.study import hindsight_study
from regimes.market.settings import Settings


def test_studies_share_their_bars_and_the_last_lets_them_go():
    prices = as_prices(simulate(600))
    first, second = (hindsight_study(prices, Settings(states=n)) for n in (2, 3))
    assert first.bars is second.bars
    assert hindsight_study(prices, Settings(start=first.dates[50].date())).bars is not first.bars

    recent = hindsight_study(prices, Settings(), most_rows=300)
    np.testing.assert_array_equal(recent.bars.cap, first.bars.cap[-300:])
    assert recent.dates[-1] == first.dates[-1]
    whole = weakref.ref(first.bars.cap)
    del first, second
    assert whole() is None


def test_windows_given_as_text_are_named_as_the_fault():
    with pytest.raises(InputError, match="as two numbers"):
        Settings(windows="5,20")
