"""The risk forecast: its constants, and its accuracy and speed against GJR-GARCH."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
from arch import arch_model
from scipy.optimize import minimize

import regimes
from inputs import histories, shared
from measure import header, main, row, timed
from regimes.data.samples import STOCKS
from regimes.market.fit.study import Study, hindsight_study
from regimes.market.risk import forecast
from regimes.market.risk.forecast import FORECAST_BARS, Weights, mean_ahead
from regimes.market.risk.series import RiskSeries, risk_series
from regimes.market.risk.signals import signals_of
from regimes.market.settings import Settings
from regimes.market.validation.coverage import dynamic_quantile_p
from regimes.market.validation.risk_record import LimitRecord, qlike

FIRST = 756  # three years, as in a backtest
#: Chance, then the value at risk and shortfall of a Student-t(5) of unit variance.
TAILS = ((0.01, 2.606, 3.449), (0.025, 1.991, 2.728))


def study_of(prices: regimes.Prices) -> Study:
    return hindsight_study(prices, Settings(splits="keep"))


@cache
def markets() -> list[Study]:
    return [study_of(regimes.read_prices(path)) for path in sorted(shared("markets").iterdir())]


def without_ranges(study: Study) -> RiskSeries:
    return RiskSeries(study, None, forecast.forecast_of(study.bars.evened))


def fit_weights(studies: list[Study], bars: int) -> Weights:
    """Each market counts alike, once with its ranges and once without."""
    parts = []
    for study in studies:
        returns = study.bars.evened.settled
        outcome = mean_ahead(-returns if bars == 1 else returns**2, bars)
        rows = FIRST + np.flatnonzero(np.isfinite(outcome[FIRST:]))
        for ranges in (risk_series(study).ranges, None):
            signals = signals_of(study.bars.evened, ranges)
            share = np.full(len(rows), 0.5 / len(rows) / len(studies))
            parts.append((signals.memories[rows], signals.tilts[rows], outcome[rows], share))
    memories, tilts, outcome, share = map(np.concatenate, zip(*parts, strict=True))
    split = memories.shape[1]

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        blend = memories @ weights[:split]
        variance = blend * np.exp(tilts @ weights[split:])
        if bars == 1:  # Fissler and Ziegel's score of a value at risk with its shortfall
            losses = outcome / np.sqrt(variance)
            excess = np.mean([(losses - v).clip(0) / (c * e) for c, v, e in TAILS], axis=0)
            pull = np.mean([(losses > v) * losses / (c * e) for c, v, e in TAILS], axis=0)
            loss, slope = 2 * excess + np.log(variance), 1 - pull
        else:  # QLIKE
            loss, slope = outcome / variance + np.log(variance), 1 - outcome / variance
        return share @ loss, np.append((share * slope / blend) @ memories, (share * slope) @ tilts)

    start = np.append(np.full(split, 0.4), np.zeros(tilts.shape[1]))
    bounds = [(0.01, None)] * split + [(None, None)] * tilts.shape[1]
    found = minimize(objective, start, jac=True, bounds=bounds, tol=1e-12).x.round(2).tolist()
    return Weights(tuple(found[:split]), tuple(found[split:]))


def constants() -> None:
    for name, bars in (("NEXT_BAR", 1), ("NEXT_MONTH", FORECAST_BARS)):
        found = fit_weights(markets(), bars)
        print(
            f"{name} = {found}  # {'as' if found == getattr(forecast, name) else 'NOT as'} shipped"
        )


def yearly_fits(returns: np.ndarray) -> Iterator[tuple[int, object]]:
    """GJR-GARCH(1,1) with Student-t errors, each fitted to the rows before its year."""
    for start in range(FIRST, len(returns), 252):
        model = arch_model(returns[: start + 252], mean="Zero", o=1, dist="t", rescale=False)
        yield start, model.fit(last_obs=start, disp="off", show_warning=False)


@cache
def garch(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """From row FIRST on: 20-bar variance, and the 99% limit by filtered historical simulation."""
    returns = np.nan_to_num(study.bars.evened.settled)
    unit, variances, limits = returns[:FIRST].std(), [], []
    for start, fit in yearly_fits(returns / unit):
        path = fit.forecast(horizon=FORECAST_BARS, start=start).variance.to_numpy() * unit**2
        variances.append(path.mean(axis=1))
        limits.append(-np.expm1(np.nanquantile(fit.std_resid, 0.01) * np.sqrt(path[:, 0])))
    return np.concatenate(variances), np.concatenate(limits)


def scores(series: RiskSeries) -> dict[str, float]:
    returns, (variance, rival) = series.forecast.returns[FIRST:], garch(series.study)
    record, realised = LimitRecord(series, len(returns)), mean_ahead(returns**2, FORECAST_BARS)
    rival = rival[:-1][np.isfinite(returns[1:])]
    loss, limit = record.losses[["loss", "var_99"]].to_numpy().T
    ours, theirs = (np.mean(((loss > v) - 0.01) * (loss - v)) for v in (limit, rival))
    found = record.breaches.iloc[-1]
    return {
        "QLIKE ratio": qlike(realised, series.forecast.next_month[FIRST:])
        / qlike(realised, variance),
        "Quantile loss ratio": ours / theirs,
        "Breached, %": 100 * found["rate"],
        "In storms, %": 100 * found["storm_rate"],
        "Passes": found["dynamic_quantile_p"] > 0.05,
        "GARCH passes": dynamic_quantile_p(loss > rival, rival, 0.01) > 0.05,
        "Loss over shortfall": found["loss_over_shortfall"],
        "20-bar 95% breached, %": 100 * record.breach_rate_20,
    }


def accuracy() -> None:
    groups = {
        "Markets": [scores(risk_series(study)) for study in markets()],
        "Markets, closes alone": [scores(without_ranges(study)) for study in markets()],
        "Sample stocks": [scores(risk_series(study_of(regimes.sample_prices(s)))) for s in STOCKS],
    }
    shipped, crossed = (forecast.NEXT_BAR, forecast.NEXT_MONTH), []
    for half in (0, 1):
        fitted = (fit_weights(markets()[half::2], bars) for bars in (1, FORECAST_BARS))
        forecast.NEXT_BAR, forecast.NEXT_MONTH = fitted
        crossed += [scores(risk_series(study)) for study in markets()[1 - half :: 2]]
    forecast.NEXT_BAR, forecast.NEXT_MONTH = shipped
    groups["Markets, constants from the other half"] = crossed
    means = {}
    for name, rows in groups.items():
        table = pd.DataFrame(rows).astype(float)
        means[name] = table.mean()
        means[name].update(np.exp(np.log(table.filter(like="ratio")).mean()))
    print(pd.DataFrame(means).round(3).to_string())


def added_by_regimes() -> None:
    results = (regimes.backtest(study.prices, splits="keep") for study in markets())
    losses = pd.DataFrame(result.risk_record.volatility_losses for result in results)
    ratios = losses["with_regimes"] / losses["forecast"]
    print(
        f"\nQLIKE with the regimes over that without: {np.exp(np.log(ratios).mean()):.3f}, from "
        f"{ratios.min():.3f} to {ratios.max():.3f}; lower on {(ratios < 1).sum()} of {len(ratios)}."
    )


def speed() -> None:
    header("Walk-forward risk over 30 years", "arch, yearly refits")
    prices = histories()["sp500"]
    study = study_of(prices.between(prices.frame.index[-FIRST - 30 * 252]))
    rows, returns = len(study.bars.dates) - FIRST, 100 * np.nan_to_num(study.bars.evened.settled)

    def ours() -> object:
        series = risk_series(study)
        month = series.volatility(rows), series.losses(rows, FORECAST_BARS, 0.05)
        return month, series.next_bar_columns(rows)

    peer = timed(lambda: list(yearly_fits(returns)), 5)
    row("Every risk column of `backtest`", timed(ours, 5), peer, "the peer's fits alone")


if __name__ == "__main__":
    main(constants, accuracy, added_by_regimes, speed)
