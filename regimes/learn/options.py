"""Keywords of the public functions, sorted into the settings that they belong to."""

from dataclasses import fields
from typing import Any

from regimes.errors import InputError
from regimes.learn.wording import listed


def sort_options(options: dict[str, Any], *kinds: Any) -> list[Any]:
    """One instance of each dataclass in `kinds`."""
    names = [[field.name for field in fields(kind)] for kind in kinds]
    known = [name for group in names for name in group]
    if unknown := options.keys() - known:
        raise InputError(f"There is no option {listed(unknown)}. Use {listed(known, 30)}.")
    return [
        kind(**{name: options[name] for name in group if name in options})
        for kind, group in zip(kinds, names, strict=True)
    ]
