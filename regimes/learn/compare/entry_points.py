"""Classifiers and regressors compared on a table."""

from collections.abc import Iterable
from typing import Any

from regimes.data.files.documents import Tabular
from regimes.learn.compare.comparison import Comparison, compare
from regimes.learn.compare.models import BASELINE, CLASSIFIERS, REGRESSORS, Model
from regimes.learn.compare.settings import ModelSettings
from regimes.learn.prepare.encoding import are_counts
from regimes.learn.prepare.folds import Plan
from regimes.learn.prepare.survey import survey
from regimes.learn.prepare.table_task import Choices, TableTask, prepare
from regimes.options import sort_options

_USUAL = ("gaussian_nb", "bernoulli_nb", "multinomial_nb", "lda", "qda", "logistic", "svc_rbf")


def compare_classifiers(
    table: Tabular,
    target: str,
    *,
    test: Tabular | None = None,
    models: Iterable[str] | None = None,
    **options: Any,
) -> Comparison:
    """Validate classifiers. `options` are the fields of `Choices`, `Plan` and `ModelSettings`."""
    return _compare(table, target, False, test, models, options)


def compare_regressors(
    table: Tabular,
    target: str,
    *,
    test: Tabular | None = None,
    models: Iterable[str] | None = None,
    **options: Any,
) -> Comparison:
    """As `compare_classifiers`, for a target that is a quantity."""
    return _compare(table, target, True, test, models, options)


def catalogue_for(task: TableTask) -> dict[str, Model]:
    return CLASSIFIERS if task.classes else REGRESSORS


def default_models(task: TableTask) -> list[str]:
    """Multinomial NB takes part only where every number is a count."""
    if not task.classes:
        return [key for key in REGRESSORS if key != BASELINE]
    counts = len(task.numbers) > 1 and all(are_counts(column) for column in task.data.T)
    return [key for key in _USUAL if counts or key != "multinomial_nb"]


def _compare(
    table: Tabular,
    target: str,
    continuous: bool,
    test: Tabular | None,
    models: Iterable[str] | None,
    options: dict[str, Any],
) -> Comparison:
    choices, plan, settings = sort_options(options, Choices, Plan, ModelSettings)
    task = prepare(survey(table, target, continuous), choices, plan, test)
    keys = default_models(task) if models is None else models
    return compare(task, catalogue_for(task), keys, settings)
