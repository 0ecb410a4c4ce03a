"""Whole jobs, through Python and the command line."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import regimes
from inputs import as_csv, as_prices, best_of_ten, feature_matrix, histories, one_start, simulate
from measure import REGIMES, Timing, header, main, row, timed, timed_process
from regimes.market.fit.walk_forward import Schedule, walk
from regimes.market.settings import Settings
from regimes.market.validation.stability import stability


def refits() -> None:
    header("Python, 5,000 rows of the S&P 500", "hmmlearn, one best of 10")
    prices = as_prices(histories()["sp500"].frame[-5020:])
    peer = timed(partial(best_of_ten, feature_matrix(prices)))
    detection = regimes.detect(prices)
    for label, settings in (("", {}), (", `plain`", {"plain": True})):
        row(f"`detect`{label}", timed(partial(regimes.detect, prices, **settings), 9), peer)
        row(f"`check`{label}: 100 fits", timed(partial(regimes.check, prices, **settings), 2), peer)
    row("A walk forward alone", timed(partial(walk, prices, Settings(), Schedule()), 5), peer)
    row("`compare_models`: 60 fits", timed(partial(regimes.compare_models, prices), 2), peer)
    row("Stability: 102 fits", timed(partial(stability, detection), 2), peer)


def walk_forward() -> None:
    header("`backtest`, with its table", "hmmlearn, one start a refit")
    frame, seconds = histories()["sp500"].frame, []
    for rows in (2460, 24_600):
        prices = as_prices(frame[-rows:])
        ours = timed(lambda prices=prices: regimes.backtest(prices).table, 3)
        walked = regimes.backtest(prices).walked
        X, edges = np.nan_to_num(walked.study.features.columns.T), walked.first + walked.edges[:-1]
        some = edges[np.linspace(0, len(edges) - 1, 10).astype(int)]
        peer = timed(lambda X=X, some=some: [one_start(X[:edge]) for edge in some])
        seconds.append(ours.seconds)
        note = f"{len(edges)} refits; {seconds[-1] / seconds[0]:.1f} times the first row's time"
        row(f"{rows:,} rows", ours, Timing(peer.seconds * len(edges) / len(some), 0), note)


def commands() -> None:
    header("Command line, whole process", "`import pandas`")
    floor = timed_process([sys.executable, "-c", "import pandas"], 7)
    with tempfile.TemporaryDirectory() as folder:
        (small := Path(folder, "small.csv")).write_bytes(as_csv(regimes.sample_prices().frame))
        minutes = simulate(200_000, (0.0003, 0.001), freq="min")
        (large := Path(folder, "large.csv")).write_bytes(as_csv(minutes))
        for label, arguments in (
            ("`--help`", ["--help"]),
            *((f"`{name}`, the sample", [name, small]) for name in ("inspect", "fit", "backtest")),
            *((f"`{name}`, 200,000 minutes", [name, large]) for name in ("fit", "backtest")),
        ):
            ours = timed_process([*REGIMES, *arguments], 5)
            row(label, ours, floor, f"{ours.seconds / floor.seconds:.2f} times as long")


def scan() -> None:
    header("`regimes scan`, files of ten years", "hmmlearn, one start each")
    frames = [prices.frame.dropna() for prices in histories().values()]
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.csv") for number in range(2500)]
        for number, path in enumerate(paths):
            frame = frames[number % len(frames)]
            path.write_bytes(as_csv(frame[random.integers(len(frame) - 2520) :][:2520]))
        matrices = [feature_matrix(regimes.read_prices(path)) for path in paths[:50]]
        each = timed(lambda: [one_start(X) for X in matrices]).seconds / len(matrices)
        for count in (250, 2500):
            ours = timed_process([*REGIMES, "scan", *paths[:count], "--json"])
            note = f"{1000 * ours.seconds / count:.1f} ms a symbol"
            row(f"{count:,} files", ours, Timing(each * count, 0), note)


if __name__ == "__main__":
    main(refits, walk_forward, commands, scan)
