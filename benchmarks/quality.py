"""How good the answers are: trading, false alarms and state counts."""

import numpy as np

import regimes
from inputs import as_prices, histories, simulate
from measure import main
from regimes.data.samples import STOCKS

SCORED_FROM = {
    "sp500": "1990-01-01",
    "dax": "2004-01-01",
    "shanghai": "2001-01-01",
    "bitcoin": "2017-07-01",
}
COLUMNS = ("Buy and hold", "200-bar average", "Volatility target", "`classic`", "`risk`")


def table(title: str, columns: tuple[str, ...], rows: dict[str, list[str]]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for label, cells in rows.items():
        print(f"| {label} | {' | '.join(cells)} |", flush=True)


def strategies(prices: regimes.Prices, score_from: str | None = None) -> np.ndarray:
    classic, risk = (
        regimes.backtest(prices, features=features, score_from=score_from, splits="keep").strategies
        for features in ("classic", "risk")
    )
    regime, *rules = classic.values()
    return np.array(
        [
            (f.sharpe, 100 * f.max_drawdown, f.switches_per_year)
            for f in (*rules, regime, risk["regimes"])
        ]
    )


def trading() -> None:
    markets = histories()
    figures = {
        f"{name}, from {date[:7]}": strategies(markets[name], date)
        for name, date in SCORED_FROM.items()
    }
    figures["Mean of the four"] = np.mean(list(figures.values()), axis=0)
    figures["Nasdaq sample"] = strategies(regimes.sample_prices("nasdaq"))
    figures["Mean of the 20 sample stocks"] = np.mean(
        [strategies(regimes.sample_prices(s)) for s in STOCKS], axis=0
    )
    cells = {
        label: [f"{s:.2f} / {d:.0f} / {w:.1f}" for s, d, w in rows]
        for label, rows in figures.items()
    }
    table("Sharpe / drawdown % / switches a year", COLUMNS, cells)


def false_alarms() -> None:
    passed = sum(
        regimes.check(as_prices(simulate(2500, [0.01], seed=seed))).passed for seed in range(100)
    )
    print(f"\nReality check: p ≤ 0.05 on {passed} of 100 fat-tailed random walks of 2,500 days.")


def state_counts() -> None:
    for truth in ((0.006, 0.02), (0.005, 0.012, 0.03)):
        trials = (as_prices(simulate(5000, truth, seed=seed)) for seed in range(100, 150))
        chosen = [
            regimes.compare_models(p, feature_sets=["daily"]).recommended["states"] for p in trials
        ]
        print(f"\nVolatilities {truth}: right in {chosen.count(len(truth))} of 50.")


if __name__ == "__main__":
    main(trading, false_alarms, state_counts)
