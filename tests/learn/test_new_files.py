"""A file to score or to test on is read as the training file was."""

import pytest

import regimes
from regimes.data.tables import Upload


def file(*lines):
    return Upload("file.csv", "\n".join(lines).encode())


@pytest.mark.parametrize(
    ("cells", "values", "mark"),
    [(("3.750", "4.400"), [3750, 4400], ","), (("3.750", "4.4"), [3.75, 4.4], ".")],
)
def test_the_usual_mark_settles_only_what_a_file_leaves_open(cells, values, mark):
    frame = regimes.read_table(file("mass", *cells), usual_decimal=",")
    assert (frame["mass"].tolist(), frame.attrs["decimal"]) == (values, mark)
