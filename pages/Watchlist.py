"""The Watchlist page: which symbols changed regime."""

from regimes.ui.market.chosen_list import choose_list
from regimes.ui.market.watchlist import show_failures, show_watchlist
from regimes.ui.shell import page

with page("Watchlist"):
    chosen = choose_list()
    watchlist = chosen.scanned()
    show_watchlist(chosen, watchlist)
    show_failures(chosen, watchlist)
