"""The options of `portfolio` that no other command has."""

import argparse
import re
from collections.abc import Callable

_BEFORE_REGIME = re.compile(r"(?:^|;)\s*(\w+)\s*:")


def portfolio_options(add: Callable[..., object]) -> None:
    """Each has the name of the Python keyword that it sets."""
    add(
        "--holdings",
        metavar="LIST|FILE",
        help="SPY=0.6,IEF=0.4, percentages, amounts, or a broker's export (default: equal weights)",
    )
    add("--fetch", action="store_const", const=True, help="ask Yahoo for whatever has no file")
    add("--currency", metavar="CODE", help="convert to this (default: the holdings' commonest)")
    add("--rebalance-months", type=int, metavar="N", help="0 for every bar (default 1)")
    add(
        "--regimes-from",
        metavar="MARKET",
        help="use the calls of one of the symbols, or of a market named as in backtest",
    )
    add(
        "--regime-weights",
        type=_mixes,
        metavar="MIXES",
        help='as in "Normal: SPY=0.4,IEF=0.6; Turbulent: IEF=1"',
    )


def _mixes(text: str) -> dict[str, str]:
    before, *parts = _BEFORE_REGIME.split(text)
    if before or not parts:
        raise argparse.ArgumentTypeError('start with a regime, as in "Turbulent: SPY=0.2,IEF=0.8"')
    return dict(zip(parts[::2], parts[1::2], strict=True))
