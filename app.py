"""The Regimes page: the latest reading, the chart, and what lies behind them."""

from regimes.ui.market.details import show_details
from regimes.ui.market.overview import choose_labelling, show_chart, show_reading, show_verdict
from regimes.ui.market.source import choose_market
from regimes.ui.shell import page

with page("Regimes"):
    market = choose_market(saved_models=True)
    market.introduce()
    layout, labelling = choose_labelling(market)
    show_reading(layout, market, labelling)
    show_chart(layout, market, labelling)
    show_details(market, labelling)
    show_verdict(layout, market, labelling)  # last, because it is slow
