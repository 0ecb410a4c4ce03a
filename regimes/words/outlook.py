"""Words about what the model expects next."""

import numpy as np
import pandas as pd

from regimes.market.fit.labelling import Labelling
from regimes.market.risk.chances import CHANGE_BARS
from regimes.market.risk.outlook import Outlook
from regimes.words.figures import chance, change, percent, price


def chance_rows(view: Outlook, labelling: Labelling) -> pd.DataFrame:
    """The chance of each regime, some bars ahead."""
    count = labelling.study.spacing.count
    columns = {f"In {count(bars)}": [*map(chance, row)] for bars, row in view.chances.items()}
    return pd.DataFrame({"Regime called": labelling.states.names, **columns})


def skill_sentence(view: Outlook, labelling: Labelling) -> str:
    """Whether the chances have beaten the regimes' long-run shares on this history."""
    count = labelling.study.spacing.count
    better = [f"{percent(skill)} at {count(bars)}" for bars, skill in view.skill.items() if skill]
    level_with = [count(bars) for bars, skill in view.skill.items() if not skill]
    sentences = [
        f"The chance of any change within {count(CHANGE_BARS)} is {chance(view.change_chance)}."
    ]
    if better:
        sentences.append(
            f"Here, such chances have cut the error of long-run shares by {', '.join(better)}."
        )
    if level_with:
        sentences.append(
            f"At {', '.join(level_with)}, they have shown no skill beyond long-run shares."
        )
    return " ".join(sentences)


def calibration_sentence(calibration: pd.DataFrame) -> str:
    """How far the stated chances were from how often each regime came."""
    if calibration.empty:
        return "Too few bars were scored to judge the chances."
    miss = np.average(
        (calibration["forecast"] - calibration["observed"]).abs(), weights=calibration["count"]
    )
    return (
        f"On average, a stated chance was {100 * miss:.1f} points from how often the regime came."
    )


def flip_sentence(view: Outlook) -> str:
    """The next close that would change the call."""
    if not view.flips:
        return "No plausible next close would change the call on its own."
    if idle := [flip for flip in view.flips if flip.change == 0]:
        return (
            f"Even an unchanged close would turn the call to {idle[0].regime}, as older bars leave "
            "the windows. The chances are counted from earlier calls, and do not allow for that."
        )
    moves = [
        f"{price(flip.close)} ({change(flip.change)}) would turn the call to {flip.regime}"
        for flip in view.flips
    ]
    return f"At ordinary volume, a next close of {', and one of '.join(moves)}."
