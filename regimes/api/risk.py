"""The risk figures that `detect` and `backtest` share."""

from abc import ABC, abstractmethod
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from regimes.api.records import Record, of_table
from regimes.api.results import as_plotly
from regimes.charts.risk import fan_chart
from regimes.market.risk.ahead import RiskAhead
from regimes.market.risk.series import RiskSeries
from regimes.market.validation.risk_record import RiskRecord
from regimes.words import risk_record as judged
from regimes.words.risk import basis

if TYPE_CHECKING:
    import plotly.graph_objects as go


class WithRisk(ABC):
    """What follows a result's last bar."""

    @property
    def risk(self) -> pd.DataFrame:
        """Value at risk, expected shortfall and volatility, by `bars` ahead and `level`."""
        return self._ahead.table

    @property
    def fan(self) -> pd.DataFrame:
        """By bars ahead, the price that a close has each column's chance of being below."""
        return self._ahead.fan

    def plot_fan(self) -> "go.Figure":
        """Recent prices and `fan`, as a Plotly figure."""
        return as_plotly(fan_chart(self._ahead))

    @cached_property
    def _ahead(self) -> RiskAhead:
        return RiskAhead(self._risk_series())

    def _of_risk(self) -> Record:
        return {
            "volatility_forecast": self._ahead.volatility,
            "risk": of_table(self.risk),
            "risk_basis": basis(self._ahead),
        }

    @abstractmethod
    def _risk_series(self) -> RiskSeries: ...


def of_risk_record(record: RiskRecord) -> Record:
    """How the forecasts fared."""
    return {
        "risk_verdict": judged.verdict(record),
        "risk_passed": judged.passed(record),
        "breaches": of_table(record.breaches),
        "traffic_light": record.traffic_light and asdict(record.traffic_light),
        "breach_rate_20": record.breach_rate_20,
        "volatility_losses": record.volatility_losses,
    }
