"""`regimes_from`: what the public functions share when the calls are another market's."""

from dataclasses import asdict
from functools import cached_property
from typing import Any, NoReturn

import pandas as pd

from regimes.api.keywords import as_prices, from_keywords
from regimes.api.outside import WithOutside, prices_with
from regimes.api.records import Record, of_prices, of_table
from regimes.api.results import Presented, Text, paragraphs
from regimes.api.risk import WithRisk
from regimes.charts.history import history_chart
from regimes.charts.style import Figure
from regimes.errors import InputError
from regimes.market.fit.borrowing import Borrowed, labelled_rows, walk_borrowed
from regimes.market.fit.description import episodes
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.walk_forward import Schedule
from regimes.market.risk.series import RiskSeries, risk_series
from regimes.market.saved.applying import PRICES_ALONE
from regimes.market.settings import Settings
from regimes.market.validation.by_call import by_call, waits
from regimes.words import borrowed as words
from regimes.words.data import introduction
from regimes.words.regimes import confidence, headline, model_line, reading_title
from regimes.words.risk import DEFINITIONS, basis, risk_rows


class BorrowedResult(Presented, WithRisk, WithOutside, Borrowed):
    """A series in another market's regimes. No label uses hindsight."""

    @property
    def table(self) -> pd.DataFrame:
        """A row per labelled bar: date, price, called_on, state, regime and probabilities."""
        return labelled_rows(self)

    @cached_property
    def regimes(self) -> pd.DataFrame:
        """Return, volatility, losses and beta on the bar after each call, with intervals."""
        return by_call(self)

    @property
    def episodes(self) -> pd.DataFrame:
        """Each unbroken run of one call, the latest first, with this series' change over it."""
        return episodes(self)

    def save(self, path: object) -> NoReturn:
        """Refused: a saved model holds no other market."""
        raise InputError(PRICES_ALONE)

    def summary(self) -> Text:
        return paragraphs(
            f"{introduction(self.study.prices)}\n{model_line(self.market.study.settings)}",
            f"{reading_title(self)}: {headline(self.current)}, {confidence(self)}"
            f"\n{words.explanation(self, self.regimes)}",
            *about_borrowing(self, self.regimes),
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
        return f"{title} in the regimes of {words.market_name(self)}, {headline(now)} on {now.date}"

    def _record(self) -> Record:
        settings = self.market.study.settings
        states = self.regimes.rename(columns={"regime": "name"}).reset_index(names="state")
        return of_prices(self.study.prices, self.notices) | {
            "features": settings.features,
            "model": settings.model,
            "plain": settings.plain,
            "states": of_table(states),
            "current": asdict(self.current),
            **of_borrowing(self, self.regimes),
            **self._of_outside(),
            **self._of_risk(),
            "episodes": of_table(self.episodes),
        }


def borrowed_from(keywords: dict[str, Any]) -> Borrowed | None:
    """From a public function's own keywords. None unless they name another market."""
    if keywords["regimes_from"] is None:
        if keywords["regimes_lag"] is not None:
            raise InputError("regimes_lag applies to regimes_from. Give that, or leave it out.")
        return None
    return walk_borrowed(
        as_prices(keywords["prices"]),
        prices_with(keywords["regimes_from"], keywords["extra"]),
        from_keywords(Settings, keywords),
        from_keywords(Schedule, keywords),
        keywords["regimes_lag"],
        keywords.get("progress"),
    )


def about_borrowing(borrowed: Borrowed, table: pd.DataFrame) -> list[str | pd.DataFrame]:
    """For a summary. `table` is from `by_call`."""
    rows = words.by_call_rows(borrowed, table)
    return [words.whose_calls(borrowed), rows, words.by_call_caption(borrowed)]


def of_borrowing(borrowed: Borrowed, table: pd.DataFrame) -> Record:
    """For `--json`. `table` is from `by_call`."""
    market = borrowed.market.study.prices
    source = {"name": market.origin.title, "digest": market.digest, "waits": waits(borrowed)}
    return {"regimes_from": source, "by_regime": of_table(table)}
