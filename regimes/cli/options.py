"""The command line's options. Each has the name of the Python keyword that it sets."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from regimes import __version__
from regimes.cli.portfolio import portfolio_options
from regimes.errors import InputError
from regimes.market.settings import FEATURE_CHOICES, MODELS, Settings

READING = (
    "returns",
    "price_column",
    "volume_column",
    "date_column",
    "date_order",
    "decimal",
    "sheet",
    "encoding",
    "header_row",
    "footer_rows",
)
_COMMANDS = {
    "inspect": "what was read, and what looks wrong in it",
    "fit": "regimes in hindsight, and the latest reading",
    "backtest": "regimes as known at the time, and what acting on them gave",
    "check": "are these regimes more than a shuffled history shows?",
    "model": "which model suits these prices, and how stable the chosen one is",
    "scan": "one row per symbol, from files, folders or tickers",
    "portfolio": "what several holdings do in each regime, and what they could lose",
}
_OF_SEVERAL = ("scan", "portfolio")
Add = Callable[..., object]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See: {self.prog} --help")


def _attach_negative_lists(arguments: list[str]) -> list[str]:
    """argparse would take the "-1,0,1" after `--weights` for an option."""
    return "\0".join(arguments).replace("--weights\0-", "--weights=-").split("\0")


def parse(arguments: list[str]) -> argparse.Namespace:
    """Options that were not given are None, so that the library's own defaults apply."""
    parser = _Parser(
        "regimes",
        "regimes [STREAMLIT OPTIONS]\n       regimes COMMAND [SOURCE] [OPTIONS]",
        "Market regimes, and how far to trust them. With no command, opens the dashboard.",
    )
    parser.add_argument("--version", action="version", version=f"regimes {__version__}")
    parser.set_defaults(out=None, report=None, extra=[], regimes_from=None)
    commands = parser.add_subparsers(
        dest="command", required=True, prog="regimes", metavar="COMMAND"
    )
    for name, purpose in _COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        group = command.add_argument_group
        _source(group("prices").add_argument, several=name in _OF_SEVERAL)
        _reading(group("reading a file").add_argument)
        _model(group("model").add_argument, hidden=name == "inspect")
        if name in ("fit", "backtest", "check", "model"):
            _other_series(group("other series").add_argument, borrows=name != "model")
        _OWN_OPTIONS.get(name, lambda _: None)(group(name).add_argument)
        _output(group("output").add_argument, name)

    # argparse takes one run of positional arguments; files may also follow the options.
    options, rest = parser.parse_known_args(_attach_negative_lists(arguments))
    if options.command in _OF_SEVERAL and not any(word.startswith("-") for word in rest):
        options.source += rest
    elif rest:
        commands.choices[options.command].error(f"unrecognized arguments: {' '.join(rest)}")
    return options


def parse_answer(answer: str) -> tuple[str, Any]:
    """The keyword and the value in the OPTION=VALUE of `--for`."""
    name, _, value = answer.partition("=")
    keyword = name.replace("-", "_")
    if keyword not in (allowed := ("symbol", *READING, "splits")) or not value:
        listed = ", ".join(allowed).replace("_", "-")
        raise InputError(f"--for takes a name, then OPTION=VALUE with one of: {listed}.")
    parser = _Parser("regimes scan")
    _reading(parser.add_argument)
    parser.add_argument("--splits")
    return keyword, getattr(parser.parse_args([f"--{name.replace('_', '-')}={value}"]), keyword)


def given(options: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of the named options that the user set."""
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


def _numbers(kind: Callable[[str], float], text: str) -> tuple[float, ...]:
    try:
        return tuple(map(kind, text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not numbers separated by commas") from None


def _source(add: Add, several: bool) -> None:
    if several:
        add(
            "source",
            nargs="*",
            metavar="SOURCE",
            help="files or folders; default: 20 sample stocks",
        )
        add("--ticker", action="extend", nargs="+", metavar="SYMBOL", help="fetch these from Yahoo")
    else:
        add("source", nargs="?", metavar="SOURCE", help="a price file; default: the S&P 500 sample")
        add("--ticker", metavar="SYMBOL", help="fetch from Yahoo instead")
        add("--sample", metavar="NAME", help="sp500, nasdaq, or a sample stock such as AAPL")
    add("--start", metavar="DATE", help="the first date, as YYYY-MM-DD")
    add("--end", metavar="DATE", help="the last date, inclusive")
    add(
        "--splits",
        metavar="ANSWERS",
        help="adjust or keep all open jumps, or say by date: 2015-07-15=7:1,2020-03-12=keep",
    )


def _reading(add: Add) -> None:
    add("--symbol", help="which of several symbols in the file")
    add("--price-column", metavar="NAME", help="a name, or a position from 0")
    add("--returns", metavar="UNIT", help="the column holds returns: percent, fraction, log, gross")
    add("--volume-column", metavar="NAME", help="a name, a position from 0, or none")
    add("--date-column", metavar="NAME", help="a name, or a position from 0")
    add("--date-order", choices=("dmy", "mdy", "ymd"), help="the order of day, month and year")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--sheet", metavar="NAME", help="which sheet of a workbook")
    add("--encoding", metavar="NAME", help="such as cp1250")
    add("--header-row", type=int, metavar="N", help="counted from 1, or 0 if there is no header")
    add("--footer-rows", type=int, metavar="N", help="how many rows to leave out at the end")


def _model(add: Add, hidden: bool) -> None:
    """`inspect` accepts and ignores these, so that one set of options serves every command."""

    def option(name: str, hint: str, **more: Any) -> None:
        add(name, help=argparse.SUPPRESS if hidden else hint, **more)

    option("--states", f"2 to 6 (default {Settings.states})", type=int, metavar="N")
    option("--features", f"default {Settings.features}", choices=FEATURE_CHOICES)
    option("--model", f"default {Settings.model}", choices=MODELS)
    option("--windows", "in bars (default 5,20)", type=partial(_numbers, int), metavar="SHORT,LONG")
    option(
        "--no-tame-volume",
        "leave outliers in volume growth",
        dest="tame_volume",
        action="store_const",
        const=False,
    )
    option("--plain", "the textbook's fit, by likelihood alone", action="store_const", const=True)
    option("--jump-penalty", f"default {Settings.jump_penalty:g}", type=float, metavar="COST")
    option("--seed", f"default {Settings.seed}", type=int, metavar="N")


def _fit(add: Add) -> None:
    add("--save", type=Path, metavar="FILE.json", help="keep the model, and show its calls")
    add("--load", metavar="FILE.json", help="apply a saved model, without refitting")
    add("--as-known-then", action="store_true", help="the brief's reading is the backtest's")


def _other_series(add: Add, borrows: bool) -> None:
    add(
        "--extra",
        action="append",
        default=[],
        metavar="SERIES",
        help="an outside series for the model to see: a file, a column of the price file, or "
        "ticker=SYMBOL; then any of ,column=NAME ,use=level|log|change ,lag=DAYS. May be repeated",
    )
    if borrows:
        add(
            "--regimes-from",
            metavar="MARKET",
            help="use this market's calls: a file, a symbol of the price file, ticker=SYMBOL or "
            "sample=NAME; then any of ,symbol=NAME ,returns=UNIT ,lag=BARS",
        )


def _backtest(add: Add) -> None:
    add("--score-from", metavar="DATE", help="the first date scored; earlier rows still train")
    add(
        "--weights",
        type=partial(_numbers, float),
        metavar="W,...",
        help="one per regime, calmest first (default: a blend by probability)",
    )
    add("--cost-bp", type=float, metavar="BP", help="cost a side, in basis points (default 10)")
    add("--delay", type=int, metavar="BARS", help="from signal to trade (default 1)")
    add("--cash-yield", type=float, metavar="RATE", help="a year, such as 0.03 (default 0)")
    add("--confirm", type=float, metavar="P", help="act on a regime only at this probability")
    add("--train-years", type=float, metavar="YEARS", help="the first training window (default 3)")
    add("--refit-months", type=float, metavar="MONTHS", help="between refits (default 1)")
    add("--rolling", action="store_const", const=True, help="keep the training window's length")


def _check(add: Add) -> None:
    add("--shuffles", type=int, metavar="N", help="default 99")


def _scan(add: Add) -> None:
    add("--lookback", type=int, metavar="BARS", help="for what counts as changed (default 5)")
    add("--since", metavar="FILE.json", help="compare with an earlier --snapshot or --json output")
    add("--snapshot", type=Path, metavar="FILE.json", help="write this scan, for a later --since")
    add("--exit-on-change", action="store_true", help="exit with 3 if any symbol changed")
    _own_answers(add)
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def _own_answers(add: Add) -> None:
    add(
        "--for",
        nargs=2,
        action="append",
        dest="answers",
        metavar=("NAME", "OPTION=VALUE"),
        help="a reading option for one file, or splits for one file or symbol",
    )


def _portfolio(add: Add) -> None:
    portfolio_options(add)
    _own_answers(add)
    _backtest(add)


_OWN_OPTIONS = {
    "fit": _fit,
    "backtest": _backtest,
    "check": _check,
    "scan": _scan,
    "portfolio": _portfolio,
}


def _output(add: Add, command: str) -> None:
    add("--json", action="store_true", help="one JSON object on stdout")
    if command in ("fit", "backtest", *_OF_SEVERAL):
        add("--out", type=Path, metavar="FILE.csv", help="write the table")
    if command in ("fit", *_OF_SEVERAL):
        add("--report", type=Path, metavar="FILE.html", help="write the brief")
