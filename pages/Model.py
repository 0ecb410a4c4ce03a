"""The Model page: can these regimes be trusted?"""

from regimes.ui.market.model import show_inner_workings, show_reality_check
from regimes.ui.market.source import choose_market
from regimes.ui.shell import page

with page("Model"):
    market = choose_market()
    market.introduce("Model: ")
    show_reality_check(market)
    show_inner_workings(market.modelled)
