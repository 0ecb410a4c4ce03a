"""The model families on offer. To add one, write its search and list it in `FAMILIES`.

A search is imported on first use, so that names and labels can be read without numpy or numba.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regimes.hmm.contract import Model, Search


@dataclass(frozen=True)
class Family:
    """All that the rest of the product knows about a kind of model."""

    label: str
    summary: str
    search: Callable[[], Search[Model]]
    confidence: str = "probability"  # what a state's share of a row may be called
    takes_prior: bool = True  # whether its search heeds a recipe's prior, row weight and alarms
    options: tuple[str, ...] = ()  # the fields of `Recipe` that users tune for this family alone


def _gaussian() -> Search[Model]:
    from regimes.hmm.em.search import EMSearch
    from regimes.hmm.emissions.gaussian import Gaussian

    return EMSearch(Gaussian)


def _student_t() -> Search[Model]:
    from regimes.hmm.em.search import EMSearch
    from regimes.hmm.emissions.student_t import StudentT

    return EMSearch(StudentT)


def _jump() -> Search[Model]:
    from regimes.hmm.jump.search import JumpSearch

    return JumpSearch()


FAMILIES = {
    "gaussian": Family("Gaussian", "the standard hidden Markov model", _gaussian),
    "student-t": Family("Student-t", "allows extreme bars within a regime", _student_t),
    "jump": Family(
        "Jump",
        "clusters with a penalty on each switch, for long regimes",
        _jump,
        confidence="weight",
        takes_prior=False,
        options=("jump_penalty",),
    ),
}
