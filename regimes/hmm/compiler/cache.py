"""Compiled kernels on disk.

numba's own cache checks only a kernel's own file, so it would go on running old code from the files
that the kernel calls into, and it raises if its files are damaged or cannot be written. Without any
cache, every command would start with several seconds of compiling.
"""

import hashlib
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.serialize import dumps

#: While one thread holds it, no other compiles a kernel or loads one.
COMPILER_LOCK = global_compiler_lock
_ENGINE = Path(__file__).parents[1]
_SEAL_BYTES = hashlib.sha256().digest_size


def keep_on_disk(compiled: Any) -> Any:
    """Like numba's `cache=True`, with sealed files."""
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled._cache = _KernelCache(compiled.py_func, compiled.targetoptions["_nrt"])
    return compiled


def is_kept_on_disk(compiled: Any) -> bool:
    """Whether it has a folder that can be written."""
    return isinstance(compiled._cache, _KernelCache)


class _KernelCache(FunctionCache):
    """numba chooses the folder, and turns machine code into data and back."""

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        super().__init__(function)
        self._allocates = allocates
        name = f"{Path(function.__code__.co_filename).stem}.{function.__qualname__}"
        self._cache_file = _SealedFiles(Path(self.cache_path), name.replace("<locals>.", ""))

    def load_overload(self, signature: Any, context: Any) -> Any:
        if self._allocates:
            return super().load_overload(signature, context)
        # numba would first import all of its compiler, and SciPy, only to start its allocator.
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full or vanished folder only costs the next process time
            super().save_overload(signature, compiled)


@cache
def _build() -> bytes:
    """A digest of all that goes into the machine code."""
    digest = hashlib.sha256(f"{sys.version} {numba.__version__} {np.__version__}".encode())
    for source in sorted(_ENGINE.rglob("[a-z]*.py")):
        digest.update(source.read_bytes())
    return digest.digest()


class _SealedFiles:
    """A file for each signature of a kernel. Damage, or another build, breaks its seal."""

    def __init__(self, folder: Path, name: str) -> None:
        # Read at import, so that an edit made while this process runs cannot seal its old code.
        self._folder, self._name, self._build = folder, name, _build()

    def load(self, key: tuple[Any, ...]) -> Any:
        """The saved code, or None to have it compiled."""
        try:
            saved = self._path(key).read_bytes()
        except OSError:
            return None
        seal, code = saved[:_SEAL_BYTES], saved[_SEAL_BYTES:]
        return pickle.loads(code) if seal == self._seal(code) else None

    def save(self, key: tuple[Any, ...], compiled: Any) -> None:
        """Save in one move, since other processes may be reading."""
        path, code = self._path(key), dumps(compiled)
        draft = path.with_suffix(f".{uuid.uuid4().hex[:8]}")
        try:
            draft.write_bytes(self._seal(code) + code)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _path(self, key: tuple[Any, ...]) -> Path:
        signature, processor, *_ = key
        target = hashlib.sha256(f"{signature} {processor}".encode()).hexdigest()[:16]
        return self._folder / f"{self._name}.{sys.implementation.cache_tag}.{target}.kernel"

    def _seal(self, code: bytes) -> bytes:
        return hashlib.sha256(self._build + code).digest()
