"""Descriptions of the labelled rows. They say what each regime was, not what follows it."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.market.features.feature import Feature
from regimes.market.features.volume import VolumeGrowth
from regimes.market.fit.detection import Detection
from regimes.market.fit.labelling import Labelling, runs_of

_DRIVER_BARS = 5


def mean_by_state(values: Floats, labels: Integers, n_states: int) -> Floats:
    """The mean of each state's rows, skipping gaps; NaN for a state with none."""
    known = np.isfinite(values)
    counts = np.bincount(labels[known], minlength=n_states)
    return np.bincount(labels[known], values[known], n_states) / np.where(counts, counts, np.nan)


def regime_table(detection: Detection) -> pd.DataFrame:
    """A row per regime. `return` is what a year of it compounds to. No figure is a log return."""
    states, study, labels = detection.states, detection.study, detection.hindsight_labels
    n, per_year = len(states.names), study.spacing.bars_per_year
    real, lengths = (each[-len(labels) :] for each in (study.bars.real.settled, study.bars.lengths))
    growth = mean_by_state(real, labels, n) / mean_by_state(lengths, labels, n) * per_year
    table = pd.DataFrame(
        {
            "regime": states.names,
            "share": np.bincount(labels, minlength=n) / len(labels),
            "return": np.expm1(growth.clip(max=700)),
            "volatility": states.returns.deviation * np.sqrt(per_year),
        }
    )
    own = study.rows.own()
    if own.features and isinstance(own.features[-1], VolumeGrowth):
        table["volume_growth"] = np.expm1(mean_by_state(own.columns[-1], labels, n))
    table["usual_length"] = states.usual_lengths
    table["episodes"] = np.bincount(labels[runs_of(labels)[0]], minlength=n)
    return table


def episodes(labelling: Labelling) -> pd.DataFrame:
    """Each unbroken stay in a regime, the latest first, with the price change over it."""
    firsts, stops = runs_of(labelling.labels)
    study = labelling.study
    price = study.price_on(study.bars.dates[-len(labelling.labels) - 1 :])  # from the close before
    table = pd.DataFrame(
        {
            "regime": labelling.names_at(firsts),
            "start": labelling.dates[firsts],
            "end": labelling.dates[stops - 1],
            "length": stops - firsts,
            "price_change": price[stops] / price[firsts] - 1.0,
        }
    )
    return table[::-1].reset_index(drop=True)


@dataclass(frozen=True)
class Driver:
    """`support` is the log odds that this feature alone gives the call over its best rival."""

    feature: Feature
    value: float  # the real one, however the model saw it
    support: float


def drivers(labelling: Labelling) -> list[Driver]:
    """The last bar's features, from the one that most favours its call."""
    study, states, call = labelling.study, labelling.states, labelling.labels[-1]
    fits = states.model.feature_fits(study.features.columns[states.used, -1:])[:, :, 0]
    supports = fits[call] - np.fmax.reduce(np.delete(fits, call, axis=0))
    found = [
        Driver(feature, float(feature.real(study.bars)[-1]), float(support))
        for feature, support in zip(
            compress(study.features.members, states.used), supports, strict=True
        )
        if np.isfinite(support)
    ]
    return sorted(found, key=lambda driver: -driver.support)


def alarming_move(labelling: Labelling) -> tuple[str, float] | None:
    """The date and price change of the recent bar that most pushed the call to the top, if any."""
    study, states = labelling.study, labelling.states
    recent = study.rows[-_DRIVER_BARS:]
    alarms = np.where(np.isnan(recent.returns), 0.0, states.alarms(recent.news))
    if labelling.labels[-1] < len(states.names) - 1 or alarms.max() < 1:
        return None
    row = int(alarms.argmax()) - len(alarms)
    return study.spacing.iso(study.dates[[row]])[0], float(np.expm1(study.bars.real.settled[row]))
