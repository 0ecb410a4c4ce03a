import os
import subprocess
import sys
import threading

from regimes.hmm import precompile
from regimes.hmm.compiler.cache import COMPILER_LOCK

FIRST_PAGE = """
import regimes
from numba.core.event import install_recorder
with install_recorder("numba:compile") as compiled:
    regimes.detect(regimes.sample_prices())
print(len(compiled.buffer))
"""


def test_the_first_page_has_nothing_left_to_compile(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "numpy.py").write_text("raise SystemExit(1)")  # a user's own file
    assert precompile.begin().wait() == 0
    (tmp_path / "numpy.py").unlink()
    assert subprocess.check_output([sys.executable, "-c", FIRST_PAGE], text=True) == "0\n"
    assert precompile.begin() is None

    for kernel in tmp_path.rglob("*.kernel"):
        os.utime(kernel, (0, 0))  # as an upgrade leaves them
    assert precompile.begin().wait() == 0


def test_other_threads_wait_for_the_process_and_then_go_on():
    during = []

    def compiler_is_free():
        def try_lock():
            during.append(COMPILER_LOCK._lock.acquire(blocking=False))
            if during[-1]:
                COMPILER_LOCK._lock.release()

        thread = threading.Thread(target=try_lock)
        thread.start()
        thread.join()

    class Stuck:
        def wait(self, seconds):
            compiler_is_free()
            raise subprocess.TimeoutExpired("precompile", seconds)

    precompile.wait_for(Stuck())
    compiler_is_free()
    assert during == [False, True]
