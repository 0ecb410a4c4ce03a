"""What the public functions share: the meaning of their keywords, and the prices that they take."""

import difflib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import wraps
from textwrap import fill
from typing import Any, ParamSpec, TypeAlias, TypeVar

from regimes.data.files.documents import Tabular
from regimes.data.history.prices import Prices
from regimes.data.reader.reading import read_prices
from regimes.errors import ChoiceNeeded, InputError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
PriceSource: TypeAlias = Prices | Tabular

_MEANINGS = {
    "prices": "A `Prices`, or a path, file, DataFrame or Series that leaves no question open.",
    "sources": "Files, folders, DataFrames, Series or `Prices`: one, a list, or a dict by symbol.",
    "tickers": "Yahoo symbols. With no sources and no tickers, the sample stocks are used.",
    "states": "How many regimes, from 2 to 6.",
    "features": 'What the model sees: "classic", "price", "risk", "daily", or "none" but extra.',
    "extra": "Outside series: a Series or DataFrame by date, used as given, or any of `Extra`.",
    "regimes_from": "Other prices, or a portfolio's holding, whose calls as known then are used.",
    "regimes_lag": "How many of their bars a call waits. By default, one if they close later.",
    "model": '"gaussian", "student-t" or "jump".',
    "windows": "The two windows of the returns and volume growth, in bars.",
    "tame_volume": "Limit outliers in volume growth, so that holidays cannot pose as a regime.",
    "jump_penalty": "The jump model's cost of a switch.",
    "splits": '"adjust" or "keep" for every open jump, or by date, as in {"2015-07-15": "7:1"}.',
    "start": "The first date used, as YYYY-MM-DD.",
    "end": "The last date used, inclusive.",
    "seed": "For starts, shuffles and resamples.",
    "plain": "The textbook's fit: every row counts in full, and likelihood alone decides.",
    "load": "A saved model, or its file, to apply in place of a new fit.",
    "train_years": "The length of the first training window.",
    "refit_months": "The time between refits.",
    "rolling": "Keep the training window's length, instead of using all earlier rows.",
    "weights": "The share held on each call, calmest first. By default, a blend by probability.",
    "cost_bp": "The cost of each amount bought or sold, in basis points.",
    "delay": "The bars from a signal to its trade.",
    "cash_yield": "What cash earns in a year, as a fraction.",
    "confirm": "Act on a new regime only once its probability reaches this.",
    "score_from": "The first date scored. Earlier rows still train.",
    "shuffles": "How many shuffled histories to compare with, from 19 to 9999.",
    "state_counts": "The numbers of regimes to try.",
    "models": "The model families to try.",
    "feature_sets": "The sets of features to try.",
    "reading": "Options of `read_prices`: one dict for all sources, or a list with one for each.",
    "splits_by_digest": "`splits` for single histories, by their `Prices.digest`.",
    "splits_by_name": "`splits` for single histories, by symbol or by the name of their file.",
    "lookback": "A symbol has changed if its regime is no older than this many bars.",
    "since": "An earlier scan, or its file. A symbol has then changed if its regime differs.",
    "scheduler": "The address of a Dask cluster to run on.",
    "holdings": "Weights, percentages or amounts by symbol: a dict, text, a table or a file.",
    "fetch": "Ask Yahoo for every holding or exchange rate that the sources lack.",
    "currency": "The code to convert to, where currencies are known. By default, the commonest.",
    "rebalance_months": "The months between returns to the holdings' weights; 0 for every bar.",
    "regime_weights": 'A mix for some regimes, as in {"Turbulent": {"SPY": 0.2, "IEF": 0.8}}.',
    "progress": "Told the share of the work that is done, from 0 to 1.",
}


class UnknownKeyword(InputError, TypeError):
    """A keyword that the function does not have."""


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Document each parameter, and answer a wrong keyword with the likely one."""
    names = list(inspect.signature(function).parameters)

    @wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        for keyword in keywords.keys() - names:
            likely = difflib.get_close_matches(keyword, names, 2, 0.55)
            remedy = (
                f"Did you mean {' or '.join(likely)}?" if likely else f"Use: {', '.join(names)}."
            )
            if keyword in inspect.signature(read_prices).parameters and "prices" in names:
                remedy = f"Pass regimes.read_prices(source, {keyword}=...) as the prices."
            raise UnknownKeyword(f"{function.__name__} has no option {keyword}. {remedy}")
        return function(*arguments, **keywords)

    indent = {"initial_indent": "    ", "subsequent_indent": "    "}
    entries = [f"{name}\n{fill(_MEANINGS[name], 88, **indent)}" for name in names]  # type: ignore[arg-type]
    checked.__doc__ = "\n".join(
        [inspect.getdoc(function) or "", "\nParameters\n----------", *entries]
    )
    return checked


def from_keywords(kind: type[Result], keywords: Mapping[str, Any]) -> Result:
    """A dataclass, from those of the keywords that are its fields."""
    names = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    return kind(**{name: value for name, value in keywords.items() if name in names})


def as_prices(source: PriceSource) -> Prices:
    """The source, read unless it has been."""
    try:
        return source if isinstance(source, Prices) else read_prices(source)
    except ChoiceNeeded as question:
        question.add_note(f"Pass regimes.read_prices(source, {question.option}=...) instead.")
        raise
