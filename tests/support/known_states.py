"""Rows drawn from three known states, for the engine's tests."""

from functools import partial

import numpy as np

from regimes import GaussianHMM, JumpModel, StudentHMM

# Episodes here last about 50 rows, too briefly for the default penalty.
FAMILIES = [GaussianHMM, StudentHMM, partial(JumpModel, jump_penalty=5.0)]


def truth(family=GaussianHMM):
    model = family(3)
    model.startprob_ = np.full(3, 1 / 3)
    model.transmat_ = 0.97 * np.eye(3) + 0.01
    model.means_ = np.array([[-4.0, 0.0], [0.0, 5.0], [6.0, -1.0]])
    model.covars_ = np.array([[[1, 0.6], [0.6, 1]], [[2, -1], [-1, 2]], [[4, 0], [0, 3.0]]])
    model.dof_ = np.array([4.0, 8.0, 5.0])
    return model


X, STATES = truth().sample(2000)
