"""`compare_models`, and the rest of what the Model page shows."""

from collections.abc import Iterable
from itertools import compress

from regimes.api.detecting import FitResult
from regimes.api.keywords import PriceSource, from_keywords, public
from regimes.api.outside import ExtraSource, prices_with
from regimes.api.records import Record, of_notices, of_table
from regimes.api.results import Presented, Text, paragraphs
from regimes.charts.model import ranking_chart
from regimes.charts.style import Figure
from regimes.data.history.answers import Splits
from regimes.market.settings import FEATURE_SETS, MODELS, STATE_COUNTS, Settings
from regimes.market.validation.diagnostics import full_search
from regimes.market.validation.selection import Comparison, rank_models
from regimes.market.validation.textbook import side_by_side
from regimes.options import Day
from regimes.threads import Progress
from regimes.words import model as words


class ComparisonResult(Presented, Comparison):
    """`table` has a row per model, the best first."""

    def summary(self) -> Text:
        rows = words.comparison_rows(self, Settings()).drop(columns=["AIC", "BIC"])
        return paragraphs(words.recommendation(self).replace("**", ""), rows)

    def _chart(self) -> Figure:
        return ranking_chart(self, Settings())

    def _gist(self) -> str:
        return f"{len(self.table)} models, scored from {self.held_out[0]:%Y-%m-%d}"

    def _record(self) -> Record:
        return {
            "models": of_table(self.table),
            "recommended": self.recommended,
            "beats_no_regimes": self.beats_no_regimes,
            "held_out_from": self.held_out[0],
        }


@public
def compare_models(
    prices: PriceSource,
    *,
    state_counts: Iterable[int] = STATE_COUNTS,
    models: Iterable[str] = tuple(MODELS),
    feature_sets: Iterable[str] = tuple(FEATURE_SETS),
    windows: tuple[int, int] = Settings.windows,
    tame_volume: bool = Settings.tame_volume,
    jump_penalty: float = Settings.jump_penalty,
    splits: Splits = None,
    start: Day = None,
    end: Day = None,
    seed: int = Settings.seed,
    plain: bool = Settings.plain,
    extra: ExtraSource = None,
    progress: Progress | None = None,
) -> ComparisonResult:
    """Fit each model on the earlier rows, and rank them by how well they predict the later."""
    settings = from_keywords(Settings, locals())
    choices = (state_counts, models, feature_sets)
    return ComparisonResult.of(
        rank_models(prices_with(prices, extra), settings, *choices, progress)
    )


def workings_summary(found: FitResult) -> Text:
    """The search and the stability of one fit."""
    return paragraphs(
        words.search_sentence(found.states.fit, full_search(found)),
        words.agreement_sentence(found.stability),
        words.stability_rows(found.stability, found),
    )


def workings_record(found: FitResult) -> Record:
    """The features, search, residuals and stability of one fit."""
    shapes, residuals, search = found.shapes, found.residuals, full_search(found)
    expected, observed = residuals.quantiles
    return {
        "features": {
            "names": [*compress(found.study.features.names, found.states.used)],
            "means": shapes.means.tolist(),
            "covariances": shapes.covariances.tolist(),
        },
        "search": {
            "steps": found.states.fit.trace.tolist(),
            "starts": search.objectives.tolist(),
            "starts_at_best": search.starts_at_best,
        },
        "residuals": {
            "expected_quantiles": expected.tolist(),
            "observed_quantiles": observed.tolist(),
            "autocorrelations": residuals.autocorrelations(squared=False).tolist(),
            "squared_autocorrelations": residuals.autocorrelations(squared=True).tolist(),
        },
        "stability": {
            "states": of_table(found.stability.table),
            "same_label": 1 - float(found.stability.disagreement.mean()),
            "agreement": found.stability.agreement,
        },
        "textbook": side_by_side(found).table.to_dict("index"),
        "notices": of_notices(found.notices),
    }
