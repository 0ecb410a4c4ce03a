"""Regimes as a labelled table, for the pages that learn from one."""

from dataclasses import dataclass

import pandas as pd

from regimes.errors import InputError
from regimes.market.detection import Detection
from regimes.market.features import HIGH_BARS, feature_label
from regimes.market.labelling import Labelling
from regimes.market.settings import Settings
from regimes.market.walk_forward import WalkForward

HORIZON = 20
DATE = "Date"
_FIXED_REACH = {"daily": 1, "risk": HIGH_BARS}


@dataclass(frozen=True, eq=False)
class RegimeTable:
    """Rows more than `gap` bars apart share no window. `today` is the naive forecast."""

    frame: pd.DataFrame
    target: str
    gap: int
    today: str | None = None


def described(detection: Detection) -> RegimeTable:
    """Each bar's features, with the regime that was made from them."""
    frame = _table(detection, "Regime")
    return RegimeTable(frame, "Regime", _reach(detection.study.settings))


def forecast(walked: WalkForward) -> RegimeTable:
    """What was known on each bar, with the regime as it was known twenty bars later."""
    today, target = "Regime today", f"Regime {HORIZON} {walked.study.spacing.unit}s later"
    frame = _table(walked, today)
    if len(frame) <= HORIZON:
        raise InputError(
            f"The history has too few rows after the first fit to look {HORIZON} bars ahead. "
            "Use a longer one."
        )
    frame = frame.assign(**{target: frame[today].shift(-HORIZON)}).iloc[:-HORIZON]
    return RegimeTable(frame, target, _reach(walked.study.settings) + HORIZON, today)


def _table(labelling: Labelling, label: str) -> pd.DataFrame:
    """States go by the latest fit's names, so that one name means one rank of volatility."""
    study = labelling.study
    names = [feature_label(name, study.spacing.unit) for name in study.features.names]
    features = dict(zip(names, study.features.columns[:, labelling.first :], strict=True))
    regimes = pd.Categorical.from_codes(labelling.labels, labelling.states.names, ordered=True)
    return pd.DataFrame({DATE: labelling.dates, **features, label: regimes})


def _reach(settings: Settings) -> int:
    return _FIXED_REACH.get(settings.features, settings.windows[1])
