"""Which columns put one class ahead of another, for one row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, NuSVC

from regimes.arrays import Floats
from regimes.learn.compare.comparison import Comparison
from regimes.learn.compare.estimators import Threshold
from regimes.learn.compare.fitting import Fitted
from regimes.learn.explain.margins import boundaries, decisions, is_svm
from regimes.learn.prepare.encoding import TableEncoder

#: Each swap costs a prediction, so a wider table has only its most unusual columns tried.
_MOST_TRIED, _MOST_SWAPS, _MOST_OTHERS = 100, 1000, 50


@dataclass(frozen=True, eq=False)
class Contributions:
    """`columns` are the strongest first, and above zero where they speak for the answer.

    They are in log odds, or an SVM's decision values. With `rest`, they add up to the answer's
    lead over the runner-up. A model that is no sum over columns has no `rest`: each figure is then
    the lead that is lost, on average, when that column alone takes the values of other rows.
    """

    runner_up: str
    columns: pd.Series
    rest: float | None


def contributions(comparison: Comparison, model: str, X: Floats, winner: int) -> Contributions:
    """`X` is one encoded row, and `winner` the code of its answer."""
    fitted, encoder, classes = comparison.fitted(model), comparison.encoder, comparison.task.classes
    assert isinstance(encoder, TableEncoder)
    scores = _scores(fitted, X)
    rivals = ((winner, code) for code in range(len(classes)) if code != winner)
    pair = min(rivals, key=lambda pair: _for_pair(fitted.last_step, scores, pair)[0])
    sources = pd.Index(encoder.sources)
    terms = _terms(fitted, X, pair)
    if terms is None:
        data = comparison.task.training[0]
        drawn = data[np.random.default_rng(0).permutation(len(data))[:_MOST_OTHERS]]
        others = encoder.encode(drawn, comparison.models[model].view)
        columns, rest = _lost_by_swaps(fitted, X, others, pair, sources), None
    else:
        columns = pd.Series(terms).groupby(sources, sort=False).sum()
        rest = float(_for_pair(fitted.last_step, scores, pair)[0] - columns.sum())
    return Contributions(classes[pair[1]], columns.sort_values(key=abs, ascending=False), rest)


def _terms(fitted: Fitted, X: Floats, pair: tuple[int, int]) -> Floats | None:
    """What each encoded column adds to the lead, if the lead is such a sum."""
    model = fitted.last_step
    first = fitted.estimator[0] if isinstance(fitted.estimator, Pipeline) else None
    if isinstance(model, GaussianNB):
        logs = norm.logpdf(X, model.theta_, np.sqrt(model.var_))
    elif isinstance(model, MultinomialNB):
        logs = X * model.feature_log_prob_
    elif isinstance(model, BernoulliNB) and isinstance(first, Threshold):
        present = model.feature_log_prob_
        logs = np.where(fitted.last_input(X), present, np.log(-np.expm1(present)))
    elif hasattr(model, "coef_"):
        weights = _for_pair(model, model.coef_.T, pair)
        # Scaled columns, like their principal components, are zero at the average row.
        return np.asarray(X[0] * (weights if first is None else weights @ first.components))
    else:
        return None
    return _for_pair(model, logs.T, pair)


def _lost_by_swaps(
    fitted: Fitted, X: Floats, others: Floats, pair: tuple[int, int], sources: pd.Index
) -> pd.Series:
    """Real rows stand in for the column, since no row has the average of a category."""
    tried = pd.Series(np.abs(X[0])).groupby(sources, sort=False).max().nlargest(_MOST_TRIED).index
    own = tried.get_indexer(sources) == np.arange(len(tried))[:, None, None]
    swapped = np.where(own, others[: _MOST_SWAPS // len(tried)], X).reshape(-1, X.shape[1])
    leads = _for_pair(fitted.last_step, _scores(fitted, np.vstack([X, swapped])), pair)
    return pd.Series(leads[0] - leads[1:].reshape(len(tried), -1).mean(axis=1), tried)


def _scores(fitted: Fitted, X: Floats) -> Floats:
    """Not probabilities, which round to zero and then tie."""
    model, X = fitted.last_step, fitted.last_input(X)
    if is_svm(model):
        return decisions(model, X)
    if hasattr(model, "predict_joint_log_proba"):
        return np.asarray(model.predict_joint_log_proba(X))
    return np.asarray(model.decision_function(X)).reshape(len(X), -1)


def _for_pair(model: Any, scores: Floats, pair: tuple[int, int]) -> Floats:
    """The first class against the second, from a column for each class or for each boundary."""
    if scores.shape[1] > 1 and not isinstance(model, SVC | NuSVC):
        return scores[:, pair[0]] - scores[:, pair[1]]
    sides = boundaries(model)
    return scores[:, sides.index(pair)] if pair in sides else -scores[:, sides.index(pair[::-1])]
