"""One function a command. Each imports what it needs, so that it starts quickly."""

import os
import shlex
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import regimes
from regimes.api.records import of_prices
from regimes.api.results import Presented, paragraphs
from regimes.cli.options import READING, given
from regimes.cli.other_series import files_named, market_name, other_series, portfolio_market
from regimes.cli.output import (
    check_targets,
    progress_line,
    show,
    show_json,
    tell_notices,
    write_whole,
)
from regimes.data.history.prices import Prices
from regimes.data.output.export import to_csv_bytes
from regimes.data.reader.reading import read_prices
from regimes.data.samples import sample_prices
from regimes.data.yahoo import fetch_prices
from regimes.errors import InputError
from regimes.market.settings import Settings
from regimes.words.command import flag
from regimes.words.data import introduction

if TYPE_CHECKING:
    from regimes.market.fit.labelling import Labelling

_SOURCE = ("source", "ticker", "sample", "symbol", *READING, "extra", "regimes_from")


def inspect(options: Namespace) -> None:
    """What was read."""
    prices = _prices(options).answered(options.splits).between(options.start, options.end)
    tell_notices(prices.notices)
    if options.json:
        show_json(of_prices(prices, prices.notices))
    else:
        show(paragraphs(introduction(prices), prices.frame.tail().reset_index()))


def fit(options: Namespace) -> None:
    """Regimes in hindsight, or the calls of a saved model."""
    from regimes.market.saved.applying import PRICES_ALONE, saved_model
    from regimes.market.saved.file import model_file

    if options.as_known_then and (options.save or options.load):
        raise InputError("--as-known-then refits, so it cannot be used with --save or --load.")
    if options.as_known_then and not options.report:
        raise InputError("--as-known-then changes only the brief. Add --report FILE.html.")
    prices, settings = _prices(options), _fields(options, Settings)
    saved = regimes.read_model(options.load) if options.load else None
    if saved:
        saved.refuse_other(settings)  # those that name a default, too
    if (options.save or saved) and (options.extra or options.regimes_from is not None):
        raise InputError(PRICES_ALONE)
    detection = regimes.detect(prices, load=saved, **settings, **other_series(options))
    if options.save:  # so that all it shows is what --load will show again
        saved = saved_model(detection)
        if not options.load:  # the model holds the answers about splits
            detection = regimes.detect(prices, load=saved, **settings | {"splits": None})
        write_whole(options.save, model_file(saved))
    if options.out:
        write_whole(options.out, to_csv_bytes(detection.table))
    if options.report:
        write_whole(options.report, _brief(detection, options))
    tell_notices(detection.notices)
    _present(detection, options)


def _brief(shown: "Labelling", options: Namespace) -> bytes:
    from regimes.market.fit.borrowing import Borrowed
    from regimes.market.fit.walk_forward import Schedule, walk
    from regimes.market.validation.reality import check_borrowed, reality_check
    from regimes.report.briefs import symbol_brief

    if isinstance(shown, Borrowed):
        return symbol_brief(shown, check_borrowed(shown), given(options, *_SOURCE))
    prices, model = shown.study.prices, options.load or options.save
    settings = shown.study.settings if model else Settings(**_fields(options, Settings))
    with progress_line("Refitting on shuffled histories") as progress:
        checked = reality_check(prices, settings, progress=progress)
    if options.as_known_then:
        shown = walk(prices, settings, Schedule())
    return symbol_brief(shown, checked, given(options, *_SOURCE) | {"load": model})


def backtest(options: Namespace) -> None:
    """Regimes as known at the time, and what acting on them gave."""
    from regimes.market.fit.walk_forward import Schedule
    from regimes.market.trading.strategies import Trading

    prices = _prices(options)
    chosen = _fields(options, Settings, Schedule, Trading) | other_series(options)
    with progress_line("Refitting on past rows only") as progress:
        result = regimes.backtest(prices, progress=progress, **chosen)
    result.require_answers()  # before anything is written
    if options.out:
        write_whole(options.out, to_csv_bytes(result.table))
    tell_notices(result.walked.notices)
    _present(result, options)


def check(options: Namespace) -> None:
    """The reality check."""
    prices = _prices(options)
    chosen = _fields(options, Settings) | given(options, "shuffles") | other_series(options)
    with progress_line("Refitting on shuffled histories") as progress:
        result = regimes.check(prices, progress=progress, **chosen)
    tell_notices(result.study.notices)
    _present(result, options)


def model(options: Namespace) -> None:
    """The ranking of models, and the workings of the chosen one."""
    from regimes.api.comparing import ComparisonResult, workings_record, workings_summary
    from regimes.market.validation.selection import rank_models

    prices, chosen = _prices(options), _fields(options, Settings) | other_series(options)
    found = regimes.detect(prices, **chosen)
    with progress_line("Comparing models on held-out data") as progress:
        ranking = ComparisonResult.of(
            rank_models(found.study.prices, found.study.settings, progress=progress)
        )
    tell_notices(found.notices)
    if options.json:
        show_json(ranking.to_dict() | workings_record(found))
    else:
        show(
            paragraphs(introduction(found.study.prices), ranking.summary(), workings_summary(found))
        )


def scan(options: Namespace) -> int:
    """One row per symbol."""
    from regimes.cli.scanning import run_scan

    return run_scan(options)


def portfolio(options: Namespace) -> None:
    """Several holdings as one."""
    from regimes.cli.answers import own_answers
    from regimes.data.listings import files_in
    from regimes.market.fit.walk_forward import Schedule
    from regimes.market.trading.strategies import Trading

    if options.regime_weights and options.weights is not None:
        raise InputError("Give --weights or --regime-weights, not both.")
    market = portfolio_market(options)
    named = [*given(options, "holdings").values(), market_name(options.regimes_from or "")]
    inputs = [Path(name).resolve() for name in named if os.path.isfile(name)]  # noqa: PTH113
    check_targets(_targets(options), [*map(Path, options.source), *inputs])
    files = files_in(options.source, outputs=_targets(options))
    source = given(options, "holdings", "fetch", "currency", "regimes_from")
    chosen = _fields(options, Settings, Schedule, Trading) | source | market
    chosen |= given(options, "rebalance_months", "regime_weights")
    shared = given(options, "symbol", *READING)
    readings, splits = own_answers(options.answers or [], files)
    with progress_line("Refitting on past rows only") as progress, _naming_flags():
        result = regimes.portfolio(
            files or None,
            tickers=options.ticker,
            reading=[shared | own for own in readings] if files else shared,
            splits_by_name=splits,
            progress=progress,
            **chosen,
        )
    if options.out:
        write_whole(options.out, to_csv_bytes(result.table))
    if options.report:
        from regimes.report.portfolio import portfolio_brief

        source["for"] = [(name, *answer.split("=", 1)) for name, answer in options.answers or []]
        write_whole(options.report, portfolio_brief(result, given(options, *_SOURCE) | source))
    tell_notices(result.notices)
    _present(result, options)


@contextmanager
def _naming_flags() -> Iterator[None]:
    """A holding's trouble, with its remedy as the command line spells it."""
    from regimes.market.portfolio.book import HoldingQuestion, Unpriced

    try:
        yield
    except Unpriced as error:
        raise InputError(error.remedy("--fetch")) from error
    except HoldingQuestion as asked:
        answer = f"--for {shlex.quote(asked.file)} {flag(asked.option).removeprefix('--')}=VALUE"
        raise InputError(asked.remedy(f"VALUE in {answer}")) from asked


def _fields(options: Namespace, *kinds: Any) -> dict[str, Any]:
    return given(options, *(field.name for kind in kinds for field in fields(kind)))


def _targets(options: Namespace) -> list[Path]:
    return list(given(options, "out", "report", "save").values())


def _present(result: Presented, options: Namespace) -> None:
    if options.json:
        show_json(result.to_dict())
    else:
        show(result.summary())


def _prices(options: Namespace) -> Prices:
    if len(given(options, "source", "ticker", "sample")) > 1:
        raise InputError("Give only one of a file, --ticker and --sample.")
    reading = given(options, "symbol", *READING)
    check_targets(_targets(options), files_named(options))
    if options.source is not None:
        return read_prices(options.source, **reading)
    if reading:
        raise InputError(
            f"{flag(next(iter(reading)))} applies to files. Give a file, or leave it out."
        )
    if options.ticker is not None:
        return fetch_prices(options.ticker)
    return sample_prices(options.sample or "sp500")
