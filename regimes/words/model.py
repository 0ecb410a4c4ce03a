"""Words about choosing and examining a model."""

from functools import partial

import numpy as np
import pandas as pd

from regimes.hmm.contract import Fit, Model
from regimes.market.fit.detection import Detection
from regimes.market.settings import FEATURE_SETS, MODELS, Settings
from regimes.market.validation.diagnostics import Shapes
from regimes.market.validation.reality import MOST_ROWS, RealityCheck
from regimes.market.validation.selection import Comparison
from regimes.market.validation.stability import Stability
from regimes.market.validation.textbook import SideBySide
from regimes.words.figures import change, level, number, percent, with_intervals
from regimes.words.regimes import model_line


def scope(checked: RealityCheck) -> str:
    """What the reality check does and does not show."""
    rows = len(checked.study.bars.dates)
    cut = f" It used the last {rows:,} bars." if rows == MOST_ROWS else ""
    return f"Passing does not show that the market has exactly this many regimes.{cut}"


def recommendation(comparison: Comparison) -> str:
    """Which model to use, or that none earns its keep."""
    if (chosen := comparison.recommended) is None:
        return "**No regime model predicts later returns clearly better than having no regimes.**"
    return f"**{model_line(Settings(**chosen))}** is the simplest model within noise of the best."


def textbook_rows(both: SideBySide) -> pd.DataFrame:
    """The default fit's figures beside the textbook's."""
    table = both.table
    return pd.DataFrame(
        {
            "Fit": ["Default", "Textbook"],
            "Changes of call a year": [number(value, 1) for value in table["changes_a_year"]],
            "Later risk explained": [*map(percent, table["risk_explained"])],
            "Calls that hindsight keeps": [*map(percent, table["calls_kept"])],
            "Log-likelihood": [number(value, 0) for value in table["log_likelihood"]],
        }
    )


def comparison_rows(comparison: Comparison, in_use: Settings) -> pd.DataFrame:
    """Named columns that stay numbers, so that they sort. The recommended row leads."""
    table = comparison.table.sort_values("recommended", ascending=False, kind="stable")
    current = comparison.rows_of(in_use)[table.index]
    return pd.DataFrame(
        {
            "Standing": np.select(
                [table["recommended"], current, table["ties"]],
                ["Recommended", "In use", "Ties with the best"],
                "",
            ),
            "Regimes": table["states"],
            "Model": table["model"].map(MODELS),
            "Features": table["features"].map(FEATURE_SETS),
            "Held-out score": table["score"].round(3),
            "Noise": table["noise"].round(3),
            "Mean episode": table["mean_episode"].round(),
            "Smallest regime, %": (100 * table["smallest_state"]).round(1),
            "AIC": table["aic"].round(),
            "BIC": table["bic"].round(),
        }
    )


def feature_labels(found: Shapes, detection: Detection) -> list[str]:
    """Plain words for each fitted feature."""
    return [feature.label(detection.study.spacing.unit) for feature in found.features]


def mean_rows(found: Shapes, detection: Detection) -> pd.DataFrame:
    """Each feature's mean and standard deviation in each regime."""
    deviations = np.sqrt(np.diagonal(found.covariances, axis1=1, axis2=2))
    decimals = int(np.clip(1 - np.floor(np.log10(deviations.min() + 1e-12)), 2, 6))
    columns = {
        regime: [
            f"{mean:+z.{decimals}f} ± {spread:.{decimals}f}"
            for mean, spread in zip(means, spreads, strict=True)
        ]
        for regime, means, spreads in zip(
            detection.states.names, found.means, deviations, strict=True
        )
    }
    return pd.DataFrame(
        {"Mean ± deviation, as fitted": feature_labels(found, detection), **columns}
    )


def correlation_rows(found: Shapes, detection: Detection) -> pd.DataFrame:
    """Each pair of features' correlation in each regime."""
    labels, pairs = feature_labels(found, detection), np.triu_indices(len(found.features), 1)
    columns = {
        regime: [*map(number, matrix[pairs])]
        for regime, matrix in zip(detection.states.names, found.correlations, strict=True)
    }
    names = [f"{labels[i]}, {labels[j]}" for i, j in zip(*pairs, strict=True)]
    return pd.DataFrame({"Correlation": names, **columns})


def search_sentence(fit: Fit[Model], full: Fit[Model]) -> str:
    """Why the fit stopped, and how many starts agree with the best."""
    if len(full.objectives) == 1:
        return f"{fit.stop.explanation} It took {len(fit.trace)} steps from its one start."
    return (
        f"{fit.stop.explanation} It took {len(fit.trace)} steps. With every start run to its end, "
        f"{full.starts_at_best} of {len(full.objectives)} reach the best fit."
    )


def stability_rows(found: Stability, detection: Detection) -> pd.DataFrame:
    """Each regime's figures, with their bootstrap intervals."""
    table, unit = found.table, detection.study.spacing.unit
    return pd.DataFrame(
        {
            "Regime": table["regime"],
            "Return a year": with_intervals(table, "return", change),
            "Volatility": with_intervals(table, "volatility", level),
            f"Usual length, {unit}s": with_intervals(
                table, "usual_length", partial(number, decimals=0)
            ),
        }
    )


def agreement_sentence(found: Stability) -> str:
    """How often resamples and other families give the same label."""
    others = "".join(
        f", the {MODELS[model]} model on {percent(share)}"
        for model, share in found.agreement.items()
    )
    same = percent(1 - found.disagreement.mean())
    return f"Resampled histories give the same label on {same} of bars{others}."
