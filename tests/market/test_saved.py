"""Models that are kept, and applied to later prices."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regimes
from markets import as_csv, as_prices, damaged, kinds, simulate, with_split
from regimes.cli import main
from regimes.data.files.sources import Upload
from regimes.market.saved.file import checksum

FORMATS = Path(__file__).parents[1] / "formats"
FITS = [
    {},
    {"plain": True},
    {"model": "student-t", "features": "risk"},
    {"model": "student-t", "plain": True, "states": 2},
    {"model": "jump"},
    {"features": "daily", "states": 2},
]
FRAME = simulate(1000)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "m.json"
    regimes.detect(as_prices(FRAME[:700])).save(path)
    return path.read_text()


def load(text, frame=FRAME, **options):
    return regimes.detect(as_prices(frame), load=Upload("m.json", text.encode()), **options)


def edited(text, section, key, value):
    """With a true checksum, so that only the value is at issue."""
    record = json.loads(text)
    del record["checksum"]
    (record[section][-1] if section == "features" else record[section])[key] = value
    return json.dumps(record | {"checksum": checksum(record)})


@pytest.mark.parametrize("settings", FITS, ids=str)
def test_a_loaded_model_gives_the_probabilities_of_its_fit_without_fitting(settings, monkeypatch):
    found = regimes.detect(as_prices(FRAME), **settings)
    found.save("m.json")
    monkeypatch.setattr("regimes.market.fit.detection.train", None)
    again = regimes.detect(as_prices(FRAME), load="m.json")
    np.testing.assert_array_equal(again.filtered, found.filtered)
    np.testing.assert_allclose(again.smoothed, found.smoothed, atol=1e-12)
    pd.testing.assert_frame_equal(again.regimes, found.regimes)
    assert (again.current, again.held_up) == (found.current, found.held_up)
    assert again.notices == found.notices


def test_a_new_process_gives_the_same_table():
    Path("p.csv").write_bytes(as_csv(damaged(FRAME)))
    assert main(["fit", "p.csv", "--splits", "adjust", "--save", "m.json", "--out", "a.csv"]) == 0
    command = [
        sys.executable,
        "-m",
        "regimes",
        "fit",
        "p.csv",
        "--load",
        "m.json",
        "--out",
        "b.csv",
    ]
    subprocess.run(command, check=True, capture_output=True)
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()


@pytest.mark.parametrize("settings", FITS, ids=str)
def test_appending_prices_changes_no_earlier_call(settings):
    frame = damaged(FRAME)
    frame.iloc[800:, 0] *= 0.8
    frame.iloc[850, 1] /= 10  # at the end of a file, it looks unfinished
    regimes.detect(as_prices(frame[:400]), **settings).save("m.json")
    whole = regimes.detect(as_prices(frame), load="m.json")
    for rows in (151, 152, 300, 400, 431, 432, 521, 522, 602, 610, 627, 661, 801, 802, 851):
        part = regimes.detect(as_prices(frame[:rows]), load="m.json")
        known = len(part.dates)
        assert part.dates.equals(whole.dates[:known])
        assert part.table["state"].equals(whole.table["state"][:known])
        np.testing.assert_allclose(part.filtered, whole.filtered[:, :known], atol=1e-9)


def test_minutes_are_known_by_their_step_however_few_trained():
    minutes = simulate(3000, freq="min")
    regimes.detect(as_prices(minutes[:500])).save("m.json")
    assert regimes.detect(as_prices(minutes), load="m.json").later_bars == 2500
    with pytest.raises(regimes.InputError, match="same length"):
        regimes.detect(as_prices(minutes[::15]), load="m.json")


def test_trained_bars_are_told_from_later_ones(text):
    found = load(text)
    assert found.table["trained"].tolist() == [True] * 680 + [False] * 300
    record = found.to_dict()["saved_model"]
    assert (record["later_bars"], record["still_fits"]) == (300, True)
    assert (record["last_date"], record["digest"]) == ("2003-09-05", as_prices(FRAME[:700]).digest)
    assert "300 days after that, without refitting" in found.summary()
    assert "End of training" in [trace.name for trace in found.plot().data]


@pytest.mark.parametrize("factor", [8, 0.1])
def test_it_says_when_recent_prices_no_longer_fit(factor, text):
    returns = np.log(FRAME["price"]).diff().fillna(0)
    returns.iloc[-80:] *= factor
    found = load(text, FRAME.assign(price=FRAME["price"].iloc[0] * np.exp(returns.cumsum())))
    assert "model_drift" in kinds(found.notices)
    assert found.to_dict()["saved_model"]["still_fits"] is False


@pytest.mark.parametrize(
    ("frame", "options", "phrase"),
    [
        (FRAME.assign(price=FRAME["price"] * 0.99), {}, "been revised"),
        (FRAME[300:], {}, "start on another date"),
        (FRAME[900:950], {}, "start after"),
        (FRAME, {"splits": "2003-09-04=2:1"}, "no longer gives"),
    ],
)
def test_it_says_when_its_input_is_not_as_it_was(frame, options, phrase, text):
    (notice,) = [one for one in load(text, frame, **options).notices if one.kind == "model_input"]
    assert phrase in notice.message
    assert load(text, frame, **options).summary()


@pytest.mark.parametrize(
    ("section", "key", "value"),
    [
        ("limits", "cap", 1.5),
        ("limits", "crash", 0.99),
        ("alarms", "from_deviations", 1),
        ("alarms", "most_log_odds", 0),
        ("alarms", "heeds_falls", False),
        ("parameters", "row_weight", 0.5),
        ("features", "tame_at", 0.5),
        ("features", "memory", 30),
        ("features", "window", 7),
    ],
)
def test_the_file_decides_and_not_the_defaults(section, key, value, text):
    assert not np.array_equal(load(edited(text, section, key, value)).filtered, load(text).filtered)


@pytest.mark.parametrize("name", ["gaussian", "student-t", "jump"])
def test_every_format_ever_written_gives_the_probabilities_that_it_gave(name):
    """Never write these files again: if this fails, users' saved models have changed."""
    expected = pd.read_csv(FORMATS / "model-v1-calls.csv").query("model == @name")
    found = regimes.detect(FORMATS / "model-v1-prices.csv", load=FORMATS / f"model-v1-{name}.json")
    table = found.table.set_index("date").loc[pd.to_datetime(expected["date"])]
    columns = ["state", "p0", "p1", "p2"]
    np.testing.assert_allclose(table[columns], expected[columns], atol=1e-8)
    assert "model_input" not in kinds(found.notices)


def test_a_file_that_another_tool_laid_out_is_the_same_model(text):
    record = json.loads(text, parse_float=lambda x: int(f) if (f := float(x)) % 1 == 0 else f)
    data = json.dumps(record, sort_keys=True).encode("utf-16")
    assert regimes.detect(as_prices(FRAME), load=Upload("m", data)).current == load(text).current


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:900], "cut short"),
        (lambda text: text.replace('"cap": 15', '"cap": 16'), "damaged: .*checksum"),
        (lambda text: text.replace('"checksum"', '"sum"'), "damaged: 'checksum' is missing"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "newer"),
        (lambda text: (FORMATS / "scan-v1.json").read_text(), "snapshot of a scan, not a saved"),
        (lambda text: "{}", "not a saved model"),
        (lambda text: edited(text, "parameters", "means", [[0.0]]), "damaged: means"),
        (lambda text: edited(text, "parameters", "start", [1, 1, 1]), "damaged: start"),
        (lambda text: edited(text, "parameters", "covariances", [[[0] * 4] * 4] * 3), "damaged"),
        (lambda text: edited(text, "features", "window", -1), "damaged: window"),
        (lambda text: edited(text, "features", "kind", "moon"), "damaged"),
        (lambda text: edited(text, "spacing", "unit", "**day**"), "damaged: unit"),
        (lambda text: edited(text, "settings", "states", 9), "damaged: states"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(edit, message, text):
    with pytest.raises(regimes.InputError, match=f"m.json .*{message}"):
        load(edit(text))


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (simulate(1000, seed=5), {}, r"trained on \(test\): their returns differ"),
        (FRAME[::5], {}, "261 bars a year, and these prices have 52"),
        (FRAME.assign(volume=np.nan), {}, "sees volume"),
        (FRAME[:30], {}, "needs at least 44 rows"),
        (FRAME, {"states": 4}, "with states set to 3, not 4"),
        (FRAME, {"plain": True}, "with the plain option off"),
        (FRAME, {"windows": (3, 15)}, "with windows set to 5,20, not 3,15"),
    ],
)
def test_prices_or_options_of_another_kind_are_refused(frame, options, message, text):
    with pytest.raises(regimes.InputError, match=message):
        load(text, frame, **options)


def test_the_command_line_guards_the_model_and_rebuilds_its_brief(capsys):
    Path("p.csv").write_bytes(as_csv(FRAME))
    assert main(["fit", "p.csv", "--states", "2", "--end", "2003-09-05", "--save", "m.json"]) == 0
    for line, message in (("--states 3", "not 3"), ("--out m.json", "also an input")):
        assert main(["fit", "p.csv", "--load", "m.json", *line.split()]) == 2
        assert message in capsys.readouterr().err
    assert main(["fit", "p.csv", "--load", "m.json", "--report", "first.html"]) == 0
    brief = Path("first.html").read_text(encoding="utf-8")
    assert "View: saved model." in brief
    assert main(brief.rpartition(">regimes ")[2].partition("<")[0].split()) == 0
    assert Path("brief.html").read_text(encoding="utf-8") == brief


def scaled(frame, rows, factor):
    frame = frame.copy()
    frame.iloc[rows, 0] *= factor
    return frame


@pytest.mark.parametrize("answer", ["adjust", "keep"])
def test_an_answer_for_every_jump_covers_only_those_of_training(answer):
    split = with_split(FRAME, 300)
    trained = regimes.detect(as_prices(split[:700]), splits=answer)
    trained.save("m.json")
    found = regimes.detect(as_prices(scaled(split, -1, 0.5)), load="m.json")
    assert (found.current.name, found.current.open_jump) == ("Turbulent", found.current.date)
    assert found.table["price"][:680].equals(trained.table["price"])
    assert "model_input" not in kinds(found.notices)


@pytest.mark.parametrize(
    ("rows", "factor", "answer"),
    [
        (slice(300), 4, "{}=4:1"),
        (slice(300), 4, "{}=adjust"),
        (slice(300), 4, "adjust"),
        (slice(300), 0.1, "{}=1:10"),
        (slice(300), 1.02, "{}=1.02:1"),
        (300, 1.3, "{}=error"),
    ],
)
def test_a_stored_answer_lasts_as_long_as_its_jump(rows, factor, answer):
    jumpy, splits = scaled(FRAME, rows, factor), answer.format(FRAME.index[300].date())
    trained = regimes.detect(as_prices(jumpy[:700]), splits=splits)
    trained.save("m.json")
    after_dividend = regimes.detect(as_prices(scaled(jumpy, slice(900), 0.99)), load="m.json")
    np.testing.assert_allclose(after_dividend.table["price"][:680], trained.table["price"] * 0.99)
    mended = regimes.detect(as_prices(FRAME), load="m.json")
    np.testing.assert_allclose(mended.table["price"], FRAME["price"][20:])
    assert not any("as you chose" in notice.message for notice in mended.notices)


def test_prices_without_a_name_are_not_given_one():
    regimes.detect(FRAME).save("m.json")
    with pytest.raises(regimes.InputError, match="was trained on: their returns differ"):
        regimes.detect(simulate(1000, seed=5), load="m.json")


@pytest.mark.parametrize(
    ("line", "message"), [("", "Add --report"), ("--report b.html --save m.json", "with --save")]
)
def test_as_known_then_names_what_is_wrong(line, message, capsys):
    assert main(["fit", "--as-known-then", *line.split()]) == 2
    assert message in capsys.readouterr().err


def test_another_markets_regimes_cannot_be_saved():
    found = regimes.detect(as_prices(simulate(1000, seed=5)), regimes_from=as_prices(FRAME))
    with pytest.raises(regimes.InputError, match="prices alone"):
        found.save("m.json")
    assert not Path("m.json").exists()
