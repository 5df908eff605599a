"""A user's code finds its helpers and data however it names them, and a change to one repeats its runs."""

import py_compile
from pathlib import Path

import docx
import numpy as np
import pytest

from nnbench.errors import UserError
from nnbench.plugins.outside.matlab import find_octave
from tests.helpers import SMALL, cli, needs_octave, study, write
from tests.plugins.functions import IN_MATLAB, IN_PYTHON, Run, in_both_languages

FUNCTION, MODULE, NUMBER = "function n = extra()\nrand('seed', 1); n = {};\n", "N = {}\n", "{}\n"
UNSEEDED = "function n = extra()\nn = {};\n"
CLASS = "classdef Extra\nproperties (Constant)\nn = {};\nend\nend\n"
HERE = "fileparts(mfilename('fullpath'))"
IMPORT = "import sys, os; sys.path.append({}); import extra; N += extra.N"


def in_matlab(*case):
    return pytest.param(IN_MATLAB, *case, marks=needs_octave)


@pytest.mark.parametrize(
    ("language", "line", "file", "content"),
    [
        in_matlab("addpath lib\nN = N + extra();", "a 龙/lib/extra.m", FUNCTION),
        in_matlab(f"addpath(genpath(fileparts({HERE}))); N = N + extra();", "common/in/extra.m", FUNCTION),
        in_matlab("load k.txt\nN = N + k;", "a 龙/k.txt", NUMBER),
        in_matlab("addpath ../data\nN = N + load(['k', '.txt']);", "data/k.txt", NUMBER),
        in_matlab("N = N + csvread('..\\k.csv') + 0 * str2double(fileread('../k.csv'));", "k.csv", NUMBER),
        in_matlab("if exist('../k.txt', 'file'), N = N + importdata('../k.txt'); end", "k.txt", NUMBER),
        in_matlab("run('../common/set_n.m'); N = N + n;", "common/set_n.m", "n = {};\n"),
        in_matlab("back = cd('../common'); N = N + extra(); cd(back);", "common/extra.m", UNSEEDED),
        in_matlab("back = chdir('../common'); N = N + extra(); chdir(back);", "common/extra.m", UNSEEDED),
        in_matlab("addpath ../common\nN = N + Extra.n;", "common/Extra.m", CLASS),
        in_matlab("path(path, 'TOP/common'); N = N + extra();", "common/extra.m", FUNCTION),
        in_matlab("was = path; path('../common', was); N = N + extra(); path(was);", "common/extra.m", FUNCTION),
        in_matlab("N = N + feval(['ex', 'tra']);", "a 龙/extra.m", UNSEEDED),
        in_matlab("addpath ../common\nN = N + extra(); clear extra", "common/extra.m", FUNCTION),
        (IN_PYTHON, "N += int(np.loadtxt('../' + 'k.txt'))", "k.txt", NUMBER),
        (IN_PYTHON, IMPORT.format("'../common'"), "common/extra.py", MODULE),
        (IN_PYTHON, IMPORT.format("'TOP/far/away'"), "far/away/extra.py", MODULE),
        (IN_PYTHON, IMPORT.format("os.path.dirname(__file__) + '/lib'"), "a 龙/lib/extra.py", MODULE),
        (IN_PYTHON, "N += int(np.loadtxt(__file__[:-9] + 'data/k.txt'))", "a 龙/data/k.txt", NUMBER),
    ],
)
def test_a_function_finds_a_helper_and_its_runs_follow_an_edit(language, line, file, content):
    line = line.replace("TOP", Path.cwd().as_posix())
    entry = {"file": language.write(first=(line, line), name="a 龙/Shrink"), "population": 8}
    config = {**SMALL, "seeds": 1, "algorithms": [entry]}
    write(file, content.format(1))
    assert list(study(config).runs["evaluations"]) == [1 + 5 * 9]
    write(Path(file).with_name("unused" + Path(file).suffix), "")
    assert study(config).trained == 0
    write(file, content.format(3))
    assert list(study(config).runs["evaluations"]) == [1 + 5 * 11]


@pytest.mark.parametrize(
    ("language", "line", "suffix", "content"),
    [
        in_matlab("addpath('../old'); addpath('../new'); N = N + extra();", ".m", UNSEEDED),
        (IN_PYTHON, "import sys; sys.path += ['../new', '../old']; import extra; N += extra.N", ".py", MODULE),
    ],
)
def test_a_new_helper_that_hides_an_old_one_repeats_the_runs(language, line, suffix, content):
    entry = {"file": language.write(first=(line, line), name="a/Shrink"), "population": 8}
    write("new/notes.txt", "")
    for folder, extra in (("old", 1), ("new", 3)):
        write(f"{folder}/extra{suffix}", content.format(extra))
        assert list(study({**SMALL, "seeds": 1, "algorithms": [entry]}).runs["evaluations"]) == [1 + 5 * (8 + extra)]


def test_a_function_to_minimise_in_matlab_is_refused_for_its_language():
    write("cost.m", "function y = cost(x)\ny = sum(x .^ 2);\n")
    with pytest.raises(UserError, match="must be written in Python"):
        study({"functions": [{"file": "cost.m"}], "algorithms": ["pso"]})


CATCHING = {
    "a/Catch.py": "import numpy as np\ndef Catch(N, T, lb, ub, dim, fobj):\n    scale = np.loadtxt('../k' + '.txt')\n"
    "    for _ in range(N * T):\n        try:\n            fobj(scale * np.random.rand(dim))\n"
    "        except BaseException:\n            pass\n",
    "a/Catch.m": "function Catch(N, T, lb, ub, dim, fobj)\naddpath ../common\nscale = extra();\n"
    "for k = 1:N * T\ntry\nfobj(scale * rand(1, dim));\nend\nend\n",
}


@pytest.mark.parametrize(
    ("file", "helper", "content"),
    [("a/Catch.py", "k.txt", NUMBER), pytest.param("a/Catch.m", "common/extra.m", UNSEEDED, marks=needs_octave)],
)
def test_a_function_that_catches_its_stop_is_still_repeated_after_an_edit(file, helper, content, monkeypatch):
    monkeypatch.setattr("nnbench.plugins.outside.interpreter._MOST_IGNORED_STOPS", 3)
    write(file, CATCHING[file])
    config = {"functions": [{"name": "sphere", "shift": False}], "algorithms": [{"file": file}], "seeds": 1}
    for scale in (1, 2):
        write(helper, content.format(scale))
        assert study(config | {"budget": {"evaluations": 600, "target": 1e9}}).trained == 1


def test_a_helper_that_is_loaded_by_its_path_from_cached_code_is_followed():
    loading = "import importlib.util as u; s = u.spec_from_file_location('h', '../my-helper.py'); "
    line = loading + "h = u.module_from_spec(s); s.loader.exec_module(h); N += h.N"
    entry = {"file": IN_PYTHON.write(first=("", line), name="a/Shrink"), "population": 8}
    for extra in (1, 10):
        py_compile.compile(write("my-helper.py", MODULE.format(extra)))
        assert list(study({**SMALL, "seeds": 1, "algorithms": [entry]}).runs["evaluations"]) == [1 + 5 * (8 + extra)]


@pytest.mark.parametrize(
    ("line", "file", "content"),
    [
        ("PRICE = float(open('price.txt').read())", "price.txt", NUMBER),
        ("PRICE = float(open(__file__[:-7] + 'price.txt').read())", "own/price.txt", NUMBER),
        ("from prices import N as PRICE", "own/prices.py", MODULE),
        ("import linecache; PRICE = float(linecache.getline('price.txt', 1))", "price.txt", NUMBER),
    ],
)
def test_a_users_objective_is_minimised_again_when_what_it_reads_has_changed(line, file, content):
    write("own/cost.py", f"{line}\nbounds = [(0, 1)]\ndef function(x):\n    return PRICE + 0 * x[0]\n")
    write("cost.yaml", "functions: [{file: own/cost.py}]\nalgorithm: de\nseeds: 2\nbudget: {evaluations: 60}\n")
    for price in (3, 7):
        write(file, content.format(price))
        cli("run", "cost.yaml", "--jobs", "1", "--no-figures")
        assert Path("results/cost/curves.csv").read_text(encoding="utf-8").strip().endswith(f",{price}.0")


@needs_octave
@pytest.mark.parametrize(
    ("line", "folder"), [("addpath ../common\nextra();", "common"), ("addpath(genpath(pwd)); extra();", "a/lib")]
)
def test_a_helper_on_the_path_cannot_give_every_seed_the_same_run(line, folder):
    write(f"{folder}/extra.m", FUNCTION.format("inner()"))
    write(f"{folder}/private/inner.m", "function n = inner()\nrand('state', 2); n = 0;\n")
    file = IN_MATLAB.write(first=(line, ""), name="a/Shrink")
    assert not np.array_equal(Run(file, seed=0).points[0], Run(file, seed=1).points[0])


@needs_octave
@pytest.mark.parametrize(("line", "folder"), [("cd ../common; extra();", "common"), ("feval(['ex', 'tra']);", "a")])
def test_a_helper_whose_seeding_cannot_be_ignored_is_refused(line, folder):
    write(f"{folder}/extra.m", FUNCTION.format(0))
    with pytest.raises(UserError, match=r"extra\.m seeds the generators"):
        Run(IN_MATLAB.write(first=(line, ""), name="a/Shrink"))


@in_both_languages
def test_a_function_sees_the_files_as_it_has_left_them(language):
    first = (
        """assert(exist('old.txt', 'file') == 2 && exist('N') == 1 && ! exist('new.mat', 'file'));
        save new N; assert(exist('new.mat', 'file') == 2 && isfile('new.mat'));
        f = fopen('old.txt', 'a'); fputs(f, " 2"); fclose(f); load old.txt; assert(old, [1 2]);
        movefile('old.txt', 'moved.txt'); assert(! isfile('old.txt')); assert(load('moved.txt'), [1 2]);
        delete('*.txt'); assert(! any(isfile({'moved.txt', 'gone.txt'})) && ! exist('gone.txt'));""",
        "import os, shutil; from pathlib import Path; assert Path('old.txt').exists(); np.save('new', 1); "
        "assert Path('new.npy').is_file() and os.path.exists('new.npy'); shutil.copy2('new.npy', 'copy.npy'); "
        "print(2, file=open('old.txt', 'a'), flush=True); os.rename('old.txt', 'moved.txt'); "
        "assert np.loadtxt('moved.txt') == 12 and np.load('copy.npy') == 1 and not Path('old.txt').exists(); "
        "Path('gone.txt').unlink(); shutil.rmtree('out'); assert not any(map(os.path.isfile, ['gone.txt', 'out/a']))",
    )
    file = language.write(first=first, name="a/Shrink")
    mine = [write(f"a/{name}", "1") for name in ("old.txt", "gone.txt", "out/a")]
    assert [Run(file, seed=seed).spent[1] for seed in (0, 1)] == [91, 91]
    assert {path: path.read_bytes() for path in Path("a").rglob("*") if path.is_file() and path != Path(file)} == (
        dict.fromkeys(mine, b"1")
    )


@in_both_languages
def test_folders_are_made_entered_moved_and_removed_for_that_run_alone(language):
    first = (
        """[ok, message] = mkdir('new/in'); assert(ok && isfolder('new/in') && exist('new', 'dir') == 7);
        cd new; assert(load('../out/a.txt'), 1); csvwrite('b.txt', 2); cd ..; assert(load('new/b.txt'), 2);
        copyfile('out/*.txt', 'new'); assert(load('new/a.txt'), 1); assert(! copyfile('none', 'new'));
        csvwrite('out/c.txt', 3); assert(rename('out', 'old'), 0); assert(load('old/c.txt') + load('old/a.txt'), 4);
        assert({dir('new/*.txt').name}, {'a.txt', 'b.txt'}); assert({dir('old').name}, {'.', '..', 'a.txt', 'c.txt'});
        assert(dir('new/b.txt').bytes, 2); assert({dir().name}, {'.', '..', 'Shrink.m', 'empty', 'new', 'old'});
        rmdir('old', 's'); rmdir('empty'); assert(! any(isfolder({'out', 'old', 'empty'})));
        f = fopen('made.m', 'w'); fputs(f, "k = 5;\\n"); fclose(f); run('./made.m'); assert(k, 5);""",
        "import dbm.dumb, os, shutil, tempfile; from pathlib import Path; os.makedirs('new/in'); os.chdir('new'); "
        "assert np.loadtxt('../out/a.txt') == 1; Path('b').touch(); os.chdir('..'); "
        "assert sorted(os.listdir('new')) == ['b', 'in']; np.savetxt('out/c.txt', [3]); os.rename('out', 'old'); "
        "assert np.loadtxt('old/c.txt') + np.loadtxt('old/a.txt') == 4; shutil.rmtree('old'); os.rmdir(path='empty'); "
        "os.mkdir('out'); assert not os.listdir('out') and not Path('empty').exists(); "
        "tempfile.NamedTemporaryFile(dir='.').close(); dbm.dumb.open('shelf').close()",
    )
    file = language.write(first=first, name="a/Shrink")
    write("a/out/a.txt", "1")
    Path("a/empty").mkdir()
    before = sorted(Path("a").rglob("*"))
    assert [Run(file, seed=seed).spent[1] for seed in (0, 1)] == [91, 91]
    assert sorted(Path("a").rglob("*")) == before


@in_both_languages
def test_no_program_is_started_that_would_read_the_users_file_in_place_of_the_runs(language):
    first = "csvwrite('k.txt', 2); system('exit');", "import os; np.savetxt('k.txt', [2]); os.system('exit')"
    file = language.write(first=first, name="a/Shrink")
    assert Run(file).spent[1] == 91
    write("a/k.txt", "1")
    with pytest.raises(UserError, match=r"would find your k\.txt"):
        Run(file)


@needs_octave
def test_a_run_follows_an_edit_in_a_folder_that_it_copies():
    file = IN_MATLAB.write(first=("copyfile('../case', 'work'); N = N + load('work/k.txt');", ""), name="a/Shrink")
    for k in (1, 3):
        write("case/k.txt", str(k))
        runs = study({**SMALL, "seeds": 1, "algorithms": [{"file": file, "population": 8}]}).runs
        assert list(runs["evaluations"]) == [1 + 5 * (8 + k)]


@needs_octave
def test_clearing_a_helper_resets_its_persistent_variables():
    for name in ("count", "other"):
        write(f"a/{name}.m", f"function n = {name}()\npersistent k; k(end + 1) = 0; n = numel(k);\n")
    line = "count(); assert(count(), 2); clear count; assert(count(), 1);"
    assert Run(IN_MATLAB.write(first=(line, ""), name="a/Shrink")).spent[1] == 91
    with pytest.raises(UserError, match="cannot reset one helper without other"):
        Run(IN_MATLAB.write(first=("other(); " + line, ""), name="a/Both"))


@in_both_languages
def test_a_function_reads_what_it_wrote_but_leaves_the_users_folder_as_it_is(language):
    first = (
        "k = 2; save log k; k = 0; load log; N = N + k; csvwrite('kept.txt', 1); delete kept.txt; unlink kept.txt",
        "import os; np.savetxt('log', [2]); N += int(np.loadtxt('log')); np.savetxt('kept.txt', [1]); "
        "np.save('log', 1); os.remove('kept.txt')",
    )
    file = language.write(first=first, name="a/Shrink")
    write("a/kept.txt", "mine")
    assert Run(file, iterations=1).spent[1] == 33
    assert {path.name: path.read_bytes() for path in Path("a").iterdir() if path != Path(file)} == {"kept.txt": b"mine"}


@in_both_languages
def test_nor_does_it_replace_a_file_from_another_folder_or_by_a_move(language):
    first = (
        "own = pwd; cd('out'); save(fullfile(own, 'kept.txt'), 'N'); cd(own);",
        "import os, tempfile; own = os.getcwd(); os.chdir('out'); np.savetxt(own + '/kept.txt', [1]); "
        "new = tempfile.NamedTemporaryFile(delete=False); new.close(); os.replace(new.name, '../kept.txt')",
    )
    write("a/out/empty", "")
    kept = write("a/kept.txt", "mine")
    Run(language.write(first=first, name="a/Shrink"))
    assert kept.read_bytes() == b"mine"


@pytest.mark.parametrize("generator", ["np.random.RandomState(42)", "np.random.Generator(np.random.PCG64([4, 2]))"])
def test_a_generator_of_its_own_follows_the_runs_seed(generator):
    file = IN_PYTHON.write(first=("", f"fobj({generator}.uniform(lb, ub, dim))"))
    first, again, other = (Run(file, seed=seed).points[0].tolist() for seed in (0, 0, 1))
    assert first == again != other


def test_a_function_that_ignores_its_objective_is_told_so():
    with pytest.raises(UserError, match="never called the objective"):
        Run(IN_PYTHON.write(first=("", "fobj = sum")))


@needs_octave
def test_newer_options_of_matlab_and_its_designs():
    first = """A = [1 NaN; 5 2]; [top, at] = max(A, [], 'all'); assert([top at], [5 2]);
    assert(min(abs(max(A, 3)), [], "all"), 3); assert(sum(A, 'all', 'omitnan'), 8); assert(all(A != 0, 'all'));
    assert(mean(A, 2, 'omitnan'), [1; 3.5]); assert(std(A, 1, 'omitnan'), [2 0]); assert(isnan(prod(A, 'all')));
    assert(sort(ceil(7 * lhsdesign(7, 3, 'criterion', 'correlation'))), repmat((1:7)', 1, 3));
    assert(net(sobolset(2), 5), [0 0; 4 4; 2 6; 6 2; 1 5] / 8);
    p = haltonset(2, 'Skip', 1, 'Leap', 1); assert(p(1:2, :), [1/2 1/3; 3/4 1/9], 1e-15);
    assert(size(net(scramble(sobolset(3), 'MatousekAffineOwen'), 4)), [4 3]);"""
    assert Run(IN_MATLAB.write(first=(first, ""))).spent[1] == 91


@needs_octave
def test_the_call_of_the_cec_suites_needs_no_function_number():
    file = IN_MATLAB.write(each=("feval(fobj, X', number);", ""), header="N, T, lb, ub, dim, fobj, number")
    assert Run(file, iterations=1).spent[1] == 61


@needs_octave
def test_both_dimensions_of_a_matrix_mean_all():
    first = """A = [1 NaN 3; 4 2 NaN];
    assert([mean(A, [1 2], 'omitnan'), max(A, [], [1, 2]), sum(ones(2), ...
    'all')], [2.5 4 4]); assert(max([0 3], [1 2]), [1 3]);"""
    assert Run(IN_MATLAB.write(first=(first, ""))).spent[2] == "evaluations"


def test_an_error_by_chance_in_a_trial_does_not_fail_every_run():
    first = "assert T == 3 or np.random.rand() != np.random.mtrand.RandomState(1).rand()"  # the first trial's number
    assert Run(IN_PYTHON.write(first=("", first)), seed=5).spent[2] == "evaluations"


@needs_octave
def test_an_unknown_function_gets_no_advice_to_install_what_is_there():
    with pytest.raises(UserError, match=r"put fitrgp\.m beside Shrink\.m\.$"):
        Run(IN_MATLAB.write(first=("fitrgp(1);", "")))


@needs_octave
def test_a_variable_that_was_never_set_is_not_taken_for_a_missing_file():
    with pytest.raises(UserError, match=r"'costs' is undefined\. If it is a variable, no line that sets it has run"):
        Run(IN_MATLAB.write(first=("for k = 1:0\n costs(k) = 1;\n end\n min(costs);", "")))


def test_the_newest_octave_is_found_in_a_users_own_install(monkeypatch):
    for place in ("all/GNU Octave/Octave-9.4.0", "me/Programs/GNU Octave/Octave-10.1.0"):
        newest = write(f"{place}/mingw64/bin/octave-cli.exe", "")
    for name, folder in (("PATH", "none"), ("PROGRAMFILES", "all"), ("LOCALAPPDATA", "me")):
        monkeypatch.setenv(name, folder)
    assert Path(find_octave()).samefile(newest)


def test_studies_that_read_different_versions_of_a_file_are_not_compared():
    write("cost.py", "PRICE = float(open('k.txt').read())\nbounds = [(0, 1)]\ndef function(x): return PRICE + x[0]\n")
    for name, price in (("de", 3), ("random", 9)):
        write("k.txt", str(price))
        study({"functions": "cost.py", "algorithm": name, "seeds": 1, "budget": {"evaluations": 60}}, name=name)
    assert "k.txt changed between the runs of de and those of random" in " ".join(cli("compare").err.split())


def test_a_run_that_is_out_of_date_as_soon_as_it_ends_never_answers_with_an_earlier_screen():
    reads = (
        "import os\nos.listdir('results/cost')\nPRICE = float(open('k.txt').read())\n"  # the report lengthens that list
    )
    write("cost.py", reads + "bounds = [(0, 1)]\ndef function(x):\n    return PRICE + 0 * x[0]\n")
    write("cost.yaml", "functions: cost.py\nalgorithm: de\nseeds: 1\nbudget: {evaluations: 60}\n")
    write("results/cost/note.txt", "")
    for price in (3, 7):
        write("k.txt", str(price))
        cli("run", "cost.yaml", "--jobs", "1", "--no-figures")
        assert Path("results/cost/curves.csv").read_text(encoding="utf-8").strip().endswith(f",{price}.0")


OPTIMIZE = """import numpy as np
def optimize(fobj, dim, lb, ub, max_evals):
    for k in range({}):
        fobj({})
"""


@pytest.mark.documents
def test_files_that_share_their_functions_name_and_take_only_evaluations():
    points = {"one": "np.random.uniform(lb, ub, dim)", "two": "np.full(dim, 1 / (k + 1))"}
    entries = [{"file": str(write(f"{k}.py", OPTIMIZE.format("max_evals", x))), "label": k} for k, x in points.items()]
    results = study({"functions": ["sphere"], "algorithms": entries, "seeds": 2, "budget": {"iterations": 3}})
    text = " ".join(paragraph.text for paragraph in docx.Document(results.folder / "report.docx").paragraphs)
    assert set(results.runs["evaluations"]) == {90}
    assert "OPTIMIZE" not in text and "every seed gave the same run of two," in text


def test_a_limit_of_evaluations_that_counts_iterations_is_refused():
    with pytest.raises(UserError, match=r"If that parameter counts iterations, give it .*high, iterations\]"):
        Run(str(write("many.py", OPTIMIZE.format("30 * max_evals", "np.random.uniform(lb, ub, dim)"))))


def test_a_function_that_sets_its_result_only_in_a_loop_over_evaluations_runs():
    first = "", "[fobj(np.zeros(dim)) for _ in range(N)]; assert T > N; T //= N"
    assert Run(IN_PYTHON.write(first=first), evaluations=3000).spent[1] > 2700
