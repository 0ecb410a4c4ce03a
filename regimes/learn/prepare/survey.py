"""A first look at a table: its target, the columns worth using, and why the others are not."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from regimes.data.files.documents import Tabular
from regimes.errors import InputError, Notice
from regimes.learn.prepare.cells import as_frame, require_columns
from regimes.learn.prepare.chronology import Order, likely_order
from regimes.learn.prepare.columns import Feature, Flaw, feature_of
from regimes.learn.prepare.leaks import Leak, find_leaks
from regimes.learn.prepare.target import Target, classes_of, numbers_of
from regimes.learn.wording import counted, listed

_LEAK_REMEDY = "Leave out any that would not be known beforehand."


@dataclass(frozen=True, eq=False)
class Survey:
    """`features` holds every column but the target."""

    frame: pd.DataFrame
    target: Target
    features: dict[str, Feature]
    leaks: dict[str, Leak]

    @property
    def offered(self) -> list[str]:
        """The columns that a user may insist on."""
        useless = (Flaw.EMPTY, Flaw.CONSTANT, Flaw.DATE)
        return [name for name, feature in self.features.items() if feature.flaw not in useless]

    @property
    def suggested(self) -> list[str]:
        """The columns used unless the user chooses."""
        sound = [name for name, feature in self.features.items() if feature.flaw is None]
        return [name for name in sound if self.leaks.get(name) is not Leak.COPY]

    @cached_property
    def order(self) -> Order:
        return likely_order(self.features.values(), self.target)

    @property
    def time(self) -> str | None:
        """The column that the folds follow unless the user chooses."""
        return self.order.column if self.order.reason else None

    def notices(self, used: Collection[str]) -> tuple[Notice, ...]:
        """What was set aside, and what is doubtful among the rest."""
        used, target = set(used), self.target.name
        left = [feature for name, feature in self.features.items() if name not in used]
        findings = [
            (
                "leak",
                f"Set aside for giving {target} away: {{}}.",
                [f.name for f in left if self.leaks.get(f.name) is Leak.COPY],
            ),
            (
                "leak",
                f"In use, but alone enough to give {target} away: {{}}. {_LEAK_REMEDY}",
                [name for name in self.leaks if name in used],
            ),
            *(
                (
                    flaw.name.lower(),
                    f"{flaw.value}, set aside: {{}}.",
                    [feature.name for feature in left if feature.flaw is flaw],
                )
                for flaw in Flaw
            ),
            (
                "stray_text",
                "Words among numbers, read as gaps: {}.",
                [
                    f"{name} ({counted(feature.stray, 'cell')})"
                    for name, feature in self.features.items()
                    if feature.stray and name in used
                ],
            ),
        ]
        return tuple(
            Notice(kind, listed(names, 20).join(wording.rsplit("{}", 1)))
            for kind, wording, names in findings
            if names
        )


def survey(table: Tabular, target: str, continuous: bool = False) -> Survey:
    frame, target = as_frame(table), str(target)
    require_columns(frame, [target])
    if len(frame.columns) < 2:
        raise InputError(f"The table has only {target}. Add columns to predict it from.")
    read = (numbers_of if continuous else classes_of)(frame[target])
    features = {name: feature_of(column) for name, column in frame.items() if name != target}
    sound = [feature for feature in features.values() if feature.flaw is None]
    leaks = find_leaks(sound, read.values, continuous)
    if len(leaks) == len(sound) > 1:  # not a leak, but classes that lie far apart
        leaks = {f.name: leaks[f.name] if f.levels is not None else Leak.SUSPECT for f in sound}
    return Survey(frame, read, features, leaks)
