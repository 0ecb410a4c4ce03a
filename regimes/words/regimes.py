"""Words about the regimes and the latest reading."""

import pandas as pd

from regimes.market.features.outside import Outside
from regimes.market.fit.description import Driver, alarming_move, drivers, regime_table
from regimes.market.fit.detection import Detection
from regimes.market.fit.labelling import (
    NO_CLEAR_REGIMES,
    NOISE,
    RECENT_BARS,
    Labelling,
    Reading,
    runs_of,
)
from regimes.market.fit.walk_forward import WalkForward
from regimes.market.risk.forecast import FORECAST_BARS
from regimes.market.settings import FEATURE_CHOICES, MODELS, Settings
from regimes.market.validation.track_record import HeldUp, Revisions
from regimes.words.figures import chance, change, level, number, percent, with_intervals

HINDSIGHT = "These colours use hindsight: each bar is labelled knowing the bars that came after."
AS_KNOWN = "Each bar shows the call made at its close, by a model fitted to earlier bars only."
_WORTH_NAMING = 0.1
_FAINT_SUPPORT, _CLEAR_SUPPORT = 0.1, 0.5  # log odds


def model_line(settings: Settings) -> str:
    """Such as "3 regimes · Gaussian model · Returns and volume"."""
    features = FEATURE_CHOICES[settings.features].lower()
    model = f"{MODELS[settings.model]} model{', textbook fit' if settings.plain else ''}"
    return f"{settings.states} regimes · {model} · features: {features}"


def reading_title(labelling: Labelling) -> str:
    """Says "latest" only of a history that is up to date."""
    date = labelling.current.date.replace("T", " ")
    stale = any(notice.kind == "stale" for notice in labelling.study.notices)
    return f"Reading on {date}, not today" if stale else f"Latest reading, {date}"


def headline(reading: Reading) -> str:
    """The regime's name, unless the first thing to say is that it means nothing."""
    return NO_CLEAR_REGIMES if reading.noise else reading.name


def confidence(labelling: Labelling) -> str:
    """The reading's probability. A jump model has only weights."""
    now, kind = labelling.current, labelling.study.settings.family.confidence
    stated = f"nearest is {now.name}" if now.noise else f"{chance(now.probability)} {kind}"
    return f"{stated}, if the jump is real" if now.open_jump else stated


def duration(labelling: Labelling) -> str:
    """How long the regime has lasted, against its usual length."""
    now, spacing = labelling.current, labelling.study.spacing
    usual = spacing.count(labelling.states.usual_lengths[now.state])
    least = "" if now.previous else "at least "  # no earlier call is known
    lasted = f"{least}{spacing.count(now.age)}, since {now.since.replace('T', ' ')}"
    before = f", after {now.previous}" if now.previous else " or earlier"
    sentence = f"{now.name} for {lasted}{before}; its usual length is {usual}."
    (drawn,) = spacing.iso(labelling.dates[runs_of(labelling.labels)[0][-1:]])
    if drawn == now.since:
        return sentence
    return f"{sentence} Hindsight dates it from {drawn.replace('T', ' ')}."


def _runner_up(labelling: Labelling) -> str:
    state = int(labelling.today.argsort()[-2])
    name, probability = labelling.states.names[state], labelling.today[state]
    return (
        f"The runner-up is {name}, at {chance(probability)}."
        if probability >= _WORTH_NAMING
        else ""
    )


def direction(labelling: Labelling) -> str:
    """The recent move, which is no part of the regime's name."""
    move, span = labelling.current.recent_change, labelling.study.spacing.count(RECENT_BARS)
    return f"The price is {'up' if move >= 0 else 'down'} {level(abs(move))} over {span}."


def reasons(labelling: Labelling) -> str:
    """What drives the call, and what speaks against it."""
    found, unit = drivers(labelling), labelling.study.spacing.unit
    causes = [_driver(driver, unit) for driver in found if driver.support > _FAINT_SUPPORT]
    if alarm := alarming_move(labelling):
        causes.insert(
            0, f"the one-{unit} move of {change(alarm[1])} on {alarm[0].replace('T', ' ')}"
        )
    sentence = (
        f"Driven by {' and '.join(causes[:2])}." if causes else "The call rests on earlier bars."
    )
    if found and found[-1].support < -_CLEAR_SUPPORT:
        sentence += f" Against it: {_driver(found[-1], unit)}."
    return sentence


def _driver(driver: Driver, unit: str) -> str:
    feature = driver.feature
    opening = "" if isinstance(feature, Outside) else "the size of the "
    return f"{opening}{feature.label(unit)} ({feature.spell(driver.value)})"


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
    now = labelling.current
    if now.noise:
        parts = [NOISE.message, direction(labelling)]
    else:
        parts = [
            duration(labelling),
            _runner_up(labelling),
            direction(labelling),
            reasons(labelling),
        ]
    return " ".join(filter(None, [*parts, caveat(now)]))


def held_up_sentence(record: HeldUp | None, labelling: Labelling) -> str:
    """How calls this firm have fared."""
    if record is None:
        return "Too few earlier calls were this firm to say how such calls hold up."
    made, doubt = "as made at the time", ""
    if not isinstance(labelling, WalkForward):
        made = "replayed with today's model"
        doubt = " A replay can flatter: a backtest counts the calls as they were made."
    return (
        f"Of {record.calls:,} earlier calls this firm, {made}, hindsight kept "
        f"{chance(record.kept)}. They claimed {chance(record.stated)}.{doubt}"
    )


def meaning_sentence(followed: pd.DataFrame, labelling: Labelling) -> str:
    """The volatility that followed each call, today's first. `followed` is from `what_followed`."""
    seen = followed[followed["calls"] > 0].set_index("regime")["volatility"]
    name, span = labelling.current.name, labelling.study.spacing.count(FORECAST_BARS)
    if name not in seen:
        return f"{name} has not been called here before."
    ends = [end for end in labelling.states.names[:: len(followed) - 1] if end in seen]
    rivals = seen.drop(name) if len(followed) <= 3 else seen[ends].drop(name, errors="ignore")
    others = " and ".join(f"{percent(value)} after {other}" for other, value in rivals.items())
    contrast = f", against {others}" if others else ""
    return (
        f"After {name} calls, the next {span} had a volatility of {percent(seen[name])}{contrast}."
    )


def regime_rows(detection: Detection) -> pd.DataFrame:
    """What each regime was like while it lasted."""
    table, spacing = regime_table(detection), detection.study.spacing
    rows = {
        "Regime": table["regime"],
        "Share of time": table["share"].map(percent),
        "Return a year": table["return"].map(change),
        "Volatility": table["volatility"].map(level),
        "Usual length": table["usual_length"].map(spacing.count),
        "Episodes": table["episodes"].map("{:,}".format),
    }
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
