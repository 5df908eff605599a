import re
from pathlib import Path

import numpy as np
import pytest

from nnbench.errors import UserError
from nnbench.problems.function.entries import FunctionSpec, build, read_functions

BOX = "bounds = (-1, 1)\ndimensions = 2\n"
SUM = "def function(x):\n    return x.sum()\n"


@pytest.fixture
def own(tmp_path):
    def read(source, **keys):
        (tmp_path / "mine.py").write_text(source, encoding="utf-8-sig")
        [(_, spec)] = read_functions({"file": "mine.py", **keys}, tmp_path)
        (tmp_path / "mine.py").unlink()
        return build(FunctionSpec.model_validate_json(spec.model_dump_json()))

    return read


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("Rastrigin", {"rastrigin": 30, "rastrigin-shifted": 30}),
        ({"name": "F9", "shift": "false", "dimensions": "1e2"}, {"rastrigin": 100}),
        ({"name": "f9", "shift": "only", "label": "r"}, {"r-shifted": 30}),
        ({"name": "f8", "shift": "only"}, {"schwefel-2.26": 30}),
        ({"suite": "classic", "only": ["8", "f17", "branin"], "dimensions": "5"}, {"schwefel-2.26": 5, "branin": 2}),
        ({"suite": "engineering", "only": "spring", "label": "a"}, {"a-spring": 3}),
    ],
)
def test_labels_and_dimensions(entry, expected):
    assert {label: spec.dimensions for label, spec in read_functions(entry, Path())} == expected


def test_the_classic_suite_has_23_functions_and_13_twins_that_keep_their_names():
    specs = [spec for _, spec in read_functions("classic", Path())]
    assert (len(set(specs)), len({spec.name for spec in specs})) == (36, 23)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("rastrign", "Did you mean 'rastrigin'"),
        ("sphere-shifted", "shift: only"),
        ({"suite": "cec2021"}, "unknown suite"),
        ({"name": "classic"}, "Write {suite: classic}"),
        ({"suite": "classic", "only": ["24"]}, "from 1 to 23"),
        ({"suite": "classic", "only": []}, "functions.only"),
        ({"name": "f1", "only": ["1"]}, "needs `suite`"),
        ({"name": "f1", "suite": "bbob"}, "exactly one"),
        ({"name": "f1", "dim": "3"}, "unknown key"),
        ({"name": "f1", "shift": "0.3"}, "functions.shift"),
        ({"name": "f1", "dimensions": "0"}, "functions.dimensions"),
        ({"name": "f1", "dimensions": "1e9"}, "limit of 10,000"),
        ({"name": "f5", "dimensions": "1"}, "at least 2"),
        ({"name": "branin", "dimensions": "30"}, "always has 2"),
        ({"suite": "cec2022", "dimensions": "30"}, "Choose from: 10, 20."),
        ({"suite": "bbob", "dimensions": "1"}, "2 to 40"),
        ("cec2017-f2", "withdrawn"),
        ("absent.py", "no such file"),
    ],
)
def test_a_bad_entry_is_refused(entry, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read_functions(entry, Path())


def test_an_own_function_needs_no_file_and_cannot_change_the_population(own):
    function = own("bounds = (-1, 1)\ndef function(x):\n    x -= 1  # 平移\n    return x.sum()", dimensions="3")
    population = np.array([[0.0, 0, 0], [1, 1, 0]])
    assert function.values(population, np.random.default_rng(0)).tolist() == [-3, -1]
    assert population.sum() == 2
    assert (function.minimum, function.violations(population), function.low.tolist()) == (None, None, [-1] * 3)


def test_the_config_cannot_overrule_the_dimensions_that_a_file_relies_on(own):
    with pytest.raises(UserError, match="has 2 dimensions, but the config asks for 3"):
        own(BOX + SUM + "minimum = -dimensions", dimensions="3")


def test_own_constraints_follow_the_rule(own):
    function = own("bounds = [(0, 3), (1, 4)]\n" + SUM + "def constraints(x):\n    return [1 - x[0], 2 - x[1]]")
    population = np.array([[0.0, 1], [1, 1], [3, 4]])
    assert function.values(population, np.random.default_rng(0)).tolist() == [3e20, 2e20, 7]
    assert (function.costs(population).tolist(), function.high.tolist()) == ([1, 2, 7], [3, 4])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (BOX + "def function(x)\n", "mine.py, line 3: SyntaxError"),
        (BOX + "def function(x):\n    return x[2]", "mine.py, line 4: IndexError"),
        ("import sys\nsys.exit()", "mine.py, line 2: SystemExit"),
        (BOX, "defines no `function`"),
        (SUM, "has no `bounds`"),
        (SUM + "bounds = (0, 1)", "dimensions = 10"),
        (SUM + "bounds = [(1, 0)]", "below its high bound"),
        (SUM + "bounds = [[0, 0, 0], [1, 1, 1]]", "pairs of numbers"),
        (SUM + "bounds = [[0, 1], [5, 6]]", "could be two pairs"),
        (SUM + "bounds = [(0, 1), (0, 1)]\ndimensions = 3", "Make them agree"),
        (SUM + "bounds = (0, 1)\ndimensions = 10**9", "past the limit"),
        (SUM + BOX + "minimum = 5", "below its minimum"),
        (SUM + BOX + "def constraints(x):\n    return [x[0] < 1]", "at most 0"),
        (BOX + "def function(x):\n    return x", "returned 2 numbers"),
        (BOX + "def function(x):\n    x.sum()", "returned None"),
        (BOX + "def function(x):\n    return (-1) ** 0.5", "a real number"),
        (BOX + "function = lambda x: 1e30\nconstraints = lambda x: -1", "must cost less"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(own, source, message):
    with pytest.raises(UserError, match=re.escape(message)):
        own(source)


def test_the_example_in_the_docs_has_the_minimum_that_it_states(own):
    page = (Path(__file__).parents[2] / "docs" / "functions.md").read_text(encoding="utf-8")
    function = own(re.search(r"# my_function\.py\n.*?(?=```)", page, re.DOTALL)[0])
    values = function.values(np.array([[0.5, 1.5], [1, 2]]), np.random.default_rng(0))
    assert function.minimum == values[0] < values[1]
