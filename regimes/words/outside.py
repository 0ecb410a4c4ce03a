"""Words about outside series."""

import math

import pandas as pd

from regimes.data.history.outside import Extra
from regimes.market.features.outside import Outside, plain_name, spell_level
from regimes.market.fit.labelling import Labelling
from regimes.market.validation.outside_record import Help, typical_values
from regimes.words.figures import ABSENT, counted, percent

USES = {"level": "Level", "log": "Log", "change": "Change"}
TYPICAL = "Each regime's figure is the series' median while it lasted."


def title(feature: Outside) -> str:
    """Such as "vix" or "vix, log"."""
    extra = feature.extra
    return plain_name(extra.name) + ("" if extra.use == "level" else f", {extra.use}")


def when_known(extra: Extra) -> str:
    """The lag in force."""
    days = extra.days_late
    return f"{counted(days, 'day')} after its date" if days else "on its date"


def outside_rows(labelling: Labelling, helped: dict[Outside, Help]) -> pd.DataFrame:
    """A row for each series: its lag, its typical values, and the verdict."""
    typical = typical_values(labelling)
    return pd.DataFrame(
        {
            "Outside series": title(feature),
            "Known": when_known(feature.extra),
            **{
                regime: spell_level(value) if math.isfinite(value) else ABSENT
                for regime, value in typical.loc[feature.name].items()
            },
            "Out of sample": record.verdict.capitalize(),
        }
        for feature, record in helped.items()
    )


def help_sentence(feature: Outside, record: Help, labelling: Labelling) -> str:
    """The evidence for the verdict."""
    subject = "T" + feature.label("")[1:]
    if record.scored_from is None:
        return f"{subject} shares too few bars with the prices to tell whether it helps."
    finding = "helped" if record.verdict == "helped" else "was no help"
    span = labelling.study.spacing.count(record.bars)
    rival = f", against {percent(record.without)} without" if labelling.study.rows.n_own else ""
    return (
        f"{subject} {finding} out of sample: from {record.scored_from[:10]}, calls made with it "
        f"explained {percent(record.with_it)} of the changes in risk over the next {span}{rival} "
        f"(95% interval of the gain: {100 * record.low:+z.1f} to {100 * record.high:+z.1f} points)."
    )


def help_sentences(labelling: Labelling, helped: dict[Outside, Help]) -> list[str]:
    """One for each series."""
    return [help_sentence(feature, record, labelling) for feature, record in helped.items()]
