"""One compiled step of EM: densities, both passes and the update, with no return to Python.

The objective is the log-likelihood plus priors on the probabilities and on the emissions. They are
faint unless the recipe gives one. A row's weight applies to real and imagined rows alike, so it
drops out of the update.
"""

import math

from regimes.arrays import Floats
from regimes.hmm.compiler.kernels import inlined, part
from regimes.hmm.compiler.lanes import WIDTH, load, store
from regimes.hmm.em.packing import unpack
from regimes.hmm.em.workspace import Room, Rules
from regimes.hmm.emissions.gaussian_kernels import Densities, Moments, fill_moments
from regimes.hmm.emissions.student_t_kernels import fatten_tails, weigh_down
from regimes.hmm.inference.recursions import Chain
from regimes.hmm.observations import Observations

_unpack = part(unpack)


@part
def _log_prior(rules: Rules, vector: Floats, means: Floats, swept: Floats, peaks: Floats) -> float:
    """`swept` and `peaks` are for complete rows, where `swept` is minus the inverse covariance."""
    n, d = swept.shape[0], swept.shape[1]
    total = 0.0
    for i in range(n + n * n):
        total += rules.pseudo_counts[i] * math.log(vector[i])
    for k in range(n):
        density = peaks[k]
        for i in range(d):
            total += 0.5 * rules.row_weight * rules.ridge * swept[k, i, i]
            for j in range(d):
                density += 0.5 * swept[k, i, j] * _prior_product(rules, means, k, i, j)
        total += rules.row_weight * rules.prior_rows[k] * density
    return total


@inlined
def _prior_product(rules: Rules, means: Floats, k: int, i: int, j: int) -> float:
    """An imagined row's expected product of two features' distances from the state's means."""
    first, second = rules.prior_means[k, i] - means[k, i], rules.prior_means[k, j] - means[k, j]
    return rules.prior_covariances[k, i, j] + first * second  # type: ignore[no-any-return]


@part
def _add_prior_rows(rules: Rules, means: Floats, complete: Floats, rows: Floats) -> None:
    n, d = means.shape
    for k in range(n):
        imagined = rules.prior_rows[k]
        rows[k] += imagined
        complete[k, d, d] += imagined
        for i in range(d):
            complete[k, d, i] += imagined * (rules.prior_means[k, i] - means[k, i])
            for j in range(i + 1):
                complete[k, i, j] += imagined * _prior_product(rules, means, k, i, j)


@part
def _weigh_evidence(rules: Rules, densities: Floats) -> None:
    n, stop = densities.shape
    for k in range(n):
        alarmed = k < n - 1 and rules.alarms.size > 0
        if alarmed or rules.row_weight != 1.0:
            for t in range(0, stop, WIDTH):
                evidence = load(densities, k, t, stop) * rules.row_weight
                if alarmed:
                    evidence -= load(rules.alarms, 0, t, stop)
                store(densities, k, t, stop, evidence)


@part
def normalise_probabilities(vector: Floats, n: int) -> None:
    """The start probabilities and the transition rows are the first n + 1 runs of n values."""
    for row in range(0, n + n * n, n):
        total = 0.0
        for i in range(row, row + n):
            total += vector[i]
        for i in range(row, row + n):
            vector[i] /= total


@part
def _has_narrow_state(rules: Rules, swept: Floats) -> bool:
    """Compares each feature's variance given the others, so collinear features are no collapse."""
    n, d = swept.shape[0], swept.shape[1]
    for i in range(d):
        average = 0.0
        for k in range(n):
            average -= 1.0 / (swept[k, i, i] * n)
        for k in range(n):
            if -1.0 / swept[k, i, i] < rules.min_variance_ratio * average:
                return True
    return False


@part
def _update_emissions(
    rules: Rules, complete: Floats, rows: Floats, old_means: Floats, means: Floats, covars: Floats
) -> None:
    n, d = means.shape
    for i in range(d):
        for k in range(n):
            means[k, i] = old_means[k, i] + complete[k, d, i] / complete[k, d, d]
        for j in range(i + 1):
            pooled = pooled_rows = 0.0
            for k in range(n):
                scatter = (
                    complete[k, i, j] - complete[k, d, i] * complete[k, d, j] / complete[k, d, d]
                )
                if i == j:
                    scatter += rules.ridge
                elif rules.diagonal:
                    scatter = 0.0
                covars[k, i, j] = scatter / rows[k]
                pooled += scatter
                pooled_rows += rows[k]
            for k in range(n):
                if rules.tied:
                    covars[k, i, j] = pooled / pooled_rows
                covars[k, j, i] = covars[k, i, j]


@part
def em_step(
    fill_log_densities: Densities,
    chain: Chain,
    add_moments: Moments,
    data: Observations,
    rules: Rules,
    vector: Floats,
    updated: Floats,
    room: Room,
    spreads: Floats | None,
) -> float:
    """Fill `updated`, and return the objective at `vector`: NaN if a state there has collapsed."""
    n, d, n_patterns = rules.n_states, data.columns.shape[0], data.patterns.shape[0]
    start, transitions, means, covariances, tails = _unpack(vector, n, d)
    new_start, new_transitions, new_means, new_covariances, new_tails = _unpack(updated, n, d)
    densities, smoothed, swept, peaks, masses, moments, _ = room
    if not fill_log_densities(data, means, covariances, swept, peaks, densities):
        return math.nan
    if _has_narrow_state(rules, swept[0]):
        return math.nan

    if spreads is not None:
        fatten_tails(data, peaks, tails, densities, spreads)
    _weigh_evidence(rules, densities)
    for i in range(len(updated)):  # the counts of starts and transitions begin at their prior
        updated[i] = rules.pseudo_counts[i] if i < n + n * n else 0.0
    objective = _log_prior(rules, vector, means, swept[0], peaks[0])
    objective += chain(start, transitions, densities, data.edges, smoothed, new_transitions, True)
    for sequence in range(len(data.edges) - 1):
        for k in range(n):
            new_start[k] += smoothed[k, data.edges[sequence]]
    normalise_probabilities(updated, n)

    masses[:] = moments[:] = 0.0
    if spreads is not None:
        weigh_down(data, tails, spreads, smoothed, masses, new_tails)
    add_moments(data, means, smoothed, moments)
    for k in range(n):
        for p in range(n_patterns):
            if spreads is None:
                masses[p, k] = moments[p, k, d, d]
            masses[-1, k] += masses[p, k]
        if not masses[-1, k] >= rules.min_rows:
            return math.nan
    fill_moments(data.patterns, swept, moments, masses, moments[-1])
    _add_prior_rows(rules, means, moments[-1], masses[-1])
    _update_emissions(rules, moments[-1], masses[-1], means, new_means, new_covariances)
    return objective
