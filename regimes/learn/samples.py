"""The small tables that come with scikit-learn."""

from functools import cache

import pandas as pd
from sklearn import datasets

#: Each sample's loader, and the name given to its target.
_SAMPLES = {
    "Iris": (datasets.load_iris, "species"),
    "Wine": (datasets.load_wine, "cultivar"),
    "Breast cancer": (datasets.load_breast_cancer, "diagnosis"),
    "Digits": (datasets.load_digits, "digit"),
}
SAMPLE_NAMES = tuple(_SAMPLES)


@cache
def sample_table(name: str) -> pd.DataFrame:
    """The target is the last column."""
    load, target = _SAMPLES[name]
    sample = load(as_frame=True)
    return sample.data.assign(**{target: sample.target_names[sample.target]})
