"""The last bar beside that of a week earlier."""

import numpy as np
import pandas as pd

from regimes.market.fit.labelling import Labelling
from regimes.market.risk.series import RiskSeries


def week_on_week(labelling: Labelling, risk: RiskSeries) -> pd.DataFrame:
    """Two rows, the earlier first, from the calls that give the reading its age."""
    bars = labelling.bars_in_last_week + 1
    rows, study = np.array([-bars, -1]), labelling.study
    return pd.DataFrame(
        {
            "date": study.spacing.iso(labelling.dates[rows]),
            "regime": np.array(labelling.states.names)[labelling.calls[rows]],
            "probability": labelling.filtered_throughout[:, rows].max(axis=0),
            "price": study.price_on(labelling.dates[rows]),
            "volatility": risk.volatility(bars)[rows],
            **{name: values[rows] for name, values in risk.next_bar_columns(bars).items()},
        }
    )
