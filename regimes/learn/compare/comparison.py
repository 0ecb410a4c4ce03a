"""Models compared on one task, and put to work on new rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regimes.data.files.documents import Tabular
from regimes.errors import InputError, Notice
from regimes.learn.compare.cores import while_fitting
from regimes.learn.compare.fitting import Answers, Fitted, fit
from regimes.learn.compare.metrics import CLASS_METRICS, NUMBER_METRICS, measure
from regimes.learn.compare.models import BASELINE, SAME_AS_TODAY, Lesson, Model, settings_used
from regimes.learn.compare.settings import ModelSettings
from regimes.learn.compare.significance import Verdict, judge
from regimes.learn.compare.trials import Trial, Witness, same_as_today, try_models
from regimes.learn.prepare.cells import as_frame, left_out_of, with_names
from regimes.learn.prepare.task import Encoder, Task
from regimes.learn.wording import listed
from regimes.threads import Progress

_LOPSIDED = 0.75  # the share of the commonest class from which accuracy says little
_SHIFTING = 0.25  # or the range of that share over folds, as when classes come in long spells
_EXACT_R2 = 1 - 1e-9


class Predictions(NamedTuple):
    """`table` ends with the answer, any probabilities, and the warning. `notices` count those."""

    table: pd.DataFrame
    notices: tuple[Notice, ...]


@dataclass(frozen=True, eq=False)
class Comparison:
    """Scores come from rows that a model had not seen. `fitted` and `predict` use all rows."""

    task: Task
    models: dict[str, Model]
    settings: ModelSettings
    trials: dict[str, Trial]
    _fitted: dict[str, Fitted] = field(default_factory=dict, repr=False)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per model: each metric's mean over folds and its spread ("_sd"), time and note."""
        metrics = CLASS_METRICS if self.task.classes else NUMBER_METRICS
        rows = {}
        for key, trial in self.trials.items():
            folds = {name: pd.Series(trial.folds.get(name), dtype=float) for name in metrics}
            rows[key] = {
                "model": trial.name,
                **{name: values.mean() for name, values in folds.items()},
                **{f"{name}_sd": values.std() for name, values in folds.items()},
                **self._without_twins(trial, metrics[0]),
                "seconds": trial.seconds,
                "note": trial.note,
            }
        return pd.DataFrame.from_dict(rows, orient="index")

    @property
    def metric(self) -> str:
        """What the models are ranked by."""
        if not self.task.classes:
            return "rmse"
        lopsided = np.bincount(self.task.y).max() >= _LOPSIDED * len(self.task.y)
        shifting = np.ptp(self.trials[BASELINE].folds["accuracy"]) > _SHIFTING
        return "balanced_accuracy" if lopsided or shifting else "accuracy"

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self.task, self.trials, self.metric)

    @property
    def notices(self) -> tuple[Notice, ...]:
        if "linear" not in self.trials or not self.scores.at["linear", "r2"] >= _EXACT_R2:
            return self.task.notices
        message = (
            f"{self.task.target} is an exact sum of multiples of the columns, so they give it "
            "away. Leave out those that it was computed from."
        )
        return (Notice("leak", message), *self.task.notices)

    @property
    def usable(self) -> list[str]:
        """The models that ran, best first, without the baselines."""
        return [key for key in self.verdict.ranking if key in self.models and key != BASELINE]

    @cached_property
    def encoder(self) -> Encoder:
        """Learned from the whole training table."""
        return self.task.encoder(self.task.training[0])

    def fitted(self, model: str) -> Fitted:
        """The model trained on the whole training table."""
        if model not in self.models:
            raise InputError(f"model must be one of {listed(self.models, 20)}, not {model!r}.")
        if model not in self._fitted:
            data, y = self.task.training
            X = self.encoder.encode(data, self.models[model].view)
            with while_fitting():
                fitted = fit(self.models[model], self.settings, Lesson(X, y, self.task.classes))
            self._fitted[model] = fitted
        return self._fitted[model]

    def answer(self, data: Any, model: str) -> Answers:
        """For rows in the form of the task's `data`."""
        return self.fitted(model).answer(self.encoder.encode(data, self.models[model].view))

    def predict(self, table: Tabular, model: str | None = None) -> pd.DataFrame:
        """The table, with the answers of a model or of the leader, and a warning for each row."""
        return self.predictions(table, model).table

    def predictions(self, table: Tabular, model: str | None = None) -> Predictions:
        """As `predict`, with the warnings counted. A row with nothing known gets no answer."""
        frame = as_frame(table, self.task.decimal)
        named = with_names(frame, self.task.header)
        data, classes = self.task.read(named), self.task.classes
        predicted, scores, probabilistic = self.answer(data, model or self.verdict.leader)
        added = {"predicted": np.array(classes)[predicted] if classes else predicted}
        if probabilistic and scores is not None:
            added |= {f"p({name})": scores[:, k] for k, name in enumerate(classes)}
        answers, marks = pd.DataFrame(added), self.task.marks(named, data)
        answers = answers.mask(np.broadcast_to(marks.unanswerable[:, None], answers.shape))
        scored = beside(beside(frame, answers), marks.remarks.to_frame("warning"))
        return Predictions(scored, marks.notices() + left_out_of(frame))

    def _without_twins(self, trial: Trial, metric: str) -> dict[str, float]:
        unseen = self.task.unseen
        if unseen is None or unseen.all() or not unseen.any() or not trial.answers:
            return {}
        actual = self.task.y[self.task.validation.tested][unseen]
        answers = Answers(trial.answers.predicted[unseen])
        return {f"unseen_{metric}": measure(actual, answers, len(self.task.classes))[metric]}


def beside(frame: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """The frame with more columns, row for row. They give way to the names that it has."""
    while added.columns.isin(frame.columns).any():
        added = added.add_prefix("new ")
    return pd.concat([frame, added.set_axis(frame.index)], axis=1)


def compare(
    task: Task,
    catalogue: Mapping[str, Model],
    keys: Iterable[str],
    settings: ModelSettings,
    progress: Progress | None = None,
    earlier: Comparison | None = None,
    witness: Witness | None = None,
) -> Comparison:
    """The baselines always take part. Trials in `earlier` are kept where nothing has changed."""
    wanted = {BASELINE, *([keys] if isinstance(keys, str) else keys)}
    if unknown := wanted - catalogue.keys():
        raise InputError(f"No model is called {listed(unknown)}. Use {listed(catalogue, 20)}.")
    settings.class_weights(task.classes)  # one clear refusal, not one in every row
    models = {key: model for key, model in catalogue.items() if key in wanted}
    trials = {}
    if earlier and earlier.task is task:
        changed = {
            f.name
            for f in fields(settings)
            if getattr(settings, f.name) != getattr(earlier.settings, f.name)
        }
        trials = {
            key: earlier.trials[key]
            for key in models.keys() & earlier.models.keys()
            if changed.isdisjoint(settings_used(models[key], settings.kernel))
        }
    fresh = {key: model for key, model in models.items() if key not in trials}
    trials |= try_models(task, fresh, settings, progress, witness)
    trials = {key: trials[key] for key in models}
    if task.today is not None:
        trials[SAME_AS_TODAY] = same_as_today(task)
    return Comparison(task, models, settings, trials)
