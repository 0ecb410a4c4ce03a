"""Words about what the model expects next."""

import pandas as pd

from regimes.market.fit.labelling import Labelling
from regimes.market.risk.outlook import Outlook
from regimes.words.figures import chance, change, price


def chance_rows(view: Outlook, labelling: Labelling) -> pd.DataFrame:
    """The chance of each regime, some bars ahead."""
    count = labelling.study.spacing.count
    columns = {f"In {count(bars)}": [*map(chance, row)] for bars, row in view.chances.items()}
    return pd.DataFrame({"Regime": labelling.states.names, **columns})


def flip_sentence(view: Outlook) -> str:
    """The next close that would change the call."""
    if not view.flips:
        return "No plausible next close would change the call on its own."
    if idle := [flip for flip in view.flips if flip.change == 0]:
        return (
            f"At ordinary volume, even an unchanged close would turn the call to {idle[0].regime}."
        )
    moves = [
        f"{price(flip.close)} ({change(flip.change)}) would turn the call to {flip.regime}"
        for flip in view.flips
    ]
    return f"At ordinary volume, a next close of {', and one of '.join(moves)}."
