"""Pictures of a fitted model and of its checks."""

import numpy as np

from regimes.charts.style import BLUE, GREY, RED, Figure, Trace, faded, figure, state_colours
from regimes.charts.traces import dots, ellipses, line, state_strips
from regimes.hmm.contract import Fit, Model
from regimes.market.fit.detection import Detection
from regimes.market.fit.regime_model import RegimeModel
from regimes.market.settings import FEATURE_SETS, MODELS, Settings
from regimes.market.validation.diagnostics import LAGS, Residuals, Shapes, episode_survival
from regimes.market.validation.reality import RealityCheck
from regimes.market.validation.selection import Comparison
from regimes.market.validation.stability import Stability
from regimes.market.validation.textbook import SideBySide
from regimes.words.figures import percent
from regimes.words.model import feature_labels

_MOST_DOTS = 4000
_STRIP_CELLS = 1500


def transition_chart(states: RegimeModel) -> Figure:
    """Rows are "from" and columns "to". Shades are by square root, so rare moves show."""
    matrix = states.model.transitions
    names = [name.replace(" ", "<br>", 1) for name in states.names]
    cells = {
        "type": "heatmap",
        "x": names,
        "y": list(states.names),
        "z": np.sqrt(matrix),
        "zmin": 0,
        "zmax": 1,
        "text": [[percent(value, 1) for value in row] for row in matrix],
        "texttemplate": "%{text}",
        "textfont": {"color": "#1B2430"},
        "colorscale": [[0, "#F1F5FA"], [1, "#7FB2E3"]],
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "hovertemplate": "From %{y}: %{text}<extra></extra>",
    }
    return figure(
        [cells],
        100 + 38 * len(matrix),
        xaxis={"title": "To", "fixedrange": True, "tickangle": 0},
        yaxis={"title": "From", "autorange": "reversed", "fixedrange": True, "showgrid": False},
    )


def textbook_chart(both: SideBySide) -> Figure:
    """The two fits' hindsight labels over time."""
    every, n_states = 1 + len(both.default.dates) // _STRIP_CELLS, len(both.default.states.names)
    labels = np.array([both.default.labels[::every], both.plain.labels[::every]], float)
    strips = state_strips(both.default.dates[::every], ["Default", "Textbook"], labels, n_states)
    axes = {"xaxis": {"type": "date"}, "yaxis": {"autorange": "reversed", "showgrid": False}}
    return figure([strips | {"ygap": 8}], 200, **axes)


def reality_chart(result: RealityCheck) -> Figure:
    """The real history's share against each shuffle's."""
    heights = np.random.default_rng(0).uniform(-1, 1, len(result.shuffled))
    hover = {"hovertemplate": "%{x:.2%}"}
    traces = [
        dots(result.shuffled, heights, faded(GREY, 0.6), 7, name="Shuffled histories", **hover),
        dots([result.real], [0], RED, 16, name="The real history", **hover),
    ]
    title = "Share of the next move's size explained"
    return figure(
        traces,
        190,
        xaxis={"title": title, "tickformat": ".1%", "showgrid": True},
        yaxis={"visible": False, "range": [-1.4, 1.4]},
    )


def ranking_chart(comparison: Comparison, in_use: Settings) -> Figure:
    """Each model's held-out score, a row for each kind, with the one in use ringed."""
    table = comparison.table
    kinds = table["model"].map(MODELS) + " · " + table["features"].map(FEATURE_SETS).str.lower()
    order = kinds.drop_duplicates().tolist()
    # Each number of regimes has its own level within a row, so that close scores stay apart.
    score, height = table["score"], kinds.map(order.index) + (table["states"] - 4) * 0.17
    traces = [
        dots(score[own], height[own], colour, 8, name=name, text=table["states"][own].astype(str))
        | {"mode": "markers+text", "textposition": "middle right", "textfont": {"size": 10}}
        | {"hovertemplate": "%{text} regimes: %{x:.3f}<extra></extra>"}
        for own, colour, name in (
            (~table["ties"], GREY, "Behind"),
            (table["ties"], BLUE, "Ties with the best"),
        )
    ]
    used = comparison.rows_of(in_use)
    ring = {"size": 18, "symbol": "circle-open", "color": RED, "line": {"width": 2.5}}
    traces.append(dots(score[used], height[used], RED, name="In use") | {"marker": ring})
    rows = {"tickvals": list(range(len(order))), "ticktext": order, "zeroline": False}
    return figure(
        traces,
        100 + 36 * len(order),
        xaxis={"title": "Held-out score, and the number of regimes", "showgrid": True},
        yaxis=rows | {"range": [len(order) - 0.4, -0.6], "automargin": True},
    )


def feature_chart(found: Shapes, detection: Detection, across: int, up: int) -> Figure:
    """Two features by state with 95% ellipses, or a histogram if they are the same one."""
    labels, names = feature_labels(found, detection), detection.states.names
    every = 1 + len(detection.labels) // _MOST_DOTS
    columns, states = found.columns[:, ::every], detection.labels[::every]
    clouds, outlines = [], []
    for state, (name, colour) in enumerate(zip(names, state_colours(len(names)), strict=True)):
        x, y = columns[[across, up]][:, states == state]
        if across == up:
            bars = {"histnorm": "probability density", "marker": {"color": faded(colour, 0.55)}}
            clouds.append({"type": "histogram", "x": x, "name": name, **bars})
            continue
        pair = [across, up]
        (edge,) = ellipses(found.means[state, pair], found.covariances[state][np.ix_(pair, pair)])
        quiet: Trace = {"legendgroup": name, "hoverinfo": "skip"}
        clouds.append(dots(x, y, faded(colour, 0.35), 4, showlegend=False, **quiet))
        outlines.append(line(edge[0], edge[1], colour, name=name, **quiet))
    height = "Density" if across == up else labels[up]
    return figure(
        clouds + outlines,
        420,
        barmode="overlay",
        xaxis={"title": labels[across]},
        yaxis={"title": height},
    )


def _objective(detection: Detection) -> str:
    return "Cost" if detection.log_likelihood is None else "Log-likelihood, with its prior"


def progress_chart(detection: Detection) -> Figure:
    """The winning start's objective after each step."""
    trace = detection.states.fit.trace
    steps = line(np.arange(1, len(trace) + 1), trace, BLUE) | {"mode": "lines+markers"}
    return figure([steps], 280, xaxis={"title": "Step"}, yaxis={"title": _objective(detection)})


def starts_chart(full: Fit[Model], detection: Detection) -> Figure:
    """Where each start ended, the best first."""
    ends = full.objectives[np.isfinite(full.objectives)]
    ends = ends[np.argsort(np.abs(ends - full.trace[-1]))]
    starts = dots(np.arange(1, len(ends) + 1), ends, BLUE, 8)
    axis = {"title": "Starts, best first"}
    return figure([starts], 280, xaxis=axis, yaxis={"title": _objective(detection)})


def quantile_chart(found: Residuals) -> Figure:
    """The residuals against a normal distribution."""
    expected, observed = found.quantiles
    ends = expected[[0, -1]]
    traces = [line(ends, ends, GREY, "dash"), dots(expected, observed, BLUE, 5)]
    axes = {"xaxis": {"title": "Expected quantile"}, "yaxis": {"title": "Observed quantile"}}
    return figure(traces, 300, showlegend=False, **axes)


def autocorrelation_chart(found: Residuals) -> Figure:
    """Of the residuals and of their squares, within the band of noise."""
    lags, band = np.arange(1, LAGS + 1), found.noise_band
    traces: list[Trace] = [
        {
            "type": "bar",
            "x": lags,
            "y": found.autocorrelations(squared),
            "name": name,
            "marker": {"color": colour},
        }
        for squared, name, colour in ((False, "Direction", BLUE), (True, "Size", RED))
    ]
    edges = ([0, LAGS + 1, None, 0, LAGS + 1], [band, band, None, -band, -band])
    traces.append(line(*edges, GREY, "dash", name="Noise", hoverinfo="skip"))
    return figure(traces, 300, xaxis={"title": "Lag, in bars"}, yaxis={"title": "Autocorrelation"})


def episode_chart(detection: Detection) -> Figure:
    """Observed episode lengths as dots, against the lines that the transitions imply."""
    names, traces = detection.states.names, []
    tables = episode_survival(detection)
    for name, colour, table in zip(names, state_colours(len(names)), tables, strict=True):
        length = table["length"].to_numpy()
        traces += [
            dots(length, table["observed"].to_numpy(), colour, name=name, legendgroup=name),
            line(length, table["implied"].to_numpy(), colour, showlegend=False, legendgroup=name),
        ]
    return figure(
        traces,
        320,
        xaxis={
            "title": f"Length, in {detection.study.spacing.unit}s",
            "type": "log",
            "tickvals": [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000],
        },
        yaxis={"title": "Episodes that last this long", "tickformat": ".0%"},
    )


def disagreement_chart(found: Stability, n_states: int) -> Figure:
    """Each family's labels over time, above the share of resamples that disagree."""
    firsts = np.arange(0, len(found.dates), 1 + len(found.dates) // _STRIP_CELLS)
    labels = np.array(list(found.family_labels.values()), float)[:, firsts]
    families = [MODELS[model] for model in found.family_labels]
    strips = state_strips(found.dates[firsts], families, labels, n_states) | {"ygap": 4}
    share = np.add.reduceat(found.disagreement, firsts) / np.diff(firsts, append=len(found.dates))
    area = line(strips["x"], share, GREY, width=0.5, yaxis="y2", fill="tozeroy", name="Disagree")
    return figure(
        [strips, area],
        320,
        showlegend=False,
        xaxis={"type": "date", "anchor": "y2"},
        yaxis={"domain": [0.5, 1], "autorange": "reversed", "showgrid": False},
        yaxis2={
            "domain": [0, 0.44],
            "range": [0, 1],
            "tickformat": ".0%",
            "title": "Resamples<br>that differ",
        },
    )
