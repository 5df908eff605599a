"""Plain functions in their interpreters: the budget, the seed, the bounds, and all that can go wrong."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from nnbench.errors import UserError
from nnbench.plugins.outside import interpreter
from nnbench.study.check import check
from tests.helpers import COMMAND, QUICK, ROOT, SMALL, cli, needs_octave, stored_runs, study, wait_until, write
from tests.plugins.functions import IN_MATLAB, IN_PYTHON, Run, in_both_languages

USUAL = ["population", "iterations", "low", "high", "dimensions", "objective"]
TWICE = ("for i = 1:N, fobj(X(i, :)); end", "[fobj(x) for x in X]")


@in_both_languages
def test_its_own_schedule_ends_with_a_budget_of_evaluations(language):
    run = Run({"file": language.write(each=TWICE), "population": 5}, evaluations=201)
    assert run.spent == (20, 201, "evaluations")
    assert len(run.points) == 201  # the trials never see the objective
    assert run.found.error == ((run.points - 1) ** 2).sum(axis=1).min()
    # Its steps shrink to nothing when t reaches T, and not before.
    assert not np.ptp(run.points[-10:], axis=0).any()
    assert np.ptp(run.points[-20:-10], axis=0).all()


@in_both_languages
def test_a_budget_of_iterations_is_its_t(language):
    entry = {"file": language.write(each=TWICE), "population": 5}
    run = Run(entry, iterations=50)
    assert run.spent == (50, 501, "iterations")
    assert {(1, 11), (2, 21), (50, 501)} <= {point[:2] for point in run.found.curve}
    assert Run(entry, iterations=50, evaluations=96).spent == (10, 96, "evaluations")
    assert Run(entry, iterations=50, target=0.5).found.stop == "target"


@in_both_languages
def test_the_seed_decides_even_if_the_file_seeds_itself_or_keeps_state(language):
    matlab = (
        "rng(1); rand('seed', sum(100 * clock)); persistent p; global g; p = [p 1]; g = [g 1]; rand([p g] * [p g]');"
    )
    python = "np.random.seed(1); STATE.append(np.random.rand(len(STATE)))"
    each = ("X = X + rande() / 100;", "X += np.random.default_rng().random() / 100 + np.random.default_rng(1).random()")
    file = language.write(first=(matlab, python), each=each)
    if language is IN_PYTHON:
        write(file, Path(file).read_text(encoding="utf-8") + "STATE = []\n")
    first, other, again = (Run(file, seed).points for seed in (1, 2, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first[0], other[0])


@needs_octave
def test_a_run_is_the_one_that_octave_alone_makes_from_the_same_state():
    for name in ("IGWO.m", "initialization.m"):
        shutil.copy(ROOT / "examples" / name, name)
    run = Run({"file": "IGWO.m", "population": 6, "crossover": "0.25"}, seed=3, iterations=20)
    state = np.random.Generator(np.random.SFC64([3, 2])).integers(2**32)
    script = f"rand('state', [{state}; 1]); printf('%.17g', IGWO(6, 20, -4, 4, 3, @(x) sum((x - 1).^2), [], 0.25))"
    alone = subprocess.run(["octave-cli", "--norc", "--no-history", "--eval", script], capture_output=True, check=True)
    assert run.found.error == pytest.approx(float(alone.stdout), rel=1e-12)


@pytest.mark.parametrize(
    ("header", "loop", "spent"),
    [
        ("N, T, lb, ub, dim, fobj", "-(-T // N)", (50, 500, "evaluations")),  # T counts evaluations
        ("N, MaxFEs, lb, ub, dim, fobj", "-(-MaxFEs // N)", (50, 500, "evaluations")),
        ("N, T, lb, ub, dim, fobj", "min(T, 20)", (20, 200, "converged")),
    ],
)
def test_other_meanings_of_t(header, loop, spent):
    source = f"import numpy as np\ndef f({header}):\n    for t in range({loop}):\n"
    source += "        fobj(np.random.uniform(lb, ub, (N, dim)))\n"
    assert Run({"file": str(write("f.py", source)), "population": 10}, evaluations=500).spent == spent


@pytest.mark.parametrize("limit", ["T", "MaxFEs"])
@pytest.mark.parametrize("result", ["None", "set_in_the_loop"])
def test_a_limit_of_evaluations_gets_a_population_for_each_iteration_of_the_budget(limit, result):
    step = "fobj(np.random.uniform(lb, ub, (N, dim)))"
    source = f"import numpy as np\ndef f(N, {limit}, lb, ub, dim, fobj):\n    {step}\n"
    source += f"    for spent in range(N, {limit}, N):\n        set_in_the_loop = {step}\n    return {result}\n"
    assert Run({"file": str(write("f.py", source)), "population": 10}, iterations=7).spent == (7, 70, "iterations")


@pytest.mark.parametrize("extra", ["[fobj(x) for x in X if np.random.rand() < 0.5]", "t % 10 or fobj(X.repeat(5, 0))"])
def test_an_irregular_cost_is_fitted_to_the_budget(extra):
    run = Run({"file": IN_PYTHON.write(each=("", extra)), "population": 10}, evaluations=1500)
    assert run.found.evaluations > 1400
    assert run.found.iterations == pytest.approx(100, abs=6)


def test_a_function_that_ignores_t_is_refused_unless_arguments_says_so():
    with pytest.raises(UserError, match=r"Shrink\.py ignores T: it called the objective 211 times"):
        Run(IN_PYTHON.write(first=("", "T = 7")))
    entry = {"file": "Shrink.py", "arguments": ["population", "unused", *USUAL[2:]], "unused": 1}
    assert Run(entry).spent == (0, 91, "evaluations")
    with pytest.raises(UserError, match="Give the budget in evaluations"):
        Run(entry, iterations=5)


CLIPPING = {
    "clip": None,
    "flags": ("X = X .* ~((X > ub) + (X < lb)) + ub .* (X > ub) + lb .* (X < lb);", ""),
    "redraw": ("out = X > ub | X < lb; R = lb + (ub - lb) .* rand(N, dim); X(out) = R(out);", ""),
}


@needs_octave
@pytest.mark.parametrize("handling", CLIPPING)
def test_swapped_bounds_never_pass(handling):
    file = IN_MATLAB.write(
        first=("[lb, ub] = deal(b, a);", ""), each=CLIPPING[handling], header="N, T, a, b, dim, fobj"
    )
    if handling != "clip":
        write(file, Path(file).read_text(encoding="utf-8").replace("min(max(", "(").replace(", lb), ub)", ")"))
    with pytest.raises(UserError, match=r"other way round.*arguments: \[population, iterations, high, low,"):
        Run({"file": file, "arguments": USUAL})
    assert Run({"file": file, "arguments": [*USUAL[:2], "high", "low", *USUAL[4:]]}, iterations=10).found.error < 0.5


def test_names_and_behaviour_both_speak_against_swapped_bounds():
    swapped = [*USUAL[:2], "high", "low", *USUAL[4:]]
    with pytest.raises(UserError, match="as their names say"):
        Run({"file": IN_PYTHON.write(), "arguments": swapped})
    misnamed = IN_PYTHON.write(first=("", "lb, ub = ub, lb"))
    with pytest.raises(UserError, match="as a trial of both orders shows"):
        Run(misnamed)
    assert Run({"file": misnamed, "arguments": swapped}, iterations=10).found.error < 0.5


@pytest.mark.parametrize(
    ("language", "header", "first"),
    [
        pytest.param(IN_MATLAB, "lb, ub, dim", "lb(dim);", marks=needs_octave),
        pytest.param(IN_MATLAB, "lb, ub, dim", "B = [lb, ub]; B(dim, 2); lb = lb'; ub = ub';", marks=needs_octave),
        pytest.param(IN_MATLAB, "lb, ub", "dim = numel(lb);", marks=needs_octave),
        (IN_PYTHON, "lb, ub, dim", "assert isinstance(lb, list); lb, ub = np.array(lb), np.array(ub)"),
        (IN_PYTHON, "lb, ub, dim", "lb.shape"),
        (IN_PYTHON, "bounds", "lb, ub = np.array(bounds).T; dim = len(bounds)"),
        (IN_PYTHON, "bounds", "lb, ub = np.array(bounds); dim = len(lb)"),
    ],
)
def test_the_bounds_come_in_the_shape_that_it_needs(language, header, first):
    file = language.write(first=(first, first), header=f"N, T, {header}, fobj")
    points = Run(file, low=(0.0, 10.0), high=(2.0, 30.0)).points
    assert 0 < points[0, 0] < 2
    assert 10 < points[0, 1] < 30


@needs_octave
def test_columns_are_tried_after_rows_have_made_it_loop():
    file = IN_MATLAB.write(first=("while isrow(lb), builtin('pause', 0.05); end; lb = lb'; ub = ub';", ""))
    assert Run({"file": file, "timeout": 1}, low=(0.0, 10.0), high=(2.0, 30.0)).spent[1] == 91


def test_a_wrong_shape_that_no_trial_shows_names_its_key():
    file = IN_PYTHON.write(first=("", "lb[0] if T == 3 else 0; lb = np.array(lb)"))
    with pytest.raises(UserError, match="bounds_as: row"):
        Run(file)
    assert Run({"file": file, "bounds_as": "row"}).spent == (3, 91, "evaluations")


@needs_octave
@pytest.mark.parametrize("call", ["fobj(X)'", "feval(fobj, X', 5)"])
def test_a_whole_population_is_scored_by_rows_or_by_columns_even_if_it_is_square(call):
    each = f"assert({call}, arrayfun(@(i) fobj(X(i, :)'), 1:N));"
    assert Run({"file": IN_MATLAB.write(each=(each, "")), "population": 3}, iterations=2).spent[1] == 19


@needs_octave
def test_a_population_of_columns_may_shrink_through_the_number_of_dimensions():
    first = "for count = dim + 1:-1:2, assert(size(fobj(rand(dim, count))), [1, count]); end"
    assert Run(IN_MATLAB.write(first=(first, ""))).spent[2] == "evaluations"


@needs_octave
def test_options_reach_matlab_as_numbers_words_matrices_and_structs():
    first = (
        "assert(a, 0.1); assert(b, '龙''s'); assert(c, [1 2; 3 4]); assert(e.on, true); assert(varargin, {{1, 'x'}});"
    )
    file = IN_MATLAB.write(first=(first, ""), header="N, T, lb, ub, dim, fobj, a, b, c, e, varargin")
    options = {"a": "0.1", "b": "龙's", "c": [["1", "2"], ["3", "4"]], "e": {"on": "true"}, "more": ["1", "x"]}
    assert Run({"file": file, "arguments": [*USUAL, *options], **options}).spent[1] == 91


@needs_octave
def test_the_functions_of_matlab_that_octave_lacks():
    first = """assert(normr([3 4; 0 0]), [0.6 0.8; sqrt([0.5 0.5])], 1e-15); assert(normc([3; 4]), [0.6; 0.8], 1e-15);
    assert(logsig([0 log(3)]), [0.5 0.75], 1e-15); assert(tansig(log(2)), 0.6, 1e-15);
    [v, at] = mink([5 1 3], 2); assert([v at], [1 3 2 3]); assert(maxk([1 4; 3 2; NaN 0], 1), [3 4]);"""
    assert Run(IN_MATLAB.write(first=(first, ""))).spent[1] == 91


@needs_octave
def test_the_statistics_package_is_loaded_or_named():
    installed = subprocess.run(["octave-cli", "--no-history", "--eval", "pkg load statistics"], capture_output=True)
    file = IN_MATLAB.write(each=("X += (unifrnd(0, 1) + normrnd(0, 1)) / pdist2([0 0], [3 4]);", ""))
    if installed.returncode:
        with pytest.raises(UserError, match="Install Octave's package statistics"):
            Run(file)
    else:
        assert np.array_equal(Run(file).points, Run(file).points)


@in_both_languages
def test_printing_plotting_and_catching_every_error_change_nothing(language):
    plain = Run(language.write(), evaluations=80).points
    matlab = "t, fprintf(2, 'no end'); warning('x'); h = figure; h.Name = 'a'; plot(X); hold on; pause(9); fclose all;"
    file = language.write(each=(matlab, "print(t); import sys; sys.stderr.write('no end'); sys.stdin.read()"))
    assert np.array_equal(Run(file, evaluations=80).points, plain)

    catching = language.pick(
        "function v = ask(f, x)\nwhile true, try, v = f(x); return; catch, end; end\n",
        "def ask(f, x):\n    while True:\n        try: return f(x)\n        except: pass\n",
    )
    write(file, Path(language.write()).read_text(encoding="utf-8").replace("fobj(", "ask(fobj, ") + catching)
    assert np.array_equal(Run({"file": file, "timeout": 30}, evaluations=80).points, plain)


@in_both_languages
@pytest.mark.parametrize(
    ("each", "message"),
    [
        (("X(0, 1);", "X[99]"), r"Shrink\.(m|py), line 7: `X.*`: .*(subscripts|Index)"),
        (("broken(1);", "import broken; broken.go()"), r"broken\.(m|py), line 2: `.*nothing.*`: .*nothing"),
        (("unparsed(1);", "import unparsed"), r"unparsed\.(m|py), line 2: `x = = 1`"),
        (("fobj([1 2]);", "fobj([1, 2])"), r"line 7: .* but a point has \d numbers"),
        (("input('?');", "input()"), r"line 7: .*(keyboard|EOF)"),
        (("exit(3);", "import os; os._exit(3)"), r"(Octave|Python) ended while it ran Shrink"),
    ],
)
def test_an_error_shows_the_users_file_and_line(language, each, message):
    write("broken" + language.suffix, language.pick("function broken(x)\nnothing(x);\n", "def go():\n    nothing()\n"))
    write("unparsed" + language.suffix, language.pick("function unparsed(x)", "") + "\nx = = 1\n")
    with pytest.raises(UserError, match=message):
        Run({"file": language.write(each=each), "bounds_as": "number"})  # each shape would be tried in vain


@needs_octave
def test_an_endless_loop_fails_its_runs_alone():
    silent = IN_MATLAB.write(each=("while true, pause(1); builtin('pause', 0.05); end", ""), name="Silent")
    busy = IN_PYTHON.write(each=("", "while True: fobj(X)"))
    algorithms = [{"file": silent, "timeout": 1}, {"file": busy}, {"file": IN_MATLAB.write(), "label": "sound"}]
    done = cli("run", write("c.yaml", {**SMALL, "algorithms": algorithms}), *QUICK)
    assert list(stored_runs("results/c")["status"]) == ["failed"] * 6 + ["ok"] * 3
    assert "Silent.m did not call the objective for 1 s" in done.err
    assert "Shrink.py had not ended after" in done.err


@in_both_languages
def test_each_folder_has_its_own_helpers_and_editing_one_repeats_its_runs(language):
    def write_helper(folder, extra):
        source = language.pick(f"function n = extra()\nn = {extra};\n", f"N = {extra}\n")
        write(f"{folder}/extra{language.suffix}", source)

    for folder, extra in (("a", 1), ("b 龙", 2)):
        language.write(first=("N = N + extra();", "import extra; N += extra.N"), name=f"{folder}/Shrink")
        write_helper(folder, extra)
    entries = [{"file": f"{name}/Shrink{language.suffix}", "label": name, "population": 8} for name in ("a", "b 龙")]
    config = {**SMALL, "seeds": 1, "algorithms": entries}
    assert list(study(config).runs["evaluations"]) == [46, 51]
    write_helper("a", 3)
    results = study(config)
    assert (results.trained, list(results.runs["evaluations"])) == (1, [56, 51])


def test_a_python_function_in_a_package_imports_from_it():
    write("swarms/__init__.py", "")
    write("swarms/settings.py", "# coding: gbk\nEXTRA = len('改进')\n".encode("gbk"))
    write("swarms/methods/__init__.py", "from swarms.settings import EXTRA\n")
    write("swarms/methods/more.txt", "1")
    first = "from . import EXTRA; N += EXTRA + int(np.loadtxt('more.txt'))"
    assert Run(IN_PYTHON.write(first=("", first), name="swarms/methods/shrink"), iterations=1).spent[1] == 34


def test_a_start_is_handed_on_and_a_networks_bounds_hold():
    file = IN_PYTHON.write(first=("", "fobj(x0); fobj(x0 * 1e6)"), header="N, T, lb, ub, dim, fobj, x0")
    run = Run({"chain": [{"name": "de", "iterations": 2}, {"file": file}]}, evaluations=400)
    [(_, _, handed_over)] = run.found.stage_starts
    losses = ((run.points - 1) ** 2).sum(axis=1)
    assert losses[handed_over] == losses[:handed_over].min()

    outside = IN_PYTHON.write(each=("", "assert T != 7 or fobj(X[0] * 1e9) == fobj(np.sign(X[0]) / 2)"))
    config = {**SMALL, "algorithms": {"file": outside}, "network": {"bounds": [-0.5, 0.5]}, "budget": {"iterations": 7}}
    assert set(study(config).runs["status"]) == {"ok"}


@needs_octave
def test_chains_sweeps_restarts_and_workers_give_the_same_runs():
    algorithms = [
        {"file": IN_MATLAB.write(), "population": 8},
        {"label": "chained", "chain": [{"file": "Shrink.m"}, "bp"], "restarts": 1},
        {"name": "shrink", "label": "nested", "population": 2, "inside": {"name": "bp", "iterations": 2}},
    ]
    config = {**SMALL, "seeds": 1, "algorithms": algorithms, "budget": {"evaluations": 300}}
    config["sweep"] = {"shrink.population": [8, 12]}
    alone, shared = (study(config, out=f"jobs{jobs}", jobs=jobs).runs.drop(columns="seconds") for jobs in (1, 2))
    assert alone.equals(shared)
    assert alone["algorithm"].nunique() == 4
    assert alone["evaluations"].between(290, 300).all()


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@needs_octave
@pytest.mark.parametrize(("ending", "jobs"), [("SIGINT", 1), ("SIGKILL", 2)])
def test_no_octave_is_left_behind(ending, jobs, monkeypatch):
    temporary = write("temporary/empty", "").parent.resolve()
    monkeypatch.setenv("TMPDIR", str(temporary))
    looping = IN_MATLAB.write(first=("fclose(fopen('looping', 'w')); while true, builtin('pause', 0.05); end", ""))
    config = write("c.yaml", {"functions": "spring", "seeds": 1, "algorithms": {"file": looping}})
    driver = psutil.Popen([*COMMAND, "run", config, "--jobs", str(jobs)], stderr=subprocess.DEVNULL)
    wait_until(lambda: list(temporary.glob("*/written/*")))
    octaves = [child for child in driver.children(recursive=True) if "octave" in child.name()]
    driver.send_signal(getattr(signal, ending))
    driver.wait()
    assert octaves
    wait_until(lambda: not list(temporary.glob("nnbench-*")), seconds=10)
    assert not [octave for octave in octaves if octave.is_running() and octave.status() != psutil.STATUS_ZOMBIE]


@needs_octave
def test_one_octave_serves_many_runs():
    def octaves():
        return {child.pid for child in psutil.Process().children() if "octave" in child.name()}

    interpreter.close_idle()
    Run(IN_MATLAB.write())
    first = octaves()
    Run(IN_MATLAB.write(name="Other"), evaluations=50)
    assert len(first) == 1
    assert octaves() == first


def test_check_shows_how_a_function_is_called_and_what_it_costs():
    source = "import numpy as np\ndef f(N, T, lb, ub, dim, fobj, rounds):\n"
    source += "    for t in range(T * rounds):\n        fobj(np.random.uniform(lb, ub, (N, dim)))\n"
    write("f.py", source)
    found = {finding.check: finding for finding in check("{file: f.py, rounds: 2, population: 50}")}
    assert not [finding for finding in found.values() if finding.fault]
    assert found["arguments"].information.endswith("fobj = objective, option rounds")
    assert found["cost"].information.startswith("100 evaluations an iteration")
    assert found["centre bias"].information.startswith("none found")
