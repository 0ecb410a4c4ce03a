"""The Watchlist page: which symbols changed regime."""

from regimes.ui.shell import page
from regimes.ui.watchlist.chosen_list import choose_list
from regimes.ui.watchlist.results import show_failures, show_watchlist

with page("Watchlist"):
    chosen = choose_list()
    watchlist = chosen.scanned()
    show_watchlist(chosen, watchlist)
    show_failures(chosen, watchlist)
