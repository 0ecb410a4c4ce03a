"""Market regimes, and how far to trust them.

Names load on first use, so that each command imports only the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regimes.api.backtesting import backtest as backtest
    from regimes.api.checking import check as check
    from regimes.api.comparing import compare_models as compare_models
    from regimes.api.detecting import detect as detect
    from regimes.api.portfolios import portfolio as portfolio
    from regimes.api.scanning import scan as scan
    from regimes.data.files.typed_table import read_table as read_table
    from regimes.data.history.outside import Extra as Extra
    from regimes.data.history.prices import Prices as Prices
    from regimes.data.reader.reading import read_prices as read_prices
    from regimes.data.reader.reading import read_series as read_series
    from regimes.data.samples import sample_prices as sample_prices
    from regimes.data.yahoo import fetch_prices as fetch_prices
    from regimes.errors import ChoiceNeeded as ChoiceNeeded
    from regimes.errors import InputError as InputError
    from regimes.errors import Notice as Notice
    from regimes.hmm.estimators import GaussianHMM as GaussianHMM
    from regimes.hmm.estimators import JumpModel as JumpModel
    from regimes.hmm.estimators import StudentHMM as StudentHMM
    from regimes.learn.compare.entry_points import compare_classifiers as compare_classifiers
    from regimes.learn.compare.entry_points import compare_regressors as compare_regressors
    from regimes.learn.explain.projection import project as project
    from regimes.learn.text.classifiers import compare_text_classifiers as compare_text_classifiers
    from regimes.learn.text.segmenter import Segmenter as Segmenter
    from regimes.market.saved.file import read_model as read_model

__version__ = "0.2.0"
_HOMES = {
    "InputError": "errors",
    "ChoiceNeeded": "errors",
    "FitWarning": "errors",
    "Notice": "errors",
    "Prices": "data.history.prices",
    "read_table": "data.files.typed_table",
    "read_prices": "data.reader.reading",
    "read_series": "data.reader.reading",
    "Extra": "data.history.outside",
    "fetch_prices": "data.yahoo",
    "sample_prices": "data.samples",
    "GaussianHMM": "hmm.estimators",
    "StudentHMM": "hmm.estimators",
    "JumpModel": "hmm.estimators",
    "detect": "api.detecting",
    "backtest": "api.backtesting",
    "project": "learn.explain.projection",
    "compare_classifiers": "learn.compare.entry_points",
    "compare_regressors": "learn.compare.entry_points",
    "compare_text_classifiers": "learn.text.classifiers",
    "Segmenter": "learn.text.segmenter",
    "check": "api.checking",
    "compare_models": "api.comparing",
    "scan": "api.scanning",
    "portfolio": "api.portfolios",
    "read_model": "market.saved.file",
}


def _load(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'regimes' has no attribute {name!r}")
    return getattr(import_module(f"regimes.{_HOMES[name]}"), name)


if not TYPE_CHECKING:  # or a type checker would accept any name at all
    __all__ = list(_HOMES)
    __getattr__ = _load


def __dir__() -> list[str]:
    return list(_HOMES)
