"""A list of symbols over time."""

from regimes.charts.style import RED, Figure, as_text, date_labels, faded, figure, state_colours
from regimes.charts.traces import dots, line, state_strips
from regimes.market.fit.ladder import regime_names
from regimes.market.watchlist.board import Watchlist, turbulent_share
from regimes.words.watchlist import MOST_STRIPS

_GAP_PIXELS = 16


def timeline_chart(
    watchlist: Watchlist, years: float | None, strip_pixels: int = 18, share_pixels: int = 90
) -> Figure:
    """The turbulent share of the symbols with clear regimes, above strips for the first ones."""
    dates, states = watchlist.timeline(years)
    n_states = watchlist.settings.states
    symbols = [as_text(one.symbol) for one in watchlist.ranked[:MOST_STRIPS]]
    strips = state_strips(dates, symbols, states[:MOST_STRIPS], n_states) | {"ygap": 2}
    clear = [not one.current.noise for one in watchlist.ranked]
    share = line(strips["x"], turbulent_share(states[clear], n_states), RED, width=1, yaxis="y2")
    share |= {
        "fill": "tozeroy",
        "fillcolor": faded(RED, 0.25),
        "showlegend": False,
        "name": "",
        "hovertemplate": "%{x|%Y-%m-%d}: %{y:.0%}",
    }
    legend = [
        dots([None], [None], colour, 10, name=rank, yaxis="y2")
        for rank, colour in zip(regime_names(n_states), state_colours(n_states), strict=True)
    ]
    total = strip_pixels * len(symbols) + _GAP_PIXELS + share_pixels
    return figure(
        [strips, share, *legend],
        total + 80,
        xaxis={"type": "date", "range": date_labels(dates[[0, -1]]).tolist()},
        yaxis={
            "domain": [0, strip_pixels * len(symbols) / total],
            "type": "category",
            "autorange": "reversed",
            "dtick": 1,
            "showgrid": False,
        },
        yaxis2={
            "domain": [1 - share_pixels / total, 1],
            "range": [0, 1],
            "tickformat": ".0%",
            "title": "Turbulent",
        },
    )
