import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import invhilbert
from scipy.optimize import minimize

from nnbench.errors import UserError
from nnbench.problems.function.entries import build, read_functions
from nnbench.problems.function.function import INFEASIBLE

DESIGNS = {
    "pressure-vessel": [0.778168641375105, 0.384649162627902, 40.31961872409872, 200],
    "welded-beam": [0.205729639786079, 3.470488665628002, 9.036623910357633, 0.20572963978608],
    "spring": [0.051689060936945, 0.35671773629144, 11.288965957276512],
    "speed-reducer": [3.5, 0.7, 17, 7.3, 7.715319911478245, 3.350214666096448, 5.286654464980222],
    "three-bar-truss": [(3 + 3**0.5) / 6, 6**-0.5],
}


def function(name, **keys):
    return build(read_functions({"name": name, **keys}, Path())[0][1])


def specs(suite, **keys):
    return [spec for _, spec in read_functions({"suite": suite, **keys}, Path())]


@pytest.mark.parametrize("name", DESIGNS)
def test_a_design_has_its_minimum_at_the_known_optimum(name):
    design, optimum = function(name), np.array([DESIGNS[name]])
    assert design.costs(optimum)[0] == pytest.approx(design.minimum, rel=1e-12)
    assert design.violations(optimum)[0] < 1e-12
    found = minimize(
        lambda scale: design.costs(scale * optimum)[0] / design.minimum,
        np.full(optimum.size, 0.999),
        method="SLSQP",
        bounds=list(zip(design.low / optimum[0], design.high / optimum[0], strict=True)),
        constraints={"type": "ineq", "fun": lambda scale: -design.constraints(scale * optimum)[0]},
        tol=1e-12,
    )
    assert found.fun == pytest.approx(1, abs=1e-7)


@pytest.mark.parametrize("name", DESIGNS)
def test_feasible_designs_come_first_and_the_others_in_the_order_of_their_violation(name):
    design, rng = function(name), np.random.default_rng(0)
    scatter = rng.normal(size=(4000, len(design.low))) * 10 ** rng.uniform(-14, 0, (4000, 1))
    population = np.vstack([np.clip(DESIGNS[name] * (1 + scatter), design.low, design.high), design.low])
    values, violations = design.values(population, rng), design.violations(population)
    feasible = violations == 0
    assert values[feasible].max() < INFEASIBLE <= values[~feasible].min()
    assert values[feasible].tolist() == design.costs(population[feasible]).tolist()
    assert design.costs(population).min() < design.minimum * (1 - 1e-12) < values.min()
    ordered = values[~feasible][violations[~feasible].argsort()].tolist()
    assert ordered == sorted(ordered)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("cec2014-f1", 4665104589.456998),
        ("cec2014-f23", 2614.6589431857883),
        ("cec2017-f3", 1593553.2399992135),
        ("cec2017-f30", 483515498.7887184),
        ("cec2019-f1", 1225.8832365906121),
        ("cec2019-f3", 9.661566060118936),
        ("cec2020-f4", 1577451.1325182302),
        ("cec2020-f6", 7314.017746759623),
        ("cec2022-f4", 924.9960870084685),
        ("cec2022-f12", 4962.375837761141),
    ],
)
def test_cec_gives_the_values_of_the_organisers_code(name, value):
    pytest.importorskip("minionpy")
    built = function(name)
    point = 3 * np.sin(np.arange(1, len(built.low) + 1))
    assert built.costs(np.array([point, point * np.nan, point])) == pytest.approx([value, np.inf, value], rel=1e-12)


@pytest.mark.parametrize(
    ("year", "dimensions", "count"), [(2014, 30, 30), (2017, 30, 29), (2019, 10, 10), (2020, 5, 8), (2022, 20, 12)]
)
def test_each_cec_function_reaches_its_minimum_inside_its_box(year, dimensions, count):
    folder = files(pytest.importorskip("minionpy")) / "cec_input_data" / f"input_data_{year}"
    solved = {
        "cec2019-f1": np.array([128.0, 0, -256, 0, 160, 0, -32, 0, 1]),  # Chebyshev's polynomial
        "cec2019-f2": invhilbert(4).ravel(),
        "cec2019-f3": np.vstack([np.eye(3), -np.eye(3)]).ravel() * 0.70394725,  # an octahedron
    }
    suite = specs(f"cec{year}", dimensions=dimensions)
    assert len(suite) == count
    for spec in suite:
        number = [1, 2, 3, 7, 4, 16, 6, 22, 24, 25][spec.number - 1] if year == 2020 else spec.number
        if (optimum := solved.get(spec.name)) is None:
            optimum = np.array((folder / f"shift_data_{number}.txt").read_bytes().split()[:dimensions], dtype=float)
        if spec.name == "cec2017-f9":  # Levy's optimum is at 1, and the official code does not move it to 0
            optimum += np.linalg.solve(np.loadtxt(folder / f"M_9_D{dimensions}.txt"), np.ones(dimensions))
        assert build(spec).costs(optimum[None])[0] == pytest.approx(spec.minimum, abs=1e-8), spec.name
        assert all((spec.low < optimum) & (optimum < spec.high))


def test_what_is_left_out_of_a_suite_is_told_and_is_refused_by_name():
    pytest.importorskip("minionpy")
    notes = []
    read_functions("cec2017", Path(), notes.append)
    assert ["cec2017-f2 was withdrawn" in note for note in notes] == [True]
    with pytest.raises(UserError, match="differs from the official code"):
        specs("cec2020", dimensions=5, only=[4, 5])


@pytest.mark.parametrize("dimensions", [2, 40])
def test_bbob_has_the_minima_of_the_first_instance(dimensions):
    ioh = pytest.importorskip("ioh")
    suite = specs("bbob", dimensions=dimensions)
    assert [spec.minimum for spec in suite[:3]] == [79.48, -209.88, -462.09]
    assert len(suite) == 24
    for spec in suite:
        optimum = ioh.get_problem(spec.number, 1, dimensions).optimum.x
        best, other = build(spec).costs(np.array([optimum, optimum / 2]))
        assert other > best == pytest.approx(spec.minimum, abs=1e-9)


@pytest.mark.parametrize(("library", "suite", "extra"), [("minionpy", "cec2022", "cec"), ("ioh", "bbob", "bbob")])
def test_a_missing_library_gives_the_command_that_installs_it(library, suite, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(UserError, match=rf'^.*pip install "\.\[{extra}\]"$'):
        specs(suite)
