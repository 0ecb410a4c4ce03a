"""Compiled corrections that turn Gaussian densities and weights into Student-t ones."""

import math

from regimes.arrays import Floats
from regimes.hmm.compiler.kernels import kernel, part
from regimes.hmm.compiler.lanes import WIDTH, lane_sum, load, repeated, store
from regimes.hmm.compiler.vector_math import vector_exp, vector_log
from regimes.hmm.observations import Observations

#: Above 2 a state has a variance; past 200 it is Gaussian for any practical purpose.
MIN_DOF, MAX_DOF = 2.1, 200.0


@part
def _log_minus_digamma(x: float) -> float:
    shifted, total = x, 0.0
    while shifted < 12.0:  # the asymptotic series is good to 1e-11 from here
        total += 1.0 / shifted
        shifted += 1.0
    small = 1.0 / (shifted * shifted)
    series = 0.5 / shifted + small * (1.0 / 12.0 - small * (1.0 / 120.0 - small / 252.0))
    return series + total + math.log(x / shifted)


@part
def _observed(data: Observations, pattern: int) -> int:
    count = 0
    for i in range(data.patterns.shape[1]):
        count += int(data.patterns[pattern, i])
    return count


@kernel
def fatten_tails(
    data: Observations, peaks: Floats, tails: Floats, densities: Floats, spreads: Floats
) -> None:
    """Turn Gaussian log densities into Student-t ones, in place. `tails` is 1 / dof.

    `spreads` receives log(1 + squared distance / dof), which `weigh_down` needs.
    """
    for run in range(len(data.run_patterns)):
        p, first, stop = data.run_patterns[run], data.run_edges[run], data.run_edges[run + 1]
        d = _observed(data, p)
        for k in range(len(tails)):
            tail, gaussian_peak = tails[k], peaks[p, k]
            half_dof = 0.5 / tail
            power = half_dof + 0.5 * d
            peak = gaussian_peak - 0.5 * d * math.log(half_dof)
            peak += math.lgamma(power) - math.lgamma(half_dof)
            for t in range(first, stop, WIDTH):
                drop = gaussian_peak - load(densities, k, t, stop)
                spread = vector_log(1.0 + 2.0 * tail * drop)
                store(spreads, k, t, stop, spread)
                store(densities, k, t, stop, peak - power * spread)


@part
def weigh_down(
    data: Observations,
    tails: Floats,
    spreads: Floats,
    weights: Floats,
    masses: Floats,
    new_tails: Floats,
) -> None:
    """Multiply `weights` by each row's expected precision, and update the degrees of freedom.

    The weights as they came are added to `masses[pattern, state]`.
    """
    for k in range(len(tails)):
        dof = 1.0 / tails[k]
        mass = excess = 0.0
        for run in range(len(data.run_patterns)):
            p, first, stop = data.run_patterns[run], data.run_edges[run], data.run_edges[run + 1]
            d = _observed(data, p)
            at_mean = 1.0 + d / dof
            offset = _log_minus_digamma(0.5 * (dof + d)) - math.log(at_mean) - 1.0
            run_mass = run_excess = repeated(0.0)
            for t in range(first, stop, WIDTH):
                weight, spread = load(weights, k, t, stop), load(spreads, k, t, stop)
                precision = at_mean * vector_exp(0.0 - spread)
                run_mass += weight
                run_excess += weight * (precision + spread + offset)
                store(weights, k, t, stop, weight * precision)
            masses[p, k] += lane_sum(run_mass)
            mass += lane_sum(run_mass)
            excess += lane_sum(run_excess)
        # Solve log(dof / 2) - digamma(dof / 2) = excess / mass, whose left side is near 1 / dof.
        for _ in range(12):
            dof *= _log_minus_digamma(0.5 * dof) * mass / excess
            dof = min(dof, MAX_DOF) if dof > MIN_DOF else MIN_DOF
        new_tails[k] = 1.0 / dof
