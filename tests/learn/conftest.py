import numpy as np
import pandas as pd
import pytest

from regimes.learn.samples import sample_table


@pytest.fixture
def iris():
    return sample_table("Iris").copy()


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def table(random):
    """Two overlapping classes, of which only `signal` tells."""
    side = np.arange(200) % 2
    return pd.DataFrame(
        {
            "signal": 2 * side + random.normal(size=200),
            "noise": random.normal(size=200),
            "label": np.where(side, "up", "down"),
        }
    )
