"""Recent volatility by the usual rule, which other forecasts are measured against."""

import math

from regimes.arrays import Floats
from regimes.market.fit.study import Study

RISKMETRICS_HALF_LIFE = math.log(0.5) / math.log(0.94)


def recent_variance(study: Study) -> Floats:
    """Each row's exponentially weighted variance, with decay 0.94."""
    return study.bars.evened.fading_variance(RISKMETRICS_HALF_LIFE)[study.features.first :]
