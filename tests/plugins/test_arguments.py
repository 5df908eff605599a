"""Matching a function's parameters, and reading its files. Nothing here starts an interpreter."""

import sys
from pathlib import Path

import pytest

from nnbench.config.algorithms import AlgorithmReader
from nnbench.config.config import may_run_code
from nnbench.errors import UserError
from nnbench.plugins.outside import matlab
from nnbench.plugins.outside.arguments import Parameter, recognised
from nnbench.plugins.reading import read_plugin
from tests.helpers import SMALL, cli, write
from tests.plugins.functions import IN_MATLAB, IN_PYTHON

USUAL = "population iterations low high dimensions objective"


@pytest.fixture(autouse=True)
def some_program_as_octave(monkeypatch):
    monkeypatch.setenv(matlab.OCTAVE_SETTING, sys.executable)


def takes(header, code=""):
    return " ".join(each.takes for each in recognised([Parameter(name) for name in header.split()], code))


def stage(entry):
    return AlgorithmReader(Path()).read(entry).stages[0]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("N T lb ub dim fobj", USUAL),
        ("SearchAgents_no Max_iteration Lowerbound Upperbound variables_no F_obj", USUAL),
        ("nPop MaxIt VarMin VarMax nVar CostFunction", USUAL),
        ("penguins rounds lb ub size landscape", USUAL),
        ("N T ub lb dim fobj", "population iterations high low dimensions objective"),
        ("T N lb ub dim fobj", "iterations population low high dimensions objective"),
        ("objf lb ub dim n rounds", "objective low high dimensions population iterations"),
        ("Mmax l u dim fobj", "iterations low high dimensions objective"),
        ("fobj lb ub dim N MaxFEs", "objective low high dimensions population evaluations"),
        ("maxiter lb ub dim fobj alpha beta", "iterations low high dimensions objective alpha beta"),
        ("func bounds n_particles max_iter T", "objective bounds population iterations T"),
        ("N T lb ub dim fobj F d", f"{USUAL} F d"),
    ],
)
def test_usual_names_and_orders_are_recognised(header, expected):
    assert takes(header) == expected


def test_the_code_shows_which_of_two_letters_is_the_lower_bound():
    assert takes("pop M c d dim fobj", "lb= c.*ones( 1,dim );\nub= d.*ones( 1,dim );") == USUAL
    assert "high low" in takes("pop M c d dim fobj", "ub = ones(1,dim)*c; lb = ones(1,dim)*d;")


@pytest.mark.parametrize(
    "header", ["pop M c d dim fobj", "a b c d e f", "size lb ub dim fobj", "N T lb ub dim", "lb ub dim a b fobj"]
)
def test_what_is_not_sure_is_never_guessed(header):
    with pytest.raises(UserError, match=r"not sure.*arguments: \["):
        takes(header)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("population iterations low low dimensions objective", "'low' twice"),
        ("population iterations lower high dimensions objective", "takes the low bound"),
        (f"{USUAL} more", "has 7 words"),
        ("30 iterations low high dimensions objective", "'30', which is no name"),
        ("populaton iterations low high dimensions objective", "also needs populaton"),
    ],
)
def test_faulty_arguments_are_refused(arguments, message):
    with pytest.raises(UserError, match=message):
        stage({"file": IN_MATLAB.write(), "arguments": arguments.split()})


def test_a_header_is_read_through_comments_continuations_and_a_chinese_encoding():
    source = "%{\nfunction no(a)\n%}\n% 改进的蜣螂优化算法，种群初始化\nfunction[s, ...\n p]=Mine( pop , ... 种群\n"
    source += " iters,lb,ub,~,fobj) % (x)\n"
    plugin = read_plugin(Path(), str(write("Mine (1).m", source.replace("\n", "\r\n").encode("gbk"))), {})
    assert [each.takes for each in plugin.arguments] == ["population", "iterations", "low", "high", "~", "objective"]
    assert plugin.name == "mine"
    assert "蜣螂" in plugin.function.program.source


def test_only_the_helpers_that_the_code_names_belong_to_it():
    for name in ("step1", "step2", "Other", "private/deep", "lib/near", "unused/deep"):
        write(f"{name}.m", "function x = f()\n")
    write("helper.m", "function x = helper()\nx = deep(); load table\n")
    write("table.mat", b"\0")
    line = "addpath('lib'); y = helper()'; z = near'; feval(sprintf('step%d', 1)) % better than Other"
    program = read_plugin(Path(), IN_MATLAB.write(first=(line, "")), {}).function.program
    assert {*program.code, *program.data} == {
        *("Shrink.m", "helper.m", "private/deep.m", "lib/near.m", "step1.m", "step2.m", "table.mat")
    }


def test_a_file_with_a_built_in_name_does_not_displace_the_built_in():
    reader = AlgorithmReader(Path())
    entries = [{"file": IN_MATLAB.write(name="GWO")}, "gwo", "gwo.m-bp"]
    own, built_in, chained = (reader.read(entry) for entry in entries)
    assert (own.label, own.stages[0].built_in) == ("gwo.m", False)
    assert built_in.stages[0].built_in
    assert chained.stages[0].source == own.stages[0].source


def test_options_get_types_and_free_names():
    file = IN_PYTHON.write(header="N, T, lb, ub, dim, fobj, rate, restarts=2, mode='1', steps=None, low=0")
    given = {"file": file, "rate": "1e-2", "restarts_": "3", "mode": "2", "steps": ["1", "True", "a"]}
    expected = {"population": 30, "rate": 0.01, "restarts_": 3, "mode": "2", "steps": [1, True, "a"], "low_": 0}
    with pytest.raises(UserError, match="not sure"):  # `low` and `lb` are rivals
        stage(given)
    assert stage(given | {"arguments": USUAL.split()}).options == expected
    with pytest.raises(UserError, match="also needs rate"):
        stage({"file": file, "arguments": USUAL.split()})


def test_matlab_never_gets_an_empty_matrix_that_it_would_take_for_a_value():
    file = IN_MATLAB.write(first=("if nargin < 7, a = 1; end", ""), header="N, T, lb, ub, dim, fobj, a, b")
    assert stage({"file": file}).options == {"population": 30, "a": None, "b": None}
    with pytest.raises(UserError, match="also needs a"):
        stage({"file": file, "b": "2"})


def test_the_function_of_a_python_file_is_found_or_asked_for():
    helper = "def initialization(N, dim, ub, lb): ...\n"
    first, second = (f"def {name}(N, T, lb, ub, dim, fobj): ...\n" for name in ("Ant", "Bee"))
    assert stage({"file": str(write("one.py", helper + first))}).name == "ant"
    assert stage({"file": str(write("bee.py", first + second))}).name == "bee"
    assert stage({"file": "bee.py", "function": "Ant"}).name == "ant"
    with pytest.raises(UserError, match=r"Ant, Bee\. Choose the optimizer with `function`"):
        stage({"file": str(write("two.py", helper + first + second))})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("main.m", "% a study\nclear all\n", "begins with `clear all`"), ("ALG.p", "", "is not source text")],
)
def test_a_file_without_an_optimizer_is_refused(name, content, message):
    with pytest.raises(UserError, match=message):
        stage({"file": str(write(name, content))})


def test_without_octave_one_line_says_how_to_install_it(monkeypatch):
    monkeypatch.delenv(matlab.OCTAVE_SETTING)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("PROGRAMFILES", str(Path.cwd()))
    done = cli("run", write("c.yaml", {**SMALL, "algorithms": [{"file": IN_MATLAB.write()}]}))
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert "octave.org/download" in done.err

    installed = write("GNU Octave/Octave-9.2.0/mingw64/bin/octave-cli.exe", "")
    assert matlab.find_octave() == str(installed.resolve())


@pytest.mark.parametrize(
    "config",
    [
        {"algorithms": [{"chain": [{"file": "ALG.m"}, "bp"]}]},
        {"algorithms": [{"name": "pso", "inside": {"file": "ALG.M"}}]},
        {"algorithm": "pso", "sweep": {"algorithm.file": ["ALG.m"]}},
    ],
)
def test_a_config_that_names_a_matlab_file_counts_as_code(config):
    assert may_run_code(config)
