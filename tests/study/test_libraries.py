"""A sample of mealpy's and minionpy's optimizers; benchmarks/adapters.py tries them all."""

import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest

from nnbench import UserError
from nnbench.config.algorithms import AlgorithmReader
from nnbench.plugins import digests, libraries
from tests.helpers import SMALL, study, trained
from tests.optimizers.test_on_functions import bowl, found

mealpy, minion = (pytest.mark.skipif(not find_spec(name), reason=f"needs {name}") for name in ("mealpy", "minionpy"))
SAMPLE = [
    *(pytest.param(f"mealpy:{name}", marks=mealpy) for name in ("OriginalHHO", "BaseGA", "OriginalABC")),
    *(pytest.param(f"minion:{name}", marks=minion) for name in ("LSHADE", "jSO", "BIPOP_aCMAES")),
]


def stages(entry):
    return AlgorithmReader(Path()).read(entry).stages


@pytest.mark.parametrize("name", SAMPLE)
def test_spends_its_budget_in_silence_and_repeats_under_a_seed(name, capfd):
    first, again, other = (found(name, bowl, seed=seed, evaluations=401) for seed in (1, 1, 2))
    assert first.curve == again.curve != other.curve
    assert first.evaluations == 401
    assert first.error < first.curve[0][2]
    assert found(name, bowl, iterations=6).iterations == 6
    assert capfd.readouterr() == ("", "")
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", SAMPLE)
def test_starts_from_the_runs_first_network_and_takes_a_method_inside(name):
    assert trained(name, {"evaluations": 1}).loss == trained("de", {"evaluations": 1}).loss
    assert trained(f"{name}-elm", {"evaluations": 300}).loss < trained("elm", {"evaluations": 300}).loss


@mealpy
@pytest.mark.parametrize("budget", [{"iterations": 20}, {"evaluations": 30 + 20 * 60}])
def test_mealpys_epochs_span_the_budget(budget, monkeypatch):
    method, seen = libraries.find("mealpy:OriginalABC").method, []
    evolve = method.evolve
    monkeypatch.setattr(method, "evolve", lambda self, epoch: seen.append((epoch, self.epoch)) or evolve(self, epoch))
    found({"name": "mealpy:OriginalABC", "n_limits": 1000}, bowl, **budget)
    assert seen[-20:] == [(epoch, 20) for epoch in range(1, 21)]


@minion
@pytest.mark.parametrize("budget", [{"iterations": 60}, {"evaluations": 900}])
def test_lshades_population_suits_the_budget_and_has_shrunk_at_its_end(budget):
    sizes = []
    found("minion:LSHADE", lambda x: sizes.append(len(x)) or bowl(x), **budget)
    assert max(sizes) == 30
    assert sizes[-2] <= 6


@minion
def test_an_error_in_the_function_comes_through_minionpy():
    with pytest.raises(ZeroDivisionError):
        found("minion:jSO", lambda x: bowl(x) if len(x) == 1 else 1 / 0)


@mealpy
@minion
def test_names_in_any_case_chain_and_take_options_as_text():
    entry = {"name": "MEALPY:originalpso-minion:l-shade-lm", "c1": "1.5", "minion:lshade": {"memory_size": "4"}}
    first, second, third = stages(entry)
    assert [first.name, second.name, third.name] == ["mealpy:OriginalPSO", "minion:LSHADE", "lm"]
    assert (first.options["c1"], second.options["memory_size"]) == (1.5, 4)
    for name, option in (("mealpy:OriginalPSO", {"c2": "1.5"}), ("minion:LSHADE", {"memory_size": "2"})):
        assert found(name, bowl, evaluations=500).error != found({"name": name, **option}, bowl, evaluations=500).error
    assert set(study({**SMALL, "algorithms": [entry], "budget": {"iterations": 6}}).runs["status"]) == {"ok"}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        pytest.param("mealpy:HHO", "OriginalHHO", marks=mealpy),
        pytest.param({"name": "mealpy:OriginalPSO", "popsize": 9}, "Did you mean 'pop_size'", marks=mealpy),
        pytest.param({"name": "mealpy:OriginalPSO", "c1": 99}, "refuses.*c1", marks=mealpy),
        pytest.param("minion:LSHAED-lm", "Did you mean 'LSHADE'", marks=minion),
        pytest.param({"name": "minion:jSO", "memory": 3}, "Did you mean 'memory_size'", marks=minion),
        pytest.param({"name": "minion:jSO", "population_size": 2}, "population_size", marks=minion),
        pytest.param({"name": "minion:jSO", "bound_strategy": "clipp"}, "reflect", marks=minion),
        ("mealy:OriginalHHO", "Did you mean 'mealpy'"),
    ],
)
def test_mistakes_are_named(entry, message):
    with pytest.raises(UserError, match=message):
        stages(entry)


def test_a_missing_library_gives_its_install_command(monkeypatch):
    monkeypatch.setattr(libraries, "find_spec", lambda _: None)
    with pytest.raises(UserError, match="pip install --no-deps mealpy==3"):
        libraries.LIBRARIES["mealpy"].load()


@minion
def test_the_librarys_version_is_in_the_run_key(monkeypatch):
    before = stages("minion:jSO")
    monkeypatch.setattr(libraries, "version", lambda _: "99")
    monkeypatch.setattr("nnbench.config.algorithms.source_digest", digests.source_digest.__wrapped__)
    assert stages("minion:jSO") != before


@mealpy
@minion
@pytest.mark.documents
def test_the_methods_name_the_libraries_that_ran_and_that_is_no_mixed_software():
    config = {"functions": "cec2022-f1", "algorithms": ["pso", "mealpy:OriginalPSO"], "seeds": 2}
    page = (study(config | {"budget": {"evaluations": 200}}).folder / "report.html").read_text(encoding="utf-8")
    assert [name for name in ("mealpy", "minionpy") if f"{name} {version(name)}" not in page] == []
    assert "Mixed software" not in page


def test_no_library_is_imported_unless_it_is_named():
    code = (
        "import sys, nnbench.cli.catalogue as c; c.show_catalogue(); assert not {'mealpy', 'minionpy'} & {*sys.modules}"
    )
    shown = subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True, check=True).stdout
    assert all(word in shown for word in (b"mealpy:NAME", b"minion:NAME", b"cec2022", b"linear"))
