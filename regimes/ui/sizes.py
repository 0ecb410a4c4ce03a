"""How much memory an object keeps alive."""

import gc
import sys
from types import FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pyarrow as pa

_SAMPLE = 5000
# These lead to what the whole process shares.
_NOT_OWNED = (type, ModuleType, FrameType)


def size_of(root: object) -> int:
    """An estimate in bytes. What is shared counts once, and a long collection is sampled."""
    seen: dict[int, object] = {}  # holding each keeps its id from being used again
    total, waiting = 0.0, [(root, 1.0)]
    while waiting:
        item, weight = waiting.pop()
        if id(item) in seen or isinstance(item, _NOT_OWNED):
            continue
        seen[id(item)] = item
        own, parts = _own_size_and_parts(item)
        total += weight * own
        sample = parts[:: len(parts) // _SAMPLE | 1]  # an odd step meets both keys and values
        waiting += [(part, weight * len(parts) / len(sample)) for part in sample]
    return round(total)


def _own_size_and_parts(item: Any) -> tuple[int, Any]:
    if isinstance(item, np.ndarray):
        if isinstance(item.base, np.ndarray):
            return 0, [item.base]
        return item.nbytes, item.ravel("K") if item.dtype == object else []
    if isinstance(item, pa.Array | pa.ChunkedArray | pa.Table):
        return item.get_total_buffer_size(), []
    if isinstance(item, FunctionType):  # whose globals are everybody's
        return 0, item.__closure__ or []
    if type(item).__module__ == "sklearn.tree._tree":  # its nodes are hidden from Python
        return 0, [item.__getstate__()]
    if isinstance(item, str | bytes | list | dict | set):
        return sys.getsizeof(item), gc.get_referents(item)
    return object.__sizeof__(item), gc.get_referents(item)  # pandas would count its parts too
