"""Words about the regimes and the latest reading."""

import pandas as pd

from regimes.market.fit.description import Driver, drivers, regime_table
from regimes.market.fit.detection import Detection
from regimes.market.fit.labelling import Labelling, Reading
from regimes.market.settings import FEATURE_SETS, MODELS, Settings
from regimes.market.validation.track_record import Revisions
from regimes.words.figures import chance, change, level, number, percent, with_intervals

HINDSIGHT = "These colours use hindsight: each bar is labelled knowing the bars that came after."
AS_KNOWN = "Each bar shows the call made at its close, by a model fitted to earlier bars only."


def model_line(settings: Settings) -> str:
    """Such as "3 regimes · Gaussian model · Returns and volume"."""
    features = FEATURE_SETS[settings.features].lower()
    return f"{settings.states} regimes · {MODELS[settings.model]} model · features: {features}"


def rank_names(n_states: int) -> list[str]:
    """Names that hold across fits and symbols, as the states' own names do not."""
    between = ["Middle"] if n_states == 3 else [f"Rank {rank}" for rank in range(2, n_states)]
    return ["Calmest", *between, "Most turbulent"]


def reading_title(labelling: Labelling) -> str:
    """Says "latest" only of a history that is up to date."""
    date = labelling.current.date.replace("T", " ")
    stale = any(notice.kind == "stale" for notice in labelling.study.notices)
    return f"Reading on {date}, not today" if stale else f"Latest reading, {date}"


def confidence(labelling: Labelling) -> str:
    """The reading's probability. A jump model has only weights."""
    kind = labelling.study.settings.family.confidence
    condition = ", if the jump is real" if labelling.current.open_jump else ""
    return f"{chance(labelling.current.probability)} {kind}{condition}"


def duration(labelling: Labelling) -> str:
    """How long the regime has lasted, against its usual length."""
    now, count = labelling.current, labelling.study.spacing.count
    usual = labelling.states.usual_lengths[now.state]
    return f"It has lasted {count(now.age)}; its usual length is {count(usual)}."


def reasons(labelling: Labelling) -> str:
    """Which features drive the call, and which speak against it."""
    found, unit = drivers(labelling), labelling.study.spacing.unit
    favouring = [_driver(driver, unit) for driver in found if driver.support > 0][:2]
    sentence = (
        f"Driven by the {' and the '.join(favouring)}."
        if favouring
        else "No single feature favours it: the call rests on earlier bars."
    )
    if found and found[-1].support < -0.1:
        sentence += f" The {_driver(found[-1], unit)} speaks against it."
    return sentence


def _driver(driver: Driver, unit: str) -> str:
    return f"{driver.feature.label(unit)} ({driver.feature.spell(driver.value)})"


def caveat(reading: Reading) -> str:
    """What the reading takes on trust; empty if nothing."""
    if not reading.open_jump:
        return ""
    return (
        f"This counts the jump on {reading.open_jump} as a real move, which is "
        "the riskier case. If it was a split, the reading may be calmer."
    )


def explanation(labelling: Labelling) -> str:
    """Everything that is said beneath the reading's name."""
    return " ".join(
        filter(None, [caveat(labelling.current), duration(labelling), reasons(labelling)])
    )


def regime_rows(detection: Detection) -> pd.DataFrame:
    """What each regime was like while it lasted."""
    table, spacing = regime_table(detection), detection.study.spacing
    rows = {
        "Regime": table["regime"],
        "Share of time": table["share"].map(percent),
        "Return a year": table["return"].map(change),
        "Volatility": table["volatility"].map(level),
    }
    if "volume_growth" in table:
        rows["Volume growth"] = table["volume_growth"].map(change)
    rows["Usual length"] = table["usual_length"].map(spacing.count)
    return pd.DataFrame(rows)


def revision_sentence(record: Revisions, labelling: Labelling) -> str:
    """How the calls made at the time differ from hindsight's."""
    sentence = f"Hindsight later revised {percent(record.share_revised)} of these calls."
    if record.median_bars_late is None:
        missed = f" They missed all {record.episodes} turbulent episodes."
        return sentence + missed if record.episodes else sentence
    late = labelling.study.spacing.count(record.median_bars_late)
    return (
        f"{sentence} They caught {record.episodes - record.missed} of {record.episodes} "
        f"turbulent episodes, a median of {late} late."
    )


def followed_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The result of `what_followed`."""
    return pd.DataFrame(
        {
            "Regime called": table["regime"],
            "Calls": [number(calls, 0) for calls in table["calls"]],
            "Return that followed": with_intervals(table, "return", change),
            "Volatility that followed": with_intervals(table, "volatility", level),
        }
    )
