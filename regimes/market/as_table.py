"""Regimes as a labelled table, for the pages that learn from one."""

from dataclasses import dataclass

import pandas as pd

from regimes.errors import InputError
from regimes.market.fit.detection import Detection
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.walk_forward import WalkForward

HORIZON = 20
DATE = "Date"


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
    return RegimeTable(frame, "Regime", detection.study.features.reach)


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
    return RegimeTable(frame, target, walked.study.features.reach + HORIZON, today)


def _table(labelling: Labelling, label: str) -> pd.DataFrame:
    """States go by the latest fit's names, so that one name means one rank of volatility."""
    study = labelling.study
    names = [feature.label(study.spacing.unit) for feature in study.features.members]
    features = dict(zip(names, study.features.columns[:, labelling.first :], strict=True))
    regimes = pd.Categorical.from_codes(labelling.labels, labelling.states.names, ordered=True)
    return pd.DataFrame({DATE: labelling.dates, **features, label: regimes})
