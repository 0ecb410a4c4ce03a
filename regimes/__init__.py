"""Market regimes, and how far to trust them.

Names load on first use, so that each command imports only the libraries that it needs.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"
_HOMES = {
    "InputError": "errors",
    "ChoiceNeeded": "errors",
    "FitWarning": "errors",
    "Notice": "errors",
    "Prices": "data.history",
    "read_table": "data.tables",
    "read_prices": "data.prices",
    "fetch_prices": "data.yahoo",
    "sample_prices": "data.samples",
    "GaussianHMM": "hmm.estimators",
    "StudentHMM": "hmm.estimators",
    "JumpModel": "hmm.estimators",
    "detect": "market.detection",
    "backtest": "market.backtesting",
    "project": "learn.projection",
    "compare_classifiers": "learn.tables",
    "compare_regressors": "learn.tables",
    "compare_text_classifiers": "learn.text.classifiers",
    "Segmenter": "learn.text.segmenter",
    "check": "market.reality",
    "compare_models": "market.selection",
    "scan": "market.watchlist",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'regimes' has no attribute {name!r}")
    return getattr(import_module(f"regimes.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
