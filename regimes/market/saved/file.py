"""A saved model as JSON. docs/formats.md describes the file."""

import datetime as dt
import hashlib
import json
from dataclasses import asdict, fields
from typing import Any, TypeVar

import numpy as np

from regimes.data.files.sources import Source, load
from regimes.data.history.spacing import Spacing
from regimes.data.output.stored import MODEL, as_json, refusing_damage, typed
from regimes.errors import InputError
from regimes.hmm.contract import Fit, Stop
from regimes.hmm.parameters import model_from, numbers_in, parameters_of
from regimes.market.features.bars import Limits
from regimes.market.features.feature import Feature
from regimes.market.features.price import DrawdownDepth, Return
from regimes.market.features.volume import VolumeGrowth
from regimes.market.fit.regime_model import RegimeModel
from regimes.market.fit.return_laws import ReturnLaws
from regimes.market.saved.model import Benchmarks, SavedModel, TrainingData
from regimes.market.settings import Settings
from regimes.options import require_one_of

Flat = TypeVar("Flat")
_KINDS: dict[str, type[Feature]] = {
    "return": Return,
    "volume_growth": VolumeGrowth,
    "drawdown_depth": DrawdownDepth,
}
_MOST_BARS = 100_000  # in any window


def model_file(saved: SavedModel) -> bytes:
    """Each number is written in full, so it is read back exactly."""
    states, marks = saved.states, saved.benchmarks
    record = MODEL.header | {
        "settings": saved.settings.record,
        "training": asdict(saved.training),
        "answered_moves": saved.answered_moves,
        "regimes": states.names,
        "spacing": asdict(saved.spacing),
        "limits": asdict(saved.limits),
        "warm_up": int(saved.warm_up),
        "features": [
            _of_feature(feature) | {"used": bool(used)}
            for feature, used in zip(saved.features, states.used, strict=True)
        ],
        "parameters": parameters_of(states.model),
        "alarms": {
            "heeds_falls": bool(states.heeds_falls),
            "variance": states.long_run_variance,
            "from_deviations": states.alarm_from,
            "most_log_odds": states.ruled_out,
        },
        "returns": {name: values.tolist() for name, values in asdict(states.returns).items()},
        "search": {"stop": str(states.fit.stop), "remedies": states.fit.remedies},
        "benchmarks": asdict(marks) | {"probabilities": marks.probabilities.tolist()},
    }
    return as_json(record | {"checksum": checksum(record)})


def read_model(source: Source) -> SavedModel:
    """A model that `fit --save`, a result's `save` or the dashboard wrote."""
    file = load(source)
    record = MODEL.parse(file)
    with refusing_damage(file.name):
        if record.pop("checksum") != checksum(record):
            raise ValueError("its contents do not match its checksum")
        settings = Settings(**{k: v for k, v in record["settings"].items() if hasattr(Settings, k)})
        features = tuple(map(_feature, typed(record, "features", list)))
        return SavedModel(
            settings,
            _spacing(record["spacing"]),
            _flat(Limits, record["limits"]),
            features,
            _count(record, "warm_up"),
            _states(record, settings),
            _training(record["training"]),
            {date: float(move) for date, move in dict(record.get("answered_moves", {})).items()},
            _benchmarks(record["benchmarks"], settings.states),
        )


def checksum(record: dict[str, Any]) -> str:
    """Of the values alone, so that a tool may lay the file out anew, or write 1.0 as 1."""
    values = json.loads(json.dumps(record), parse_int=float)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _of_feature(feature: Any) -> dict[str, Any]:
    for name, kind in _KINDS.items():
        if type(feature) is kind:
            values = {key: np.asarray(value).tolist() for key, value in vars(feature).items()}
            return {"name": feature.name, "kind": name, **values}
    raise InputError(f"A model that sees {feature.name} cannot be saved. Fit one without it.")


def _feature(entry: dict[str, Any]) -> Feature:
    return _flat(_KINDS[entry["kind"]], entry)


def _flat(kind: type[Flat], entry: dict[str, Any]) -> Flat:
    """A dataclass of plain values. Each must be there, since its default may have changed."""
    values: dict[str, Any] = {}
    for field in fields(kind):  # type: ignore[arg-type]
        name = field.name
        if field.type is int:
            values[name] = _count(entry, name)
        elif field.type is float:
            values[name] = float(numbers_in(entry, name, least=1e-9))
        else:
            values[name] = typed(entry, name, bool if field.type is bool else str)
    return kind(**values)


def _spacing(entry: dict[str, Any]) -> Spacing:
    """Pages put the unit into their sentences, so it must be no free text."""
    require_one_of("unit", entry["unit"], ("bar", "day", "week", "month", "quarter", "year"))
    return _flat(Spacing, entry)


def _count(entry: dict[str, Any], name: str) -> int:
    if not 1 <= typed(entry, name, int) <= _MOST_BARS:
        raise ValueError(f"{name} is out of range")
    return int(entry[name])


def _states(record: dict[str, Any], settings: Settings) -> RegimeModel:
    n, alarms, search = settings.states, record["alarms"], record["search"]
    used = np.array([typed(entry, "used", bool) for entry in record["features"]], bool)
    model = model_from(settings.model, record["parameters"], n, int(used.sum()))
    laws = ReturnLaws(
        numbers_in(record["returns"], "mean", n),
        numbers_in(record["returns"], "deviation", n, least=1e-300),
        numbers_in(record["returns"], "dof", n, least=2),
    )
    unknown, remedies = np.full(1, np.nan), tuple(map(str, search["remedies"]))
    return RegimeModel(
        model,
        used,
        float(numbers_in(alarms, "variance", least=0)),
        typed(alarms, "heeds_falls", bool),
        Fit(model, Stop(search["stop"]), unknown, unknown, remedies=remedies),
        float(numbers_in(alarms, "from_deviations", least=0)),
        float(numbers_in(alarms, "most_log_odds", least=0)),
        returns=laws,
    )


def _training(entry: dict[str, Any]) -> TrainingData:
    if len(entry["sample_returns"]) < 2:
        raise ValueError("sample_returns is too short")
    return TrainingData(
        typed(entry, "source", str),
        _date(entry["first_date"]),
        _date(entry["last_date"]),
        typed(entry, "rows", int),
        typed(entry, "digest", str),
        {_date(date): float(value) for date, value in sorted(entry["sample_returns"].items())},
    )


def _benchmarks(entry: dict[str, Any], n_states: int) -> Benchmarks:
    low, usual, high = numbers_in(entry, "move_sizes", 3, least=0).tolist()
    if not usual:
        raise ValueError("the usual one of move_sizes is zero")
    probabilities = numbers_in(entry, "probabilities", n_states)
    return Benchmarks(_date(entry["last_call"]), probabilities, (low, usual, high))


def _date(text: str) -> str:
    moment = dt.datetime.fromisoformat(text).replace(tzinfo=None)
    return moment.isoformat()[: max(len(text), 10)]
