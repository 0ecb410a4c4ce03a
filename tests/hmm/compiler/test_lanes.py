import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from regimes.hmm.compiler.lanes import WIDTH, lane_sum, load, repeated, store
from regimes.hmm.compiler.vector_math import vector_exp, vector_log


@numba.njit
def exp_and_log(rows, first, stop):
    """Replaces a stretch of each row, and returns what the first held there in all."""
    total = repeated(0.0)
    for t in range(first, stop, WIDTH):
        total += load(rows, 0, t, stop)
        store(rows, 0, t, stop, vector_exp(load(rows, 0, t, stop)))
        store(rows, 1, t, stop, vector_log(load(rows, 1, t, stop)))
    return lane_sum(total)


def test_exp_and_log_over_their_whole_range():
    rows = np.array([np.linspace(-699, 699, 5001), np.geomspace(1, 1e307, 5001)])
    rows[1, :1000] = np.linspace(1, 4, 1000)
    exp, log = np.exp(rows[0]), np.log(rows[1])
    exp_and_log(rows, 0, 5001)
    np.testing.assert_allclose(rows[0], exp, rtol=1e-12)
    np.testing.assert_allclose(rows[1], log, rtol=1e-14)


@pytest.mark.parametrize("length", range(2 * WIDTH + 2))
def test_nothing_past_the_stop_is_read_or_written(length):
    before = np.random.default_rng(length).uniform(1, 2, (2, 30))
    rows, inside = before.copy(), slice(3, 3 + length)
    assert exp_and_log(rows, 3, 3 + length) == pytest.approx(before[0, inside].sum())
    before[:, inside] = np.exp(before[0, inside]), np.log(before[1, inside])
    np.testing.assert_allclose(rows, before, rtol=1e-12)


FIT = """
import numpy as np, regimes
rows = np.random.default_rng(0).standard_t(5, (403, 5)) * np.repeat([1, 3], [200, 203])[:, None]
rows[::37, 1] = np.nan
print(regimes.GaussianHMM(2, n_init=1).fit(rows, [101, 302]).score(rows))
"""


def test_a_processor_without_wide_vectors_gives_the_same_fit(capsys):
    exec(FIT, {})
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    printed = subprocess.check_output([sys.executable, "-c", FIT], env=plain)
    assert float(printed) == pytest.approx(float(capsys.readouterr().out), rel=1e-9)
