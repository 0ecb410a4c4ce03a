"""How good the answers are: regimes, trading, false alarms and state counts."""

import numpy as np
import pandas as pd

import regimes
from inputs import as_prices, shared, simulate
from measure import main, timed
from regimes.data.samples import STOCKS

SPELLINGS = {
    "Risk explained": "{:.2f}",
    "Ordered": "{:.0%}",
    "Changes a year": "{:.1f}",
    "Overconfidence": "{:+z.2f}",
    "Firm calls kept": "{:.0%}",
    "Sharpe gain": "{:+z.2f}",
    "Drawdown ratio": "{:.2f}",
    "Trades a year": "{:.1f}",
}
SETTINGS = {
    "`--plain`": {"plain": True},
    "`--features price`": {"features": "price"},
    "`--features daily`": {"features": "daily"},
    "`--features risk`": {"features": "risk"},
    "`--model student-t`": {"model": "student-t"},
    "`--model jump`": {"model": "jump"},
    "`--states 2`": {"states": 2},
    "`--states 4`": {"states": 4},
}


def table(title: str, columns: tuple[str, ...], rows: dict[str, list[str]]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for label, cells in rows.items():
        print(f"| {label} | {' | '.join(cells)} |", flush=True)


def markets() -> dict[str, regimes.Prices]:
    paths = sorted(shared("markets").iterdir())
    return {path.name.partition(".")[0]: regimes.read_prices(path) for path in paths}


def figures(prices: regimes.Prices, refit_months: float = 1, **settings: object) -> pd.Series:
    result = regimes.backtest(prices, refit_months=refit_months, splits="keep", **settings)
    calls = result.table.set_index("date")
    variance = (np.log1p(calls["return"]) ** 2).rolling(20).mean().shift(-20)
    risk = np.log(variance[variance > 1e-12])
    chances = calls.filter(regex=r"^p\d").loc[risk.index]
    left = risk - chances @ np.linalg.lstsq(chances, risk)[0]
    steps = np.diff(risk.groupby(calls["state"]).mean().reindex(range(chances.shape[1]))) / 2

    late = calls[len(calls) // 2 :]
    hindsight = regimes.detect(prices, splits="keep", **settings).table.set_index("date")["state"]
    stated, kept = late[chances.columns].max(axis=1), late["state"] == hindsight.reindex(late.index)
    held = result.strategies["buy_and_hold"]
    found = {
        "Risk explained": 1 - left.var() / risk.var(),
        "Ordered": float((steps >= np.log(1.15)).all()),
        "Changes a year": (calls["state"].diff().dropna() != 0).sum() / result.ledger.years,
        "Overconfidence": stated.mean() - kept.mean(),
        "Firm calls kept": kept[stated > 0.95].mean(),
    }
    for name, rule in result.strategies.items():
        prefix = "" if name == "regimes" else f"{name} "
        found[f"{prefix}Sharpe gain"] = rule.sharpe - held.sharpe
        found[f"{prefix}Drawdown ratio"] = rule.max_drawdown / held.max_drawdown
        found[f"{prefix}Trades a year"] = rule.switches_per_year
    return pd.Series(found)


def spelled(row: pd.Series, prefix: str = "", first: int = 0) -> list[str]:
    return [form.format(row[prefix + name]) for name, form in list(SPELLINGS.items())[first:]]


def default() -> None:
    rows = pd.DataFrame({name: figures(prices) for name, prices in markets().items()}).T
    stocks = pd.DataFrame([figures(regimes.sample_prices(symbol)) for symbol in STOCKS])
    means = {"**Mean of the 24**": rows.mean(), "Mean of the 20 sample stocks": stocks.mean()}
    cells = {name: spelled(row) for name, row in [*rows.iterrows(), *means.items()]}
    table("Market", tuple(SPELLINGS), cells)
    rules = ("", "constant_weight ", "moving_average ", "volatility_target ")
    cells = {rule or "regimes": spelled(rows.mean(), rule, first=5) for rule in rules}
    table("Rule", tuple(SPELLINGS)[5:], cells)


def other_settings() -> None:
    histories = markets().values()
    cells = {
        label: spelled(pd.DataFrame([figures(p, 12, **settings) for p in histories]).mean())
        for label, settings in ({"Default": {}} | SETTINGS).items()
    }
    table("Yearly refits", tuple(SPELLINGS), cells)


def outside_series() -> None:
    prices = regimes.read_prices(shared("markets") / "SPX.csv.gz").between("1990-01-01")
    vix, stress, curve = (
        regimes.read_series(shared("series") / f"{name}.csv")
        for name in ("vix", "STLFSI4", "T10Y2Y")
    )
    three = [regimes.Extra(vix, "log"), regimes.Extra(stress), regimes.Extra(curve)]
    days = prices.frame.index
    walks = [
        pd.Series(np.random.default_rng(n).normal(size=len(days)).cumsum(), days)
        for n in range(100)
    ]
    choices = {
        "None": {},
        "VIX": {"extra": vix},
        "VIX, log": {"extra": three[0]},
        "VIX alone": {"extra": vix, "features": "none"},
        "Stress index": {"extra": three[1]},
        "Treasury curve": {"extra": three[2]},
        "Three random walks": {"extra": walks[:3]},
    }
    cells = {}
    for label, settings in choices.items():
        verdicts = regimes.detect(prices, **settings).extras.get("verdict", ["–"])
        cells[label] = [*spelled(figures(prices, **settings)), ", ".join(sorted(set(verdicts)))]
    table("Outside series", (*SPELLINGS, "Verdict"), cells)

    for features in ("classic", "none"):
        helped = sum(
            regimes.detect(prices, features=features, extra=w).extras["helped"].item()
            for w in walks
        )
        passed = 0
        for seed, walk in enumerate(walks):
            noise = simulate(2500, [0.01], seed=seed)
            extra = walk[: len(noise)].set_axis(noise.index)
            passed += regimes.check(as_prices(noise), features=features, extra=extra).passed
        print(f"\nFeatures {features}, 100 random series: {helped} help, and {passed} pass.")
    for label, extra in (("no series", None), ("three", three)):
        timing = timed(lambda extra=extra: regimes.backtest(prices, extra=extra).summary(), 7)
        print(f"\nA backtest and its summary, with {label}: {timing.seconds:.2f} s.")


def false_alarms() -> None:
    walks = [as_prices(simulate(2500, [0.01], seed=seed)) for seed in range(100)]
    passed = sum(regimes.check(prices).passed for prices in walks)
    named = sum(not regimes.detect(prices).current.noise for prices in walks)
    print(
        f"\nOf 100 random walks, {passed} pass the reality check and {named} get a named reading."
    )


def state_counts() -> None:
    for truth in ((0.006, 0.02), (0.005, 0.012, 0.03)):
        trials = (as_prices(simulate(5000, truth, seed=seed)) for seed in range(100, 150))
        chosen = [
            regimes.compare_models(p, feature_sets=["daily"]).recommended["states"] for p in trials
        ]
        print(f"\nVolatilities {truth}: right in {chosen.count(len(truth))} of 50.")


if __name__ == "__main__":
    main(default, other_settings, outside_series, false_alarms, state_counts)
