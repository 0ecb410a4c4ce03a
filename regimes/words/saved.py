"""Words about a saved model."""

from regimes.data.files.documents import UNNAMED
from regimes.market.saved.applying import Applied

CALLS = (
    "Each bar shows the saved model's call at its close. Only the calls after its training are "
    "of bars that it had not seen."
)


def saved_line(applied: Applied) -> str:
    """What the model was trained on, and how much is new to it. It quotes the model's file."""
    data, later = applied.saved.training, applied.later_bars
    span = f"{data.first_date} to {data.last_date}".replace("T", " ")
    new = (
        f"It labels {applied.study.spacing.count(later)} after that, without refitting."
        if later
        else "No bar here is later than that."
    )
    source = "" if data.source == UNNAMED else f"{data.source}, "
    return f"Saved model, trained on {source}{span}. {new}"
