"""The Backtest page: whether acting on the regimes, as known at the time, paid."""

from regimes.ui.market.backtest import choose_backtest, show_performance, show_records
from regimes.ui.market.source import choose_market
from regimes.ui.shell import page

with page("Backtest"):
    market = choose_market()
    market.introduce("Backtest: ")
    result = choose_backtest(market)
    show_performance(result)
    show_records(market, result)
