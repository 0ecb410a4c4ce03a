"""A model's parameters as plain numbers and lists, and back."""

from typing import Any

import numpy as np

from regimes.arrays import Floats
from regimes.hmm.contract import Model
from regimes.hmm.emissions.gaussian import Gaussian
from regimes.hmm.emissions.student_t import StudentT
from regimes.hmm.jump.model import Jump
from regimes.hmm.markov import HiddenMarkov

_TINY = 1e-300


def parameters_of(model: Model) -> dict[str, Any]:
    """None stands for the centre of a jump model's unused state."""
    values: dict[str, Any] = {"transitions": model.transitions, "means": model.means}
    if isinstance(model, Jump):
        values |= {"scale": model.scale, "penalty": model.penalty, "sharpness": model.sharpness}
    elif isinstance(model, HiddenMarkov):
        values |= {"covariances": model.emissions.covariances, "start": model.start}
        values |= {"row_weight": model.row_weight}
        if isinstance(model.emissions, StudentT):
            values["dof"] = model.emissions.dof
    else:
        raise NotImplementedError(f"{type(model).__name__} has no stored form.")
    arrays = {name: np.asarray(one, np.float64) for name, one in values.items()}
    return {name: np.ma.masked_invalid(one).tolist() for name, one in arrays.items()}


def model_from(family: str, parameters: dict[str, Any], n_states: int, n_features: int) -> Model:
    """Raises ValueError for what no fit could give. The kernels check no bounds themselves."""
    k, d = n_states, n_features
    transitions = _chances(parameters, "transitions", k, k)
    if family == "jump":
        means = numbers_in(parameters, "means", k, d, gaps=True)
        penalty = float(numbers_in(parameters, "penalty", least=0))
        sharpness = float(numbers_in(parameters, "sharpness", least=_TINY))
        scale = numbers_in(parameters, "scale", d, least=_TINY)
        return Jump(means, scale, penalty, transitions, sharpness)
    means, spread = (
        numbers_in(parameters, "means", k, d),
        numbers_in(parameters, "covariances", k, d, d),
    )
    np.linalg.cholesky(spread)
    emissions = Gaussian(means, spread)
    if family == "student-t":
        emissions = StudentT(means, spread, numbers_in(parameters, "dof", k, least=_TINY))
    row_weight = float(numbers_in(parameters, "row_weight", least=_TINY))
    return HiddenMarkov(_chances(parameters, "start", k), transitions, emissions, row_weight)


def numbers_in(
    parameters: dict[str, Any], name: str, *shape: int, least: float = -np.inf, gaps: bool = False
) -> Floats:
    """The array under a name, which must have that shape."""
    values = np.array(parameters[name], np.float64)
    known = values[~np.isnan(values)] if gaps else values
    if values.shape != shape or not known.size or not (np.isfinite(known) & (known >= least)).all():
        raise ValueError(f"{name} has the wrong size, or an impossible value")
    return values


def _chances(parameters: dict[str, Any], name: str, *shape: int) -> Floats:
    values = numbers_in(parameters, name, *shape, least=0)
    if not np.allclose(values.sum(axis=-1), 1):
        raise ValueError(f"{name} does not add up to 1")
    return values
