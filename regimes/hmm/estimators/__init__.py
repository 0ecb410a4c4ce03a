"""The models with scikit-learn's conventions and hmmlearn's names.

X is (rows, features), and NaN in it means missing. `lengths` splits it into sequences.
"""

from regimes.hmm.estimators.jump import JumpModel
from regimes.hmm.estimators.markov import GaussianHMM, StudentHMM

__all__ = ["GaussianHMM", "JumpModel", "StudentHMM"]
