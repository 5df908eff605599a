import json
from pathlib import Path

import jsonschema
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from nnbench import UserError
from nnbench.config.json_schema import schema_text
from nnbench.study.plan import make_plan
from tests.helpers import QUICK, ROOT, SMALL, cli, write

BASE = "dataset: xor\nalgorithm: pso\n"
SHIPPED = sorted((ROOT / "configs").glob("*.yaml"))


def specs(config, **overrides):
    plan = make_plan(write("c.yaml", config), overrides)
    return {(cell.dataset, cell.algorithm): cell.spec.model_dump(mode="json") for cell in plan.experiments}


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (BASE + "seed: 3", ["c.yaml", "'seed'", "'seeds'"]),
        (BASE + "network: {hiden: 3}", ["network.hiden", "'hidden'"]),
        (BASE + "network: {hidden: -3}", ["network.hidden is -3", "greater than or equal to 1"]),
        (BASE + "network: {init: [1, 0]}", ["network.init", "low below high"]),
        (BASE + "network: {activation: swish}", ["'logistic'"]),
        (BASE + "network:\n  hidden: 8,4", ["[8, 4]"]),
        (BASE + "sweep: {algorithm.name: [pso, bp]}", ["List them"]),
        ("dataset: xor\nalgorithm: {chain: [{name: pso, c1: 1}, bp], c1: 2}", ["whole chain", "algorithm.pso.c1"]),
        ("dataset: iris\nalgorithm: bp\npublished: {bp: {mean: 96.5}}", ["0.95 for 95%"]),
        (BASE + "network: 5", ["network is 5"]),
        (BASE + "budget: {evaluations: 1.5}", ["budget.evaluations", "integer"]),
        (BASE + "budget: {target: .nan}", ["budget.target"]),
        (BASE + "seeds: 3\nseeds: 4", ["line 4", "repeated"]),
        (BASE + "split: {test: 0.6, validation: 0.5}", ["no training rows"]),
        (BASE + "score: test_accuracy", ["no test rows"]),
        (BASE + "algorithms: [bp]", ["Keep one"]),
        (BASE + "sweep: {pso.particle: [1, 2]}", ["'particles'"]),
        (BASE + "sweep: {split.test: [0.1, 0.2]}", ["changes no run"]),
        (BASE + "published: {spo: {mean: 1}}", ["'spo'", "'pso'"]),
        (BASE + "seeds: [", ["line 3", "YAML"]),
        ("dataset: irsi\nalgorithm: pso", ["'irsi'", "'iris'"]),
        ("dataset: xor\nalgorithm: gsa-bpp", ["'bpp'", "'bp'"]),
        ("dataset: xor\nalgorithm: {name: pso, particle: 3}", ["'particle'", "'particles'"]),
        ("dataset: xor\nalgorithms: [pso, {name: pso, c1: 1}]", ["'pso'", "label"]),
        ("dataset: xor\nalgorithm: {name: bp, structure_from: ipso}", ["structure_from", "'ipso'"]),
        ("dataset: xor\nalgorithm: {chain: [{name: ga, share: 1}, bp]}", ["shares"]),
        ("dataset: {file: none.csv, target: y}\nalgorithm: bp", ["none.csv", "no such file"]),
        ("dataset: xor", ["names no algorithm"]),
        ("# nothing\n", ["is empty", "nnbench init"]),
        # The limits
        ("#" * 1_000_001, ["bytes in a config", "limit"]),
        (
            "a0: &a0 [x, x, x, x, x]\n" + "".join(f"a{k}: &a{k} [{f'*a{k - 1}, ' * 9}]\n" for k in range(1, 12)),
            ["aliases", "limit"],
        ),
        ("dataset: &a [*a]", ["nesting"]),
        (BASE + "network: {hidden: [2000, 2000]}", ["weights in a network", "limit"]),
        (
            "dataset: xor\nalgorithm: {name: pso, particles: 9e4}\nnetwork: {hidden: 200}",
            ["population × weights"],
        ),
        ("dataset: xor\nalgorithm: pso-lm\nnetwork: {hidden: 2000}", ["for lm", "lbfgs"]),
        (BASE + "seeds: 1e9", ["runs in a study"]),
        (BASE + f"sweep: {{pso.c1: {list(range(40))}, pso.c2: {list(range(40))}}}", ["settings in a sweep"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_mistake_gives_exit_2_and_one_line_with_cause_and_mend(config, words):
    done = cli("run", write("c.yaml", config), *QUICK)
    assert (done.code, len(done.err.splitlines())) == (2, 1)
    assert [word for word in words if word not in done.err] == []
    assert not Path("results").exists()


def test_a_missing_config():
    done = cli("run", "none.yaml")
    assert done.code == 2
    assert "none.yaml" in done.err


@pytest.mark.parametrize("path", [r"new\table.csv", r'"new\table.csv"', r"'new\table.csv'", r'"new\\table.csv"'])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_config_means_what_it_says(path, encoding):
    write("new/table.csv", "温度,NO\n" + "".join(f"{k * k}.5,{k}.5\n" for k in range(20)))
    config = f"# 产率实验\ndataset:\n  file: {path}\n  target: NO\n  inputs: [温度]\n"
    config += "algorithm: BPSO\nbudget: {evaluations: 1e4, target: 1e-3}\n"
    spec = specs(config.replace("\n", "\r\n").encode(encoding))["table", "BPSO"]
    assert spec["budget"] == {"iterations": None, "evaluations": 10_000, "target": 0.001, "flips": "arithmetic"}
    assert (spec["problem"]["data"]["targets"], spec["method"]["stages"][0]["name"]) == (["NO"], "basic-pso")


def test_an_entrys_own_limit_replaces_the_configs():
    found = specs(
        {
            **SMALL,
            "algorithms": [
                {"name": "pso", "budget": {"evaluations": 9}},
                {"name": "bp", "budget": {"target": 1}},
            ],
        }
    )
    assert [tuple(spec["budget"].values())[:3] for spec in found.values()] == [(None, 9, None), (5, None, 1)]


def test_dotted_keys():
    found = specs(
        SMALL,
        **{
            "algorithm.c1": "1",
            "algorithms.bp.momentum": "0",
            "pso.network.hidden": "7",
            "dataset.points": "9",
        },
    )
    pso, bp = found.values()
    assert (pso["method"]["stages"][0]["options"]["c1"], bp["method"]["stages"][0]["options"]["momentum"]) == (1, 0)
    assert (pso["method"]["network"]["hidden"], bp["method"]["network"]["hidden"], bp["problem"]["data"]["rows"]) == (
        [7],
        [3],
        17,
    )


def test_a_stage_can_be_set_and_swept_by_its_name():
    entry = {"name": "ga-gsa", "population": 8, "gsa": {"population": 6}}
    found = specs({"dataset": "xor", "algorithm": entry, "sweep": {"ga-gsa.ga.share": [0.2, 0.7]}})
    stages = [
        [(stage["share"], stage["options"]["population"]) for stage in spec["method"]["stages"]]
        for spec in found.values()
    ]
    assert stages == [[(0.2, 8), (0.8, 6)], [(0.7, 8), (0.3, 6)]]


def test_an_override_is_never_silently_undone():
    swept = {**SMALL, "sweep": {"pso.particles": [5, 9]}}
    pso, _ = specs(swept, **{"pso.particles": "7"}).values()
    assert pso["method"]["stages"][0]["options"]["particles"] == 7
    with pytest.raises(UserError, match="undo"):
        specs(swept, **{"algorithm.particles": "7"})
    own = {**SMALL, "algorithms": ["pso", {"name": "bp", "network": {"hidden": 2}}]}
    first, second = make_plan(own, {"network.hidden": 9, "budget.evaluations": 500}).warnings
    assert "does not change bp" in first
    assert "budget.iterations=null" in second
    assert make_plan(SMALL, {"budget.evaluations": 500, "budget.iterations": None}).warnings == []


def test_matlabs_names():
    [spec] = specs({"dataset": "xor", "algorithm": "ga-trainlm", "network": {"activation": "logsig"}}).values()
    assert (spec["method"]["stages"][1]["name"], spec["method"]["network"]["activation"]) == ("lm", "logistic")


def test_a_dict_config_takes_a_path_or_a_data_frame():
    table = ROOT / "examples" / "yield.csv"
    assert make_plan({"dataset": {"file": table, "target": "产率"}, "algorithm": "lm"}, {}).experiments
    plans = [
        make_plan({"dataset": {key: given, "target": "产率"}, "algorithm": "lm"}, {})
        for key, given in (("file", table), ("frame", pd.read_csv(table)))
    ]
    assert plans[0].experiments[0].spec.problem.data.contents == plans[1].experiments[0].spec.problem.data.contents
    with pytest.raises(UserError, match="needs its target"):
        make_plan({"dataset": pd.read_csv(table), "algorithm": "lm"}, {})


def test_a_sweep_multiplies_only_what_its_keys_change():
    found = specs({**SMALL, "sweep": {"dataset.span": [0.1, 1], "pso.particles": [5, 9]}})
    labels = ["pso [particles=5]", "pso [particles=9]", "bp"]
    assert list(found) == [(f"two-sines [span={span}]", label) for span in ("0.1", "1") for label in labels]


@pytest.fixture(scope="module")
def schema():
    content = json.loads(schema_text())
    jsonschema.Draft202012Validator.check_schema(content)
    return jsonschema.Draft202012Validator(content)


@pytest.mark.parametrize("config", SHIPPED, ids=lambda path: path.stem)
def test_shipped_configs_plan_and_fit_the_schema(config, schema):
    runs = {"centre-bias": 20, "ning2008-readings-fig3": 15}.get(config.stem, 30)
    assert {len(cell.runs) for cell in make_plan(config, {}).experiments} == {runs}
    schema.validate(yaml.safe_load(config.read_bytes()))


@pytest.mark.parametrize(
    "change", [{"seed": 3}, {"network": {"hidden": 0}}, {"algorithms": [{"name": "pso", "particle": 3}]}]
)
def test_the_schema_catches_mistakes(change, schema):
    with pytest.raises(jsonschema.ValidationError):
        schema.validate(SMALL | change)


KEYS = st.sampled_from(
    [
        *("name", "file", "label", "chain", "share", "restarts", "structure_from", "network", "budget", "split"),
        *("hidden", "init", "bounds", "iterations", "evaluations", "target", "test", "folds", "particles", "span"),
        *("points", "scale", "pso", "pso.c1", "network.hidden", "dataset.span", "source", "mean", "steps", "a.b"),
    ]
)
WORDS = st.sampled_from(
    [
        "pso",
        "gsa-bp",
        "xor",
        "two-sines",
        "1",
        "0",
        "-1",
        "0.5",
        "1e3",
        "1e99",
        "nan",
        "true",
        "",
        "-",
        ".",
        "5%",
        "x%",
        None,
    ]
)
VALUES = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3), max_leaves=6
)
SECTIONS = st.sampled_from(
    [
        "dataset",
        "algorithm",
        "seeds",
        "first_seed",
        "network",
        "budget",
        "split",
        "score",
        "sweep",
        "published",
    ]
)


def plans_or_refuses(content):
    try:
        plan = make_plan(write("c.yaml", content), {})
    except UserError:
        return
    assert plan.experiments


@settings(max_examples=200)
@given(st.dictionaries(SECTIONS, VALUES, max_size=2), st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_values_give_a_plan_or_a_users_error(sections, options):
    plans_or_refuses({"dataset": "xor", "algorithm": "pso"} | sections)
    plans_or_refuses({"dataset": "xor", "algorithm": {"name": "pso", **options}})
    plans_or_refuses({"dataset": {"name": "two-sines", **options}, "algorithm": "pso"})


@settings(max_examples=200)
@given(st.binary(max_size=30) | st.text("[]{}:,-&*!|>\"'\\\n\t a1?<%", max_size=25).map(lambda tail: BASE + tail))
def test_any_text_gives_a_plan_or_a_users_error(content):
    plans_or_refuses(content)
