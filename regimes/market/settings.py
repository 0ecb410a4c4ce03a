"""The choices that define a regime model, shared by the dashboard, the command line and Python."""

from dataclasses import dataclass, fields
from typing import Any

from regimes.data.history.answers import Answers
from regimes.errors import InputError
from regimes.hmm.families import FAMILIES, Family
from regimes.options import Day, require_between, require_one_of, require_whole

FEATURE_SETS = {
    "classic": "Returns and volume",
    "price": "Returns only",
    "risk": "Risk",
    "daily": "One-bar returns",
}
NO_FEATURES = "none"
FEATURE_CHOICES = FEATURE_SETS | {NO_FEATURES: "Outside series alone"}
MODELS = {name: family.label for name, family in FAMILIES.items()}
STATE_COUNTS = range(2, 7)
LONGEST_WINDOW = 500


@dataclass(frozen=True)
class Settings:
    """`splits` holds the answers about jumps. It is kept as text, however it was given."""

    states: int = 3
    features: str = "classic"
    model: str = "gaussian"
    windows: tuple[int, int] = (5, 20)
    tame_volume: bool = True
    jump_penalty: float = 20.0
    splits: str | None = None
    start: Day = None
    end: Day = None
    seed: int = 0
    plain: bool = False

    def __post_init__(self) -> None:
        require_between("states", self.states, STATE_COUNTS[0], STATE_COUNTS[-1], whole=True)
        require_one_of("features", self.features, FEATURE_CHOICES)
        require_one_of("model", self.model, MODELS)
        require_between("The jump penalty", self.jump_penalty, 0, 10_000)
        require_whole("seed", self.seed, 0)
        object.__setattr__(self, "splits", Answers.parse(self.splits).text)
        if isinstance(self.windows, str):
            raise InputError("Give the windows as two numbers, such as (5, 20), not as text.")
        for window in self.windows:
            require_between("Each window", window, 1, LONGEST_WINDOW, whole=True)
        if len(self.windows) != 2 or self.windows[0] == self.windows[1]:
            raise InputError("Give two windows of different lengths, such as 5 and 20.")
        object.__setattr__(self, "windows", tuple(sorted(self.windows)))

    @property
    def family(self) -> Family:
        """The kind of model that `model` names."""
        return FAMILIES[self.model]

    @property
    def changes(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        values = {field.name: (getattr(self, field.name), field.default) for field in fields(self)}
        return {name: value for name, (value, default) in values.items() if value != default}

    @property
    def record(self) -> dict[str, Any]:
        """The fields, as stored files hold them."""
        import numpy as np  # not above, since --help loads this module

        from regimes.data.history.prices import as_day

        days = {"start": as_day(self.start), "end": as_day(self.end)}
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        values |= {name: day and f"{day:%Y-%m-%d}" for name, day in days.items()}
        return {name: np.asarray(value).tolist() for name, value in values.items()}

    @property
    def rows_to_fit(self) -> int:
        """The fewest rows of features that support this many states."""
        return max(80, 10 * self.states * (self.states + 1))
