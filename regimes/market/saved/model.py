"""What a saved model holds."""

from dataclasses import dataclass
from typing import Any

from regimes.arrays import Floats
from regimes.data.history.spacing import Spacing
from regimes.errors import InputError
from regimes.market.features.bars import Limits
from regimes.market.features.feature import Feature
from regimes.market.fit.regime_model import RegimeModel
from regimes.market.settings import Settings

ABOUT_PRICES = ("start", "end", "splits")


@dataclass(frozen=True, eq=False)
class TrainingData:
    """Enough to recognise the prices again. Dates are ISO 8601."""

    source: str
    first_date: str
    last_date: str
    rows: int
    digest: str
    sample_returns: dict[str, float]  # one-bar log returns, by date


@dataclass(frozen=True, eq=False)
class Benchmarks:
    """What the model gave on its training data, against which later results are judged."""

    last_call: str  # its date
    probabilities: Floats  # on that date
    move_sizes: tuple[float, float, float]  # the lowest, usual and highest of `move_sizes`


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel:
    """Everything between cleaned prices and probabilities. Nothing is left to the defaults."""

    settings: Settings
    spacing: Spacing
    limits: Limits
    features: tuple[Feature, ...]
    warm_up: int
    states: RegimeModel
    training: TrainingData
    answered_moves: dict[str, float]  # the log returns that `settings.splits` answers, by date
    benchmarks: Benchmarks

    def __repr__(self) -> str:
        data = self.training
        return f"<SavedModel: {data.source}, trained on {data.first_date} to {data.last_date}>"

    def refuse_other(self, chosen: dict[str, Any]) -> None:
        """Settings that the user names must be the model's own."""
        wanted = Settings(**self.settings.changes | chosen)
        for name in sorted(chosen.keys() - set(ABOUT_PRICES)):
            own, given = getattr(self.settings, name), getattr(wanted, name)
            if own != given and (own, given) != ("price", "classic"):  # fitted without volume
                raise InputError(
                    f"The saved model was fitted {_contrast(name.replace('_', ' '), own, given)}. "
                    "Leave that option out, or fit a new model."
                )


def _contrast(option: str, own: Any, given: Any) -> str:
    if isinstance(own, bool):
        return f"with the {option} option {'on' if own else 'off'}"
    own, given = (",".join(map(str, v)) if isinstance(v, tuple) else v for v in (own, given))
    return f"with {option} set to {own}, not {given}"
