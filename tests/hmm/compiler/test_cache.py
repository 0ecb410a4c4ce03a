"""Each run is a new process, in a copy of the compiler with two small kernels."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import regimes

INNER = """
from regimes.hmm.compiler.kernels import part

@part
def inner(x):
    return x + {}
"""
OUTER = """
from numba import int64
from regimes.hmm.compiler.kernels import callback, kernel
from regimes.hmm.inner import inner

@kernel
def outer(x):
    return inner(x)

def double(x):
    return 2 * inner(x)

called = callback(double, int64(int64), variant=0)
print(outer(10), called(10), len(outer.stats.cache_hits) + len(called.compiled.stats.cache_hits))
"""


@pytest.fixture
def engine(tmp_path):
    package, engine = Path(regimes.__file__).parent, tmp_path / "regimes/hmm"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(package / "hmm/compiler", engine / "compiler", ignore=ignore)
    shutil.copy(package / "arrays.py", engine.parent)
    (engine.parent / "__init__.py").touch()
    (engine / "inner.py").write_text(INNER.format(1))
    (engine / "outer.py").write_text(OUTER)
    return engine


def run(engine, **environment):
    """The kernel's result, the callback's, and how many of the two came from disk."""
    environment = os.environ | {"NUMBA_CACHE_DIR": ""} | environment
    command = [sys.executable, "-B", "-m", "regimes.hmm.outer"]
    printed = subprocess.check_output(command, cwd=engine.parents[1], env=environment, text=True)
    return tuple(map(int, printed.split()))


def test_an_edit_to_a_called_file_is_compiled(engine):
    assert run(engine) == (11, 22, 0)
    assert run(engine) == (11, 22, 2)
    (engine / "inner.py").write_text(INNER.format(2))
    assert run(engine) == (12, 24, 0)
    assert len(list(engine.rglob("*.kernel"))) == 2


def test_damaged_files_are_replaced(engine):
    run(engine)
    cut, flipped = engine.rglob("*.kernel")
    cut.write_bytes(cut.read_bytes()[:100])
    code = bytearray(flipped.read_bytes())
    code[len(code) // 2] ^= 1
    flipped.write_bytes(code)
    assert run(engine) == (11, 22, 0)
    assert run(engine) == (11, 22, 2)


def test_files_that_cannot_be_read_or_replaced(engine):
    run(engine)
    saved = sorted(engine.rglob("*.kernel"))
    for path in saved:
        path.unlink()
        path.mkdir()
    assert run(engine) == (11, 22, 0)
    assert sorted((engine / "__pycache__").iterdir()) == saved


def test_no_folder_is_writable(engine):
    blocked = engine / "__pycache__"
    blocked.touch()  # a file in the folder's place stops even an administrator
    assert run(engine, XDG_CACHE_HOME=str(blocked), HOME=str(blocked)) == (11, 22, 0)
