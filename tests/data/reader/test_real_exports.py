import json

import pandas as pd
import pytest

from regimes.data.files.typed_table import read_table, read_text
from regimes.data.reader.reading import read_prices
from regimes.errors import ChoiceNeeded, InputError


def test_every_real_export_reads_exactly(shared_data, subtests):
    for entry in json.loads((shared_data / "expected.json").read_text(encoding="utf-8")):
        with subtests.test(entry["file"]):
            symbol = entry["symbol"] if "symbols" in entry else None
            prices = read_prices(shared_data / entry["file"], symbol)
            frame, origin = prices.frame, prices.origin
            assert len(frame) == entry["rows"]
            assert frame.index[0] == pd.Timestamp(entry["first_date"])
            assert frame.index[-1] == pd.Timestamp(entry["last_date"])
            assert frame["price"].iloc[0] == pytest.approx(entry["first_price"], rel=1e-12)
            assert frame["price"].iloc[-1] == pytest.approx(entry["last_price"], rel=1e-12)
            volume = entry["last_volume"] or float("nan")
            assert frame["volume"].iloc[-1] == pytest.approx(volume, rel=1e-12, nan_ok=True)
            assert origin.price_column == entry["price_column"]
            assert origin.volume_column == entry["volume_column"]
            assert list(origin.symbols) == entry.get("symbols", [])


@pytest.mark.parametrize(
    ("name", "separator"),
    [
        ("tables/breast_cancer_kaggle.csv", ","),
        ("tables/penguins.csv", ","),
        ("tables/winequality-red.csv", ";"),
        ("text/phrasebank.csv", ","),
        ("text/fudan-test.csv.gz", ","),
    ],
)
def test_real_tables_agree_with_pandas(shared_data, name, separator):
    table = read_table(shared_data / name)
    peer = pd.read_csv(shared_data / name, sep=separator, encoding="latin-1")
    peer = peer.dropna(axis=1, how="all")
    assert list(table.columns) == list(peer.columns)
    pd.testing.assert_frame_equal(
        table.select_dtypes("number"), peer.select_dtypes("number"), check_dtype=False
    )


def test_real_corpus_is_decoded(shared_data):
    text = read_text(shared_data / "text/pku-test-gold.txt.gz")
    assert "新年" in text
    assert "\ufffd" not in text


def test_every_awkward_price_file_reads_as_expected(shared_data, subtests):
    expected = json.loads((shared_data / "faults/expected.json").read_text(encoding="utf-8"))
    refusals = {"jalali_months.csv": "Jalali", "xls_directory_order.xls": "again as .xlsx"}
    for name, entry in expected.items():
        path = shared_data / "faults" / name
        if not name.startswith("prices/"):
            continue
        with subtests.test(name):
            if path.name in refusals:
                with pytest.raises(InputError, match=refusals[path.name]):
                    read_prices(path)
                continue
            if "with_options" in entry:
                with pytest.raises(ChoiceNeeded):
                    read_prices(path)
            prices = read_prices(path, **entry.get("with_options", {}))
            price = prices.frame["price"]
            found = {
                "rows": len(price),
                "first_date": f"{price.index[0]:%F}",
                "last_date": f"{price.index[-1]:%F}",
                "last_price": price.iloc[-1],
                "price_column": prices.origin.price_column,
                "volume_column": prices.origin.volume_column,
                "symbols": list(prices.origin.symbols),
                "price_on": {day: price[day] for day in entry.get("price_on", ())},
            }
            assert found == found | {key: entry[key] for key in found if key in entry}


@pytest.mark.parametrize(
    ("name", "rows"), [("fifty_texts_to_label", 50), ("headerless_all_text", 200)]
)
def test_tables_of_text_keep_every_row(shared_data, name, rows):
    assert len(read_table(shared_data / f"faults/tables/{name}.csv")) == rows
