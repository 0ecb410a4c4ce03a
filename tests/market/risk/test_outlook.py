import numpy as np
import pandas as pd
import pytest

import regimes
from markets import as_prices
from regimes.market.fit.study import hindsight_study
from regimes.market.risk.outlook import outlook
from regimes.market.settings import Settings


@pytest.mark.parametrize(
    ("features", "model"),
    [("classic", "gaussian"), ("price", "jump"), ("risk", "student-t"), ("daily", "gaussian")],
)
def test_the_flipping_close_is_where_the_call_changes(features, model):
    frame = regimes.sample_prices().frame[:"2017-06-30"]
    detection = regimes.detect(as_prices(frame), 3, features, model)

    def call_after(close):
        bar = pd.DataFrame(
            {"price": close, "volume": frame["volume"][-20:].median()}, [pd.Timestamp("2017-07-03")]
        )
        study = hindsight_study(as_prices(pd.concat([frame, bar])), Settings(3, features, model))
        return detection.states.names[detection.states.filtered(study.rows)[:, -1].argmax()]

    flips = outlook(detection).flips
    assert flips
    for flip in flips:
        assert call_after(flip.close) == flip.regime != detection.current.name
        assert call_after(flip.close * (1 - np.sign(flip.change) * 2e-4)) == detection.current.name
