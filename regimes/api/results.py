"""What every public result can do."""

from abc import ABC, abstractmethod
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from regimes.api.records import Record, finite
from regimes.charts.style import Figure

if TYPE_CHECKING:
    import plotly.graph_objects as go


class Text(str):
    """Text that a notebook shows as it would be printed."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def paragraphs(*blocks: str | pd.DataFrame) -> Text:
    """Sentences and tables, with blank lines between."""
    texts = (block if isinstance(block, str) else block.to_string(index=False) for block in blocks)
    return Text("\n\n".join(texts))


def as_plotly(chart: Figure) -> "go.Figure":
    """For use outside the dashboard."""
    import plotly.graph_objects as go  # slow to import

    return go.Figure(chart).update_layout(template="plotly_white")


class Presented(ABC):
    """Joined to one of the market's dataclasses, which know nothing of words or charts."""

    @classmethod
    def of(cls, plain: Any) -> Self:
        """The same result, able to present itself."""
        return cls(**{field.name: getattr(plain, field.name) for field in fields(plain)})

    @abstractmethod
    def summary(self) -> Text:
        """What the command of the same name prints."""

    def plot(self) -> "go.Figure":
        """The page's main chart, as a Plotly figure."""
        return as_plotly(self._chart())

    def to_dict(self) -> Record:
        """What `--json` prints. A missing number is None."""
        return dict(finite(self._record()))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._gist()}>"

    @abstractmethod
    def _chart(self) -> Figure: ...

    @abstractmethod
    def _record(self) -> Record: ...

    @abstractmethod
    def _gist(self) -> str: ...
