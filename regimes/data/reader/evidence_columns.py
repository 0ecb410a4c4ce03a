"""Which of a symbol's other columns bear on its price."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from regimes.arrays import Floats
from regimes.data.history.evidence import Evidence
from regimes.data.parsing.grid import Column
from regimes.data.parsing.vocabulary import Role, fold, meaning
from regimes.data.reader.columns import Field
from regimes.errors import InputError

_RETURN = re.compile(
    r"\b(returns?|retx?|dlyret|dretwd|pct|pctchg)\b|%|涨跌幅|漲跌幅|收益率|騰落率|등락률"
)
_SPLIT = re.compile(r"(\d )?(stock )?splits?( ratio| coefficient| factor)?")


def gather_evidence(
    fields: Sequence[Field], price: Column, read: Callable[[Field], Floats]
) -> Evidence:
    """`fields` are one symbol's, and `read` gives a field's values on that symbol's rows."""
    others = [field for field in fields if field.column is not price]
    own = next((field for field in fields if field.column is price), None)
    adjusted = own is not None and own.role is Role.ADJUSTED

    def first(candidates: Sequence[Field]) -> Floats | None:
        # "Open" comes before "Adj. Open". A column that cannot be read is only no evidence.
        for field in sorted(candidates, key=lambda field: len(field.name))[:1]:
            with suppress(InputError):
                return read(field)
        return None

    def named(role: Role) -> Floats | None:
        return first([f for f in others if f.role is role and not meaning(f.name).qualifier])

    derived = [(field, fold(field.name)) for field in others if field.role in (Role.OTHER, None)]
    return Evidence(
        open=named(Role.OPEN),
        high=named(Role.HIGH),
        low=named(Role.LOW),
        close=named(Role.CLOSE) if adjusted else None,
        adjusted_close=None if adjusted else named(Role.ADJUSTED),
        returns=first([field for field, name in derived if _RETURN.search(name)]),
        splits=first([field for field, name in derived if _SPLIT.fullmatch(name)]),
        adjusted=adjusted,
    )
