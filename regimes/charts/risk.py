"""Pictures of the risk ahead, and of its record."""

import numpy as np

from regimes.arrays import Flags, Floats, Integers
from regimes.charts.style import BLUE, GREY, RED, Figure, date_labels, faded, figure
from regimes.charts.thinning import outline_rows
from regimes.charts.traces import dots, line
from regimes.market.risk.ahead import FAN_CHANCES, RiskAhead
from regimes.market.validation.risk_record import LimitRecord

_BARS_BEFORE = 60
_BAND_OPACITIES = (0.12, 0.22, 0.4)


def fan_chart(ahead: RiskAhead, height: int = 400) -> Figure:
    """Recent closes, and the range of each of the next 20. The coming dates are not known."""
    study, fan = ahead.series.study, ahead.fan
    dates, steps = study.bars.dates[-_BARS_BEFORE - 1 :], fan.index.to_numpy()
    traces = []
    for low, high, opacity in zip(FAN_CHANCES, FAN_CHANCES[::-1], _BAND_OPACITIES, strict=False):
        name = f"{high - low:.0%}"
        lower, upper = fan[low].to_numpy(), fan[high].to_numpy()
        traces += [
            line(steps, lower, BLUE, width=0, legendgroup=name, showlegend=False, hoverinfo="skip"),
            line(steps, upper, BLUE, width=0, legendgroup=name, name=name, customdata=lower)
            | {
                "fill": "tonexty",
                "fillcolor": faded(BLUE, opacity),
                "hovertemplate": "%{customdata:,.5~r} to %{y:,.5~r}",
            },
        ]
    past = line(
        np.arange(1 - len(dates), 1), study.price_on(dates), BLUE, name="Close", showlegend=False
    )
    traces.append(past | {"text": date_labels(dates), "hovertemplate": "%{y:,.5~r} on %{text}"})
    last = study.spacing.iso(dates[-1:])[0].replace("T", " ")
    chart = figure(
        traces,
        height,
        hovermode="x unified",
        xaxis={"title": f"{study.spacing.unit.capitalize()}s from {last}", "zeroline": False},
        yaxis={"tickformat": ",~r"},
    )
    chart["layout"]["legend"] |= {"title": {"text": "Chance"}, "traceorder": "normal"}
    return chart


def breach_chart(record: LimitRecord) -> Figure:
    """Each bar's loss against the 99% limit set the bar before, with every breach marked."""
    table = record.losses
    x, loss, limit = date_labels(table.index), table["loss"].to_numpy(), table["var_99"].to_numpy()

    def points(values: Floats, rows: Integers | Flags) -> tuple[object, object]:
        return x[rows], values[rows].astype(np.float32)

    drawn = outline_rows(loss.clip(0))
    traces = [
        dots(*points(loss, drawn[loss[drawn] > 0]), faded(GREY, 0.55), 3, name="Loss"),
        line(*points(limit, outline_rows(limit)), BLUE, width=1, name="99% value at risk"),
        dots(*points(loss, loss > limit), RED, 7, name="Breach")
        | {"customdata": limit[loss > limit]},
    ]
    hovers = ("%{x}: %{y:.2%}", "%{x}: %{y:.2%}", "%{x}: %{y:.2%}, limit %{customdata:.2%}")
    return figure(
        [trace | {"hovertemplate": hover} for trace, hover in zip(traces, hovers, strict=True)],
        380,
        xaxis={"type": "date"},
        yaxis={"title": "Loss", "tickformat": "~%", "rangemode": "tozero"},
    )
