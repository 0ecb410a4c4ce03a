"""Results as the objects that `--json` prints."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from regimes.cli.output import explain
from regimes.data.history import Prices
from regimes.errors import Notice

if TYPE_CHECKING:  # `inspect` has no use for the engine, which is slow to import
    from regimes.market.backtesting import Backtest
    from regimes.market.detection import Detection
    from regimes.market.reality import RealityCheck
    from regimes.market.watchlist import Watchlist

Record = dict[str, Any]


def of_prices(prices: Prices, notices: tuple[Notice, ...]) -> Record:
    """What was read."""
    frame, origin = prices.frame, prices.origin
    first, last = prices.spacing.iso(frame.index[[0, -1]])
    return {
        "rows": len(frame),
        "first_date": first,
        "last_date": last,
        "last_price": float(frame["price"].iloc[-1]),
        "last_volume": float(frame["volume"].iloc[-1]),
        "sheet": origin.sheet,
        "date_column": origin.date_column,
        "price_column": origin.price_column,
        "volume_column": origin.volume_column,
        "symbol": origin.symbol,
        "symbols": origin.symbols,
        "bars_per_year": prices.spacing.bars_per_year,
        "left_out": dict(origin.left_out),
        "digest": prices.digest,
        "notices": [asdict(notice) for notice in notices],
    }


def of_detection(detection: "Detection") -> Record:
    """Regimes in hindsight."""
    from regimes.market.outlook import expected_volatility
    from regimes.market.summary import regime_table

    study, stop = detection.study, detection.states.fit.stop
    table = regime_table(detection).rename(columns={"regime": "name"})
    return of_prices(study.prices, detection.notices) | {
        "features": study.settings.features,
        "model": study.settings.model,
        "log_likelihood": detection.log_likelihood,
        "converged": stop is stop.CONVERGED,
        "stop_reason": str(stop),
        "states": table.reset_index(names="state").to_dict("records"),
        "transition_matrix": detection.states.model.transitions.tolist(),
        "current": asdict(detection.current),
        "volatility_forecast": expected_volatility(detection)[0],
    }


def of_backtest(result: "Backtest") -> Record:
    """`bars_per_year` is that of the first training window, which the forecasts use."""
    study = result.walked.study
    return of_prices(study.prices, result.walked.notices) | {
        "bars_per_year": study.spacing.bars_per_year,
        "strategies": {name: asdict(figures) for name, figures in result.strategies.items()},
        "years": result.ledger.years,
        "scored_bars_per_year": result.ledger.bars_per_year,
        "scored_from": study.spacing.iso(result.dates[:1])[0],
        "sharpe_gaps": {name: asdict(gap) for name, gap in result.sharpe_gaps.items()},
        "verdict": result.verdict,
        "current": asdict(result.walked.current),
    }


def of_check(result: "RealityCheck") -> Record:
    """The reality check."""
    return {
        "p_value": result.p_value,
        "verdict": result.verdict,
        "passed": result.passed,
        "explained": result.real,
        "explained_by_shuffles": result.shuffled.tolist(),
        "explained_by_recent_volatility": result.recent_volatility,
        "added_to_recent_volatility": result.added,
        "added_p_value": result.added_p_value,
        "notices": [asdict(notice) for notice in result.study.notices],
    }


def of_watchlist(watchlist: "Watchlist") -> Record:
    """Recent changes first."""
    results = [
        {
            "symbol": one.symbol,
            "current": asdict(one.current),
            "changed": one.changed(watchlist.lookback),
            "previous_regime": one.previous(watchlist.lookback),
            "change_chance": one.change_chance,
            "volatility_forecast": one.volatility,
            "digest": one.digest,
            "notices": [asdict(notice) for notice in one.notices],
        }
        for one in watchlist.ranked
    ]
    failures = [{"symbol": one.symbol, "message": explain(one.error)} for one in watchlist.failures]
    return {"results": results, "failures": failures}
