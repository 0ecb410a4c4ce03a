"""Compiling the usual fit in another process, while this one loads its libraries.

In a thread, the compiler would hold the interpreter for seconds, and its memory for good.
"""

import gc
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from regimes.hmm.families import FAMILIES

_search = FAMILIES["gaussian"].search
_STATES, _FEATURES = 3, 4
_MOST_SECONDS = 60


def begin() -> subprocess.Popen[bytes] | None:
    """None if it seems done already. Whatever is missing in the end, the first fit compiles."""
    if _seems_done():
        return None
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__]  # -P: import nothing from the user's folder
    return subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)


def wait_for(process: subprocess.Popen[bytes]) -> None:
    """Fits on other threads wait too, and so load its kernels instead of compiling their own."""
    from regimes.hmm.compiler.cache import COMPILER_LOCK

    _search()  # importing the engine takes the lock too, and a page must not wait for that
    with COMPILER_LOCK, suppress(subprocess.TimeoutExpired):
        process.wait(_MOST_SECONDS)


def _seems_done() -> bool:
    """Asking numba would mean importing it, and the process is to start before that."""
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or Path(__file__).parent)
    installed = Path(__file__).stat().st_mtime
    kernels = folder.rglob(f"*.advance.{sys.implementation.cache_tag}.*.kernel")
    return any(kernel.stat().st_mtime >= installed for kernel in kernels)


def _compile() -> None:
    import numpy as np

    from regimes.hmm.compiler.cache import is_kept_on_disk
    from regimes.hmm.contract import Recipe
    from regimes.hmm.em.squarem import advance

    if is_kept_on_disk(advance):
        columns = np.random.default_rng(0).normal(size=(_FEATURES, 200))
        _search().fit(columns, Recipe(_STATES, n_starts=1, max_steps=1))


if __name__ == "__main__":
    gc.disable()  # the process ends sooner than its garbage would matter
    sys.modules["scipy"] = None  # type: ignore[assignment]  # numba would load it, for nothing
    _compile()
    os._exit(0)  # with no teardown, since a page may be waiting
