"""The estimators, against hmmlearn and jumpmodels."""

import sys
from functools import partial
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM as PeerHMM

import regimes
from inputs import best_of_ten, feature_matrix, histories, shared
from measure import Timing, header, main, row, timed, timed_process

SHAPES = (
    (500, 1, 2), (500, 4, 3), (1000, 12, 2), (2000, 2, 4), (2000, 8, 5), (5000, 1, 3),
    (5000, 3, 6), (5000, 12, 6), (20_000, 6, 2),
)  # fmt: skip
LONG_SHAPES = ((100_000, 4, 3), (1_000_000, 2, 2))  # hmmlearn takes minutes
FIRST_FIT = "import regimes; regimes.detect(regimes.sample_prices())"


def known_model(features: int, states: int) -> regimes.GaussianHMM:
    """Persistent states that overlap, as those of markets do."""
    random, model = np.random.default_rng([features, states]), regimes.GaussianHMM(states)
    roots = np.eye(features) + random.normal(0, 0.4 / features**0.5, (states, features, features))
    model.startprob_ = np.full(states, 1 / states)
    model.transmat_ = 0.97 * np.eye(states) + 0.03 / states
    model.means_ = random.normal(0, 0.8 / features**0.5, (states, features))
    model.covars_ = roots @ roots.swapaxes(1, 2) * np.geomspace(1, 9, states)[:, None, None]
    return model


def timed_peer(X: np.ndarray, states: int) -> Timing:
    """One run of under a second says too little."""
    once = timed(partial(best_of_ten, X, states))
    return once if once.seconds > 1 else timed(partial(best_of_ten, X, states), 3)


def against(peer: Timing, label: str, X: np.ndarray, model: regimes.GaussianHMM) -> float:
    ours = timed(partial(model.fit, X), 15 if len(X) < 100_000 else 2)
    return row(label, ours, peer, f"log-likelihood {ours.result.score(X) - peer.result:+.1f}")


def against_best_of_ten(label: str, X: np.ndarray, states: int) -> float:
    return against(timed_peer(X, states), label, X, regimes.GaussianHMM(states))


def real() -> None:
    header("Gaussian fit, last 5,000 rows", "hmmlearn, best of 10")
    # The rounds of the search were chosen on every other market, from the first.
    unseen = sorted(shared("markets").iterdir())[1::2]
    markets = {path.name.split(".")[0]: regimes.read_prices(path) for path in unseen}
    ratios = [
        against_best_of_ten(name, feature_matrix(prices)[-5000:], 3)
        for name, prices in (histories() | markets).items()
    ]
    print(f"| Geometric mean | | | {geometric_mean(ratios):.0f}× | | |")


def shapes(sizes: tuple[tuple[int, int, int], ...] = SHAPES) -> None:
    header("Gaussian fit, rows × features × states", "hmmlearn, best of 10")
    for rows, features, states in sizes:
        X = known_model(features, states).sample(rows)[0]
        against_best_of_ten(f"{rows:,} × {features} × {states}", X, states)


def long_shapes() -> None:
    shapes(LONG_SHAPES)


def many_states() -> None:
    header("Gaussian fit, last 1,000 rows, 6 states", "hmmlearn, best of 10")
    for name, prices in histories().items():
        X = feature_matrix(prices)[-1000:]
        peer = timed_peer(X, 6)
        against(peer, name, X, regimes.GaussianHMM(6))
        against(peer, f"{name}, `n_init=16`", X, regimes.GaussianHMM(6, n_init=16))


def start_up() -> None:
    header("A process that runs `detect` once", "`import pandas`")
    floor = timed_process([sys.executable, "-c", "import pandas"], 5)
    with TemporaryDirectory() as kernels:
        command = ["env", f"NUMBA_CACHE_DIR={kernels}", sys.executable, "-c", FIRST_FIT]
        for label, runs in (("Compiling its kernels", 1), ("Loading them from disk", 5)):
            ours = timed_process(command, runs)
            row(label, ours, floor, f"{ours.seconds / floor.seconds:.2f} times as long")


def inference() -> None:
    header("1,000,000 rows × 4 × 3", "hmmlearn's faster mode")
    model = known_model(4, 3)
    X = model.sample(1_000_000)[0]
    peers = [PeerHMM(3, "full", implementation=mode) for mode in ("log", "scaling")]
    for peer in peers:
        for name in ("startprob_", "transmat_", "means_", "covars_"):
            setattr(peer, name, getattr(model, name))
    for method in ("score", "predict", "predict_proba"):
        ours = timed(partial(getattr(model, method), X), 5)._replace(result=None)
        theirs = [
            timed(partial(getattr(peer, method), X), 3)._replace(result=None) for peer in peers
        ]
        row(f"`{method}`", ours, min(theirs))


def student() -> None:
    header("Student-t fit", "hmmlearn's Gaussian best of 10")
    dax = pd.read_csv(shared("reference/dax-returns.csv")).iloc[:, -1:].dropna().to_numpy()
    for label, X in (("DAX returns", dax), ("S&P sample", feature_matrix(regimes.sample_prices()))):
        ours = timed(partial(regimes.StudentHMM(3).fit, X), 5)
        row(
            label,
            ours,
            timed(partial(best_of_ten, X)),
            f"log-likelihood {ours.result.score(X):,.1f}",
        )


def jump() -> None:
    from jumpmodels.jump import JumpModel

    header("Jump fit, 3,000 rows, penalty 50", "jumpmodels")
    for name, prices in histories().items():
        X = feature_matrix(prices)[-3000:]
        X = (X - X.mean(axis=0)) / X.std(axis=0)
        for states in (2, 3):
            ours = timed(partial(regimes.JumpModel(states, 50.0).fit, X), 7)
            peer = timed(partial(JumpModel(states, 50.0, random_state=0).fit, X))
            cost = f"objective {ours.result.objective_ - peer.result.val_:+z.2f}"
            row(f"{name}, {states} states", ours, peer, cost)


if __name__ == "__main__":
    main(real, shapes, many_states, start_up, long_shapes, inference, student, jump)
