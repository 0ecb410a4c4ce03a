"""`detect`: regimes in hindsight."""

import os
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, overload

import pandas as pd

from regimes.api.borrowing import BorrowedResult, borrowed_from
from regimes.api.keywords import PriceSource, as_prices, from_keywords, public
from regimes.api.outside import ExtraSource, WithOutside, prices_with
from regimes.api.records import Record, of_prices, of_table
from regimes.api.results import Presented, Text, paragraphs
from regimes.api.risk import WithRisk
from regimes.charts.history import history_chart
from regimes.charts.style import Figure
from regimes.data.files.sources import Source
from regimes.data.history.answers import Splits
from regimes.data.output.replacing import replace_file
from regimes.errors import InputError
from regimes.market.fit.description import drivers, episodes, regime_table
from regimes.market.fit.detection import Detection, fit_in_hindsight
from regimes.market.fit.labelling import Labelling
from regimes.market.risk.outlook import Outlook, outlook
from regimes.market.risk.series import RiskSeries, risk_series
from regimes.market.saved.applying import PRICES_ALONE, Applied, apply_model, saved_model
from regimes.market.saved.file import model_file, read_model
from regimes.market.saved.model import SavedModel
from regimes.market.settings import Settings
from regimes.market.validation.diagnostics import Residuals, Shapes, residuals, shapes
from regimes.market.validation.stability import Stability, stability
from regimes.market.validation.track_record import HeldUp, held_up
from regimes.options import Day
from regimes.words import regimes as words
from regimes.words.data import introduction
from regimes.words.risk import DEFINITIONS, basis, risk_rows
from regimes.words.saved import saved_line


class FitResult(Presented, WithRisk, WithOutside, Detection):
    """`table` has a row per bar, and `current` is the latest reading."""

    @property
    def regimes(self) -> pd.DataFrame:
        """What each regime was like while it lasted."""
        return regime_table(self)

    @property
    def episodes(self) -> pd.DataFrame:
        """Each stay in a regime, the latest first."""
        return episodes(self)

    @cached_property
    def outlook(self) -> Outlook:
        """What to expect after the last bar."""
        return outlook(self)

    @property
    def held_up(self) -> HeldUp | None:
        """How this model's calls as firm as the latest fared. A backtest has the true record."""
        return held_up(self, self, float(self.today.max()))

    @property
    def shapes(self) -> Shapes:
        """The features' means and covariances in each regime."""
        return shapes(self)

    @property
    def residuals(self) -> Residuals:
        """How surprising each return was, given the bars before it."""
        return residuals(self)

    @cached_property
    def stability(self) -> Stability:
        """How far the regimes move on resampled histories. It refits 100 times."""
        return stability(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Keep the model, for `detect(..., load=path)`."""
        replace_file(Path(path), model_file(saved_model(self)))

    def summary(self) -> Text:
        return paragraphs(
            f"{introduction(self.study.prices)}\n{words.model_line(self.study.settings)}",
            f"{words.reading_title(self)}: {words.headline(self.current)}, "
            f"{words.confidence(self)}"
            f"\n{words.explanation(self)}",
            words.held_up_sentence(self.held_up, self),
            words.regime_rows(self),
            "The table uses hindsight. For what was known at the time, run a backtest.",
            *self._about_outside(),
            risk_rows(self._ahead),
            f"{DEFINITIONS} {basis(self._ahead)}",
        )

    def _risk_series(self) -> RiskSeries:
        return risk_series(self.study)

    def _labelling(self) -> Labelling:
        return self

    def _chart(self) -> Figure:
        return history_chart(self)

    def _gist(self) -> str:
        now, title = self.current, self.study.prices.origin.title
        return f"{title}, {words.headline(now)} on {now.date}, {words.confidence(self)}"

    def _record(self) -> Record:
        study, stop = self.study, self.states.fit.stop
        states = self.regimes.rename(columns={"regime": "name"}).reset_index(names="state")
        return of_prices(study.prices, self.notices) | {
            "features": study.settings.features,
            "model": study.settings.model,
            "plain": study.settings.plain,
            "log_likelihood": self.log_likelihood,
            "converged": stop is stop.CONVERGED,
            "stop_reason": str(stop),
            "states": of_table(states),
            "transition_matrix": self.states.model.transitions.tolist(),
            "current": asdict(self.current),
            "held_up": self.held_up and asdict(self.held_up),
            "drivers": [
                {"feature": one.feature.name, "value": one.value, "support": one.support}
                for one in drivers(self)
            ],
            **self._of_risk(),
            **self._of_outside(),
            "outlook": asdict(self.outlook),
            "episodes": of_table(self.episodes),
        }


class AppliedResult(FitResult, Applied):
    """From a saved model. `table` holds its calls, and says which bars it was `trained` on."""

    def summary(self) -> Text:
        return paragraphs(saved_line(self), super().summary())

    def _record(self) -> Record:
        training = asdict(self.saved.training)
        del training["sample_returns"]
        use = {
            "trained_bars": int(self.trained.sum()),
            "later_bars": self.later_bars,
            "still_fits": self.drift is None,
        }
        return super()._record() | {"saved_model": training | use}


@overload
def detect(
    prices: PriceSource,
    states: int = ...,
    features: str = ...,
    model: str = ...,
    *,
    windows: tuple[int, int] = ...,
    tame_volume: bool = ...,
    jump_penalty: float = ...,
    splits: Splits = ...,
    start: Day = ...,
    end: Day = ...,
    seed: int = ...,
    plain: bool = ...,
    load: Source | SavedModel | None = ...,
    extra: ExtraSource = ...,
) -> FitResult: ...
@overload
def detect(prices: PriceSource, *, regimes_from: PriceSource, **options: Any) -> BorrowedResult: ...
@public  # type: ignore[misc]  # the second form's options are those of the first
def detect(
    prices: PriceSource,
    states: int = Settings.states,
    features: str = Settings.features,
    model: str = Settings.model,
    *,
    windows: tuple[int, int] = Settings.windows,
    tame_volume: bool = Settings.tame_volume,
    jump_penalty: float = Settings.jump_penalty,
    splits: Splits = None,
    start: Day = None,
    end: Day = None,
    seed: int = Settings.seed,
    plain: bool = Settings.plain,
    load: Source | SavedModel | None = None,
    extra: ExtraSource = None,
    regimes_from: PriceSource | None = None,
    regimes_lag: int | None = None,
) -> FitResult | BorrowedResult:
    """Fit regimes to a whole history. The labels use hindsight; the latest reading does not.

    With `regimes_from`, the labels are that market's calls as known then.
    """
    keywords = locals()
    settings = from_keywords(Settings, keywords)
    if load is None:
        if borrowed := borrowed_from(keywords):
            return BorrowedResult.of(borrowed)
        return FitResult.of(fit_in_hindsight(prices_with(prices, extra), settings))
    if extra is not None or regimes_from is not None:
        raise InputError(PRICES_ALONE)
    saved = load if isinstance(load, SavedModel) else read_model(load)
    saved.refuse_other(settings.changes)
    return AppliedResult.of(apply_model(saved, as_prices(prices), settings))
