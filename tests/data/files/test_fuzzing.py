import random

import pandas as pd
import pytest

import regimes
from markets import simulate
from regimes.data.files.sources import Upload

PIECES = (
    *'",;\n\r\0-/:TK%. (\t', "1e999", "9" * 20, "nan", "+25:00", "9999-12-31", "0001-01-01",
    "１２", "Close", "Date",
)  # fmt: skip


@pytest.mark.parametrize("seed", range(4))
def test_a_mangled_file_gives_a_result_or_an_input_error(seed):
    chance, read = random.Random(seed), 0
    clean = simulate(30).to_csv(sep=",;"[seed % 2], date_format=("%F", "%d %b %y")[seed // 2])
    for _ in range(60):
        text = clean
        for _ in range(chance.choice([1, 3, 10])):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(PIECES) + text[at + chance.randrange(12) :]
        for reader in (regimes.read_table, lambda file: regimes.read_prices(file).frame):
            try:
                read += isinstance(reader(Upload("mangled.csv", text.encode())), pd.DataFrame)
            except regimes.InputError:
                continue
    assert read > 20
