"""Why a model gives one row its class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import multivariate_normal, norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB

from regimes.arrays import Floats
from regimes.learn.compare.comparison import Comparison
from regimes.learn.compare.fitting import Fitted
from regimes.learn.explain.contributions import Contributions, contributions
from regimes.learn.explain.margins import THE_REST, boundaries, decisions, is_svm, weight_norms
from regimes.learn.prepare.encoding import TableEncoder

_GAUSSIAN = (GaussianNB, LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis)


@dataclass(frozen=True, eq=False)
class Explanation:
    """A model with probabilities has `bayes`, and an SVM has `distances`.

    `bayes` has a row per class: "posterior" and, but for logistic regression, "prior" and
    "log_likelihood". `distances` has a row per boundary of the predicted class: "against", then
    "distance" and "decision", both positive on that class's side.
    """

    predicted: str
    contributions: Contributions
    bayes: pd.DataFrame | None = None
    distances: pd.DataFrame | None = None


def explain_row(comparison: Comparison, model: str, row: int) -> Explanation:
    """`row` counts the task's rows. The model is the one trained on the whole training table."""
    task, fitted, encoder = comparison.task, comparison.fitted(model), comparison.encoder
    assert isinstance(encoder, TableEncoder)
    X = encoder.encode(task.data[[row]], comparison.models[model].view)
    answers = fitted.answer(X)
    winner = int(answers.predicted[0])
    assert answers.scores is not None
    pushes = contributions(comparison, model, X, winner)
    if is_svm(fitted.estimator):
        learned = encoder.encode(task.data[fitted.rows], comparison.models[model].view)
        distances = _distances(fitted, X, learned, winner, task.classes)
        return Explanation(task.classes[winner], pushes, None, distances)

    columns = {}
    if isinstance(fitted.last_step, (*_GAUSSIAN, BernoulliNB, MultinomialNB)):
        priors, log_likelihoods = _bayes(fitted, fitted.last_input(X))
        if isinstance(fitted.estimator, _GAUSSIAN):
            # A density of scaled columns, turned into one of the table's own units.
            log_likelihoods -= np.log(encoder.scale[np.isfinite(encoder.scale)]).sum()
        columns = {"prior": priors, "log_likelihood": log_likelihoods}
    bayes = pd.DataFrame(columns | {"posterior": answers.scores[0]}, list(task.classes))
    return Explanation(task.classes[winner], pushes, bayes)


def _bayes(fitted: Fitted, X: Floats) -> tuple[Floats, Floats]:
    """Each class's prior, and the log-likelihood of the one row under it."""
    model = fitted.last_step
    if isinstance(model, GaussianNB):
        return model.class_prior_, norm.logpdf(X, model.theta_, np.sqrt(model.var_)).sum(axis=1)
    if isinstance(model, BernoulliNB | MultinomialNB):
        joint = model.predict_joint_log_proba(X)[0]
        return np.exp(model.class_log_prior_), joint - model.class_log_prior_
    if isinstance(model, LinearDiscriminantAnalysis):
        shared = multivariate_normal(cov=model.covariance_, allow_singular=True)
        return model.priors_, shared.logpdf((X - model.means_)[:, None, :]).reshape(-1)
    shapes = zip(model.means_, model.rotations_, model.scalings_, strict=True)
    return model.priors_, np.array(
        [norm.logpdf((X - mean) @ axes, 0, np.sqrt(spread)).sum() for mean, axes, spread in shapes]
    )


def _distances(
    fitted: Fitted, X: Floats, learned: Floats, winner: int, classes: tuple[str, ...]
) -> pd.DataFrame:
    svm, rows = fitted.estimator, []
    measured = zip(boundaries(svm), decisions(svm, X)[0], weight_norms(svm, learned), strict=True)
    for (positive, negative), decision, length in measured:
        if winner in (positive, negative):
            other, side = (negative, 1) if winner == positive else (positive, -1)
            against = "all others" if other == THE_REST else classes[other]
            rows.append((against, side * decision / length, side * decision))
    return pd.DataFrame(rows, columns=["against", "distance", "decision"])
