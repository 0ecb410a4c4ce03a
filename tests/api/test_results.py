import inspect
import json
import subprocess
import sys

import plotly.graph_objects as go
import pytest

import regimes
from markets import as_csv, as_prices, simulate
from regimes.cli import main

FRAME = simulate(900)[["price", "volume"]]
CALLS = {
    "detect": {},
    "backtest": {"train_years": 1.5, "refit_months": 6},
    "check": {"shuffles": 19},
    "compare_models": {"state_counts": [2], "feature_sets": ["daily"]},
    "scan": {},
}


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "price.csv").write_bytes(as_csv(FRAME))
    return path


def figures(result):
    record = result.to_dict()
    return {key: record[key] for key in record if not key.endswith("column")}


@pytest.mark.parametrize("name", CALLS)
def test_results_are_brief_and_can_explain_and_draw_themselves(name, path):
    result = getattr(regimes, name)(path, **CALLS[name])
    assert len(repr(result)) < 120
    assert "\n" in result.summary()
    assert repr(result.summary()) == str(result.summary())
    assert isinstance(result.plot(), go.Figure)
    assert result.plot().data
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()


@pytest.mark.parametrize("name", ["detect", "backtest", "check"])
def test_any_kind_of_source_gives_the_same_result(name, path):
    call = getattr(regimes, name)
    for source in (path, str(path), FRAME):
        assert figures(call(source, **CALLS[name])) == figures(
            call(as_prices(FRAME), **CALLS[name])
        )
    alone = call(FRAME["price"], **CALLS[name]).summary().splitlines()[3:]
    assert alone == call(FRAME, features="price", **CALLS[name]).summary().splitlines()[3:]


def test_a_scan_takes_tables_and_names_their_symbols():
    one, two = FRAME["price"].rename("AAA"), simulate(900, seed=1)["price"].rename("BBB")
    for sources in ([one, two], one.to_frame().join(two), {"AAA": as_prices(FRAME), "BBB": two}):
        table = regimes.scan(sources, features="price").table.set_index("symbol")
        assert sorted(table.index) == ["AAA", "BBB"]
        assert table["probability"]["BBB"] == regimes.detect(two).current.probability
    assert regimes.scan(one).table["symbol"].tolist() == ["AAA"]


@pytest.mark.parametrize("name", CALLS)
def test_every_keyword_is_named_typed_and_documented(name):
    function = getattr(regimes, name)
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert parameter.annotation is not parameter.empty
        assert f"\n{parameter.name}\n" in function.__doc__
    with pytest.raises(regimes.InputError, match=r"no option widows\. Did you mean windows"):
        function(FRAME, widows=(5, 20))


@pytest.mark.parametrize(
    ("keyword", "meant"),
    [("states", "state_counts"), ("model", "models"), ("features", "feature_sets")],
)
def test_comparing_models_ignores_no_keyword(keyword, meant):
    with pytest.raises(regimes.InputError, match=meant):
        regimes.compare_models(FRAME, **{keyword: 2})


def test_a_question_about_a_table_says_where_to_answer_it():
    with pytest.raises(regimes.ChoiceNeeded, match=r"read_prices\(source, symbol="):
        regimes.detect(
            FRAME[["price"]].assign(BBB=FRAME["price"] ** 2).set_axis(["AAA", "BBB"], axis=1)
        )


def test_what_the_pages_show_is_in_the_json(path, capsys):
    def printed(command):
        assert main([command, str(path), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    found, walked = regimes.detect(path), regimes.backtest(path)
    assert printed("fit")["outlook"]["chances"]["20"] == list(found.outlook.chances[20])
    followed = printed("backtest")["what_followed"]
    assert [row["calls"] for row in followed] == walked.what_followed["calls"].tolist()
    model = printed("model")
    assert model["stability"]["agreement"] == found.stability.agreement
    assert model["recommended"] == regimes.compare_models(path).recommended


def test_the_side_pages_functions_do_not_load_the_compiler():
    script = "import sys, regimes; regimes.project; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
