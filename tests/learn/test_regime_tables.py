import numpy as np
import pytest

import regimes
from regimes.market.as_table import DATE, described, forecast
from regimes.market.fit.walk_forward import Schedule, walk
from regimes.market.settings import Settings


def walked_until(end):
    settings = Settings(start="2005-01-01", end=end)
    return walk(regimes.sample_prices("sp500"), settings, Schedule(refit_months=12))


@pytest.mark.parametrize(
    ("options", "gap"),
    [({}, 20), ({"windows": (5, 60)}, 60), ({"features": "daily"}, 1), ({"features": "risk"}, 250)],
)
def test_the_gap_covers_the_feature_windows(options, gap):
    detection = regimes.detect(regimes.sample_prices("sp500"), start="2012-01-01", **options)
    table = described(detection)
    assert table.gap == gap
    assert table.frame[table.target].tolist() == detection.table["regime"].tolist()


def test_a_forecast_is_judged_against_same_as_today():
    walked = walked_until("2012-12-31")
    table = forecast(walked)
    later, today = (table.frame[name].cat.codes.to_numpy() for name in (table.target, table.today))
    np.testing.assert_array_equal([later, today], [walked.labels[20:], walked.labels[:-20]])

    options = {"time": DATE, "gap": table.gap, "today": table.today, "models": ["lda"]}
    result = regimes.compare_classifiers(table.frame, table.target, **options)
    folds = result.task.validation.folds
    assert min(test[0] - train[-1] for train, test in folds) > 40
    expected = np.mean([np.mean(later[test] == today[test]) for _, test in folds])
    assert result.scores.at["same_as_today", "accuracy"] == pytest.approx(expected)


def test_later_prices_change_no_earlier_row():
    short, long = (forecast(walked_until(end)).frame for end in ("2010-06-30", "2012-12-31"))
    for name, column in short.items():
        values = (c.cat.codes if column.dtype == "category" else c for c in (column, long[name]))
        early, late = values
        np.testing.assert_array_equal(early, late[: len(early)])
