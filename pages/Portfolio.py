"""The Portfolio page: what the holdings do in each regime, and what they could lose."""

from regimes.ui.portfolio.details import show_details
from regimes.ui.portfolio.overview import show_overview
from regimes.ui.portfolio.source import choose_portfolio
from regimes.ui.shell import page

with page("Portfolio"):
    chosen = choose_portfolio()
    show_overview(chosen)
    show_details(chosen)
