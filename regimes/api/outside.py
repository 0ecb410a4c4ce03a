"""Outside series: as the public functions take them, and as their results report them."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any, TypeAlias

import pandas as pd

from regimes.api.keywords import PriceSource, as_prices
from regimes.api.records import Record
from regimes.data.history.extras import with_extras
from regimes.data.history.outside import Extra
from regimes.data.history.prices import Prices
from regimes.data.reader.reading import read_series, series_columns
from regimes.errors import InputError
from regimes.market.features.outside import Outside
from regimes.market.fit.labelling import Labelling
from regimes.market.validation.outside_record import Help, help_of, typical_values
from regimes.words import outside as words

OneExtra: TypeAlias = Extra | pd.Series | pd.DataFrame | Prices | str | os.PathLike[str]
ExtraSource: TypeAlias = OneExtra | Sequence[OneExtra] | Mapping[str, OneExtra] | None


def prices_with(source: PriceSource, extra: ExtraSource) -> Prices:
    """The prices that a model is fitted to, with its outside series."""
    return with_extras(as_prices(source), _extras(extra))


def _extras(given: Any) -> list[Extra]:
    if isinstance(given, pd.DataFrame) and given.index.dtype.kind == "i":  # a column has the dates
        given = {name: read_series(given, name) for name in series_columns(given)}
    if isinstance(given, pd.DataFrame | Mapping):
        named = ((name, extra) for name, one in given.items() for extra in _extras(one))
        return [replace(extra, series=extra.series.rename(name)) for name, extra in named]
    if isinstance(given, list | tuple):
        return [extra for one in given for extra in _extras(one)]
    return [] if given is None else [_extra(given)]


def _extra(given: Any) -> Extra:
    if isinstance(given, Extra):
        return given
    if isinstance(given, pd.Series):
        spelled = given.index.inferred_type == "string"
        return Extra(read_series(given).rename(given.name) if spelled else given, lag=0)
    if isinstance(given, Prices):
        return Extra.of_prices(given)
    if isinstance(given, str | os.PathLike):
        return Extra(read_series(given))
    raise InputError("extra takes a Series or DataFrame with dates, an Extra, or a list of them.")


class WithOutside(ABC):
    """The part of a result that is about its outside series."""

    @abstractmethod
    def _labelling(self) -> Labelling: ...

    @cached_property
    def _helped(self) -> dict[Outside, Help]:
        return help_of(self._labelling().source.study)

    @property
    def extras(self) -> pd.DataFrame:
        """A row per outside series: its median in each regime, and whether it helped."""
        rows = pd.DataFrame(self._of_outside()["extras"])
        if rows.empty:
            return rows
        typical = typical_values(self._labelling().source)
        return rows.drop(columns="typical").set_index("name").join(typical)

    def _of_outside(self) -> Record:
        typical = typical_values(self._labelling().source)
        return {
            "extras": [
                {
                    "name": feature.name,
                    "use": feature.extra.use,
                    "lag_days": feature.extra.days_late,
                    "typical": typical.loc[feature.name].tolist(),
                    "helped": record.verdict == "helped",
                    **asdict(record),
                }
                for feature, record in self._helped.items()
            ]
        }

    def _about_outside(self) -> list[str | pd.DataFrame]:
        labelling, helped = self._labelling().source, self._helped
        if not helped:
            return []
        sentences = [words.TYPICAL, *words.help_sentences(labelling, helped)]
        return [words.outside_rows(labelling, helped), "\n".join(sentences)]
