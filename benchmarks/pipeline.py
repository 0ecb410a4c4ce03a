"""Whole jobs, through Python and the command line."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import regimes
from inputs import as_csv, as_prices, best_of_ten, feature_matrix, histories, one_start, simulate
from measure import REGIMES, Timing, header, main, row, timed, timed_process
from regimes.market.validation.stability import stability

ONE_FIT = """
import sys, numpy as np, pandas as pd
from hmmlearn.hmm import GaussianHMM
logs = np.log(pd.read_csv(sys.argv[1]).iloc[:, 1:])
X = pd.concat([logs.diff(5), logs.diff(20)], axis=1).dropna().to_numpy()
GaussianHMM(3, "full", n_iter=1000, tol=0.01, random_state=0).fit(X).predict(X)
"""


def refits() -> None:
    header("Python, 5,000 rows of the S&P 500", "hmmlearn, one best of 10")
    prices = as_prices(histories()["sp500"].frame[-5020:])
    peer = timed(partial(best_of_ten, feature_matrix(prices)))
    detection = regimes.detect(prices)
    for model in ("gaussian", "student-t", "jump"):
        row(f"`detect`, {model}", timed(partial(regimes.detect, prices, model=model), 5), peer)
        row(
            f"`check`, {model}: 100 fits",
            timed(partial(regimes.check, prices, model=model), 2),
            peer,
        )
    row("`compare_models`: 60 fits", timed(partial(regimes.compare_models, prices), 2), peer)
    row("Stability: 102 fits", timed(partial(stability, detection), 2), peer)


def walk_forward() -> None:
    header("Monthly refits over 30 years", "hmmlearn, one start each")
    prices = as_prices(histories()["sp500"].frame[-33 * 252 :])
    ours = timed(partial(regimes.backtest, prices), 3)
    walked = ours.result.walked
    X = np.nan_to_num(walked.study.features.columns.T)
    peer = timed(lambda: [one_start(X[: walked.first + edge]) for edge in walked.edges[:-1]])
    row("`backtest`", ours, peer, f"{len(walked.refits)} refits")


def commands() -> None:
    header("Command line, whole process", "Script with one hmmlearn start")
    with tempfile.TemporaryDirectory() as folder:
        for label, frame, runs in (
            ("the sample", regimes.sample_prices().frame, 5),
            ("200,000 minutes", simulate(200_000, (0.0003, 0.001), freq="min"), 1),
        ):
            (path := Path(folder, "prices.csv")).write_bytes(as_csv(frame))
            peer = timed_process([sys.executable, "-c", ONE_FIT, path], runs)
            for command in ("inspect", "fit", "backtest", "check"):
                row(f"`{command}`, {label}", timed_process([*REGIMES, command, path], runs), peer)


def scan() -> None:
    from distributed import LocalCluster

    header("`regimes scan`, files of ten years", "hmmlearn, one start each")
    frames = [prices.frame.dropna() for prices in histories().values()]
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.csv") for number in range(5000)]
        for number, path in enumerate(paths):
            frame = frames[number % len(frames)]
            path.write_bytes(as_csv(frame[random.integers(len(frame) - 2520) :][:2520]))
        matrices = [feature_matrix(regimes.read_prices(path)) for path in paths[:500]]
        peer = timed(lambda: [one_start(X) for X in matrices])
        with LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster:
            for count, where, options in (
                (500, "", []),
                (5000, "", []),
                (500, ", two Dask workers", ["--scheduler", cluster.scheduler_address]),
            ):
                ours = timed_process([*REGIMES, "scan", *paths[:count], "--json", *options])
                note = f"{1000 * ours.seconds / count:.1f} ms a symbol" + "; peer scaled" * (
                    count > 500
                )
                row(f"{count:,} files{where}", ours, Timing(peer.seconds * count / 500, 0), note)


if __name__ == "__main__":
    main(refits, walk_forward, commands, scan)
