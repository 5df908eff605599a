"""Exported models, run by Python, Octave and LibreOffice, against `Model.predict`."""

import io
import json
import runpy
import shutil
import subprocess
import warnings
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import openpyxl
import pandas as pd
import pytest

from nnbench.data.encoding import Encoding, Numeric, Preparing
from nnbench.data.reading.training_rows import load_table
from nnbench.data.steps import Step
from nnbench.errors import UserError
from nnbench.export import exported
from nnbench.export.formulas import EXCEL, MATLAB, PYTHON
from nnbench.export.workbook import workbook
from nnbench.problems.kinds import load_model
from nnbench.problems.series.forecast import Forecasting
from nnbench.problems.series.model import SeriesModel
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.problems.table.reference_predictors import TreesPredictor
from nnbench.problems.table.references import REFERENCES
from nnbench.table_files.column import Column
from nnbench.table_files.keys import Layout, TableSource
from tests.helpers import ROOT, SMALL, cli, needs, needs_octave, study, write

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

OLD = ROOT / "tests/stored/format1/model.json"
ODD = ["it's", 'a "b"', "5%d", "=1+1", "a*", "a?", "ab", "AB", "c:\\n", "two\nlines", "甲", "%{", "<name>", "<r>&</r>"]
ODD_NAMES = ["温度\n%}", "=A1 'x' \"y\" \\ %s", '"""<model>§']
FIRST = 6  # the workbook's first row of samples


def made(inputs, targets, hidden=(4,), activation="tanh", members=1, softmax=False, size=1.0, missing=None, **prepare):
    """Random weights. Each member of a committee sees six rows, and so lacks some labels and classes."""
    rng, networks = np.random.default_rng(1), []
    columns = [
        Column.of_labels(name, list(map(str, cells)), k)
        if isinstance(cells[0], str)
        else Column(name, np.array(cells), None, k)
        for k, (name, cells) in enumerate((inputs | targets).items(), start=1)
    ]
    for _ in range(members):
        rows = rng.permutation(28)[: 6 if members > 1 else 28]
        encoding = Encoding.fit(columns[: len(inputs)], columns[len(inputs) :], rows, Preparing.parse(prepare))
        network = NetworkPredictor(encoding, hidden, activation, [], softmax)
        networks.append(replace(network, weights=(size * rng.normal(size=network.network.dim)).tolist()))
    return TableModel(tuple(networks), Layout(width=len(columns), missing=missing))


def reference(name, inputs, targets, **prepare):
    """A fitted reference model, with the columns that a network would have."""
    network = made(inputs, targets, **prepare)
    columns = [
        Column.of_labels(key, list(cells)) if isinstance(cells[0], str) else Column(key, np.array(cells))
        for key, cells in (inputs | targets).items()
    ]
    encoding, rows = network.members[0].encoding, np.arange(28)
    encoded = (
        encoding.encode_inputs(columns[: len(inputs)], rows),
        encoding.encode_targets(columns[len(inputs) :], rows),
    )
    return replace(network, members=(REFERENCES[name].fit(name, encoding, encoded, None, 0).stored(),))


def weighted(model):
    """With class weights in training and in decisions, which differ between the members."""
    rng, members = np.random.default_rng(2), []
    for member in model.members:
        training = rng.uniform(0.1, 5, member.encoding.classes.width)
        decision = training * rng.uniform(0.9, 1.1, len(training))
        members.append(replace(member, encoding=member.encoding.with_class_weights(training, decision)))
    return replace(model, members=tuple(members))


def in_chinese(model):
    names = {"br": "BR", "a": 'A """ (\\N)\n%{', "class": "工况", "low": "过热"}
    origin = {"language": "zh", "names": names, "algorithm": "br", "scores": {"test_accuracy": 0.91234}}
    return replace(model, origin=origin)


def rooted(model):
    """The square root for its inputs, and the fourth root for its targets, in place of the log."""
    encoding = model.members[0].encoding
    inputs, targets = (
        tuple(replace(each, power=power) for each in side)
        for side, power in ((encoding.inputs, 0.5), (encoding.targets, 0.25))
    )
    return TableModel((replace(model.members[0], encoding=replace(encoding, inputs=inputs, targets=targets)),))


def make_cases():
    rng = np.random.default_rng(0)
    a, b, y = rng.uniform(0, 9, 28), np.append(rng.lognormal(0, 2, 27), 0), rng.lognormal(2, 1, 28)
    plain, kinds, grades = {"a": a, "b": b}, np.resize(["low", "mid", "top", "very top"], 28), ["1", "2", "2.5", "10"]
    rows = [[1.5, 2.0], [8.0, 0.0], [None, 3.0], [4.0, None], [-50.0, 1e5], [1e3, -7.0]]
    mixed = plain | {"kind": kinds}
    words = ["low", "very top", None, "new", " MID ", "NA"]
    mixed_rows = [[*row, word] for row, word in zip(rows, words, strict=True)]
    odd = dict(zip(ODD_NAMES, [a, ODD * 2, ODD[::-1] * 2], strict=True))
    odd_rows = [[k / 2, label, ODD[k % 5]] for k, label in enumerate([*ODD, "Ab", "*", "ax", "?"])]
    coded = [[1.0, 1], [2.0, 2.5], [3.0, 10.0], [4.0, 7], [5.0, None]]
    padded = {"a": a, "id": np.resize(["01", "1", "007", "x"], 28)}
    return {
        "numbers": (made(plain, {"y": y}), rows),
        "one_input": (made({"a": a}, {"y": y}), [[1.0], [2.0]]),
        "targets": (made(plain, {"y": y, "z": -a}, (3, 2, 4), "logistic", scale=[0.1, 0.9]), rows),
        "standard": (made(plain, {"y": y}, activation="relu", scale="standard"), rows),
        "logs": (made(plain, {"y": y, "z": b}, activation="relu", size=2, transform=["b", "y", "z"]), rows),
        "roots": (rooted(made(plain, {"y": y, "z": b}, activation="relu", size=2, transform=[*"abyz"])), rows),
        "constant": (made({"a": a, "b": 0 * b + 3}, {"y": y, "z": 0 * y + 7}, scale=[0, 1]), rows),
        "no_units": (made(plain, {"y": y}, (0,)), rows),
        "empty_layer": (made(plain, {"y": y}, (2, 0, 3)), rows),
        "labels": (made(mixed, {"y": y}), mixed_rows),
        "coded": (made({"a": a, "grade": grades * 7}, {"class": grades * 7}, softmax=True), coded),
        "padded": (made(padded, {"y": y}), [[1.0, cell] for cell in ("01", 1, "1", 7, "7.0", "X", "001")]),
        "gap_code": (made(mixed, {"y": y}, missing=("-999", "none")), [[-999, 1.0, "none"], [2.0, "none", -999]]),
        "projection": (made(mixed, {"class": kinds}, size=0.4), mixed_rows),
        "steep": (made(mixed, {"class": kinds}, activation="logistic", softmax=True, size=1000), mixed_rows),
        "odd_text": (made(odd, {"=class\n'": ODD * 2}, softmax=True), odd_rows),
        "committee": (made(mixed, {"y": y, "z": a}, members=4, transform=["b", "y"]), mixed_rows),
        "three": (made(mixed, {"y": y}, members=3, scale="standard"), mixed_rows),
        "voters": (made(odd, {"class": ODD * 2}, members=3, size=0.3), odd_rows),
        "weighted": (weighted(made(mixed, {"class": kinds}, members=3, softmax=True, size=0.3)), mixed_rows),
        "chinese": (in_chinese(weighted(made(mixed, {"class": kinds}, size=0.05))), mixed_rows),
        **{
            f"{name}_numbers": (reference(name, mixed, {"y": y, "z": a * a}, transform="y"), mixed_rows)
            for name in REFERENCES
        },
        **{f"{name}_classes": (reference(name, plain, {"class": kinds}), rows) for name in REFERENCES},
        "two_classes": (reference("boosting", {"a": a}, {"class": np.where(a > 4, "yes", "no")}), [[1.0], [8.0]]),
        "format1": (load_model(OLD), [[33, 6.0, 60, "甲"], [30, None, 25, "丁"]]),
    }


CASES = make_cases()
WITHOUT_TREES = {name: case for name, case in CASES.items() if not isinstance(case[0].members[0], TreesPredictor)}
each_case = pytest.mark.parametrize("name", CASES)


@cache
def expected(name):
    model, rows = CASES[name]
    with warnings.catch_warnings(action="ignore"):
        frame = pd.DataFrame(rows, columns=model.inputs, dtype=object)
        return model.predict(frame, probabilities=bool(model.encoding.classes))


def check(name, answers):
    """Rows of numbers; or of a class and its probabilities."""
    wanted, answers = expected(name).to_numpy(), np.array(answers, dtype=object)
    first = int(bool(CASES[name][0].encoding.classes))
    assert answers[:, :first].tolist() == wanted[:, :first].tolist()
    np.testing.assert_allclose(answers[:, first:].astype(float), wanted[:, first:].astype(float), rtol=0, atol=1e-9)


def module(name):
    return runpy.run_path(str(write("net.py", exported(CASES[name][0], Path("net.py")))))


def test_the_committees_have_members_that_lack_labels_and_classes():
    model = CASES["voters"][0]
    for member in model.members:
        assert member.encoding.classes.width < model.encoding.classes.width
        assert member.encoding.inputs[1].width < model.encoding.inputs[1].width


def test_the_cases_have_moved_decisions_and_estimates_that_stop_at_zero():
    for name in ("weighted", "chinese"):
        answers, labels = expected(name), np.array(CASES[name][0].encoding.classes.labels)
        assert (labels[answers.iloc[:, 1:].to_numpy().argmax(axis=1)] != answers["class"]).any()
    assert expected("standard")["y"].min() == 0 > expected("targets")["z"].min()


@each_case
def test_python_agrees(name):
    net, (model, rows) = module(name), CASES[name]
    backwards = pd.DataFrame(rows, columns=model.inputs).iloc[:, ::-1]
    for given in (rows, backwards):
        more = [net["predict_proba"](given)] if net["CLASSES"] else []
        check(name, np.column_stack([net["predict"](given), *more]))


def test_python_tells_of_doubtful_and_wrong_rows():
    predict = module("labels")["predict"]
    for row, words in (([1, 2, "new"], "never saw"), ([None, 2, "low"], "missing"), ([99, 2, "low"], "far out")):
        with pytest.warns(UserWarning, match=words):
            predict(row)
    for row, words in (([1, 2], "shape"), (["1,5", 2, "low"], "needs a number"), ([np.inf, 2, "low"], "a number")):
        with pytest.raises(ValueError, match=words):
            predict(row)


@pytest.mark.parametrize(
    ("header", "cell", "reading"),
    [
        ('id,"Temp\n(C)",Flow ,y', "{k},{a},{b},{y}", {}),
        ("x,x,,y", "{a},{b},{k}.5,{y}", {}),
        ("x,,,y", "{a},{b},,{y}", {}),
        ("", "{a},{y},{b}", {"header": None}),
        ("share,price,y", '{a}%,"¥1,00{b}",{y}', {}),
        ("a;b;y", "{k},5;1.00{k},25;{k},1", {"sep": ";"}),
        ("Temp,Flow,y\nC,L/s,g", "{a},{b},{y}", {"header": [0, 1]}),
    ],
)
def test_python_takes_the_training_file_as_pandas_reads_it(header, cell, reading):
    rows = [cell.format(k=k, a=k * 7 % 10 + 0.5, b=k * 3 % 10 + 0.25, y=k * k + 0.5) for k in range(10)]
    file = write("t.csv", "\n".join([header, *rows]).strip())
    data = load_table(TableSource(file="t.csv", target=["y" if header else "2"]), Path()).data
    network = NetworkPredictor(Encoding.fit(data.inputs, data.targets, np.arange(10), Preparing()), (2,), "tanh", [])
    model = TableModel((replace(network, weights=np.linspace(-0.3, 0.4, network.network.dim).tolist()),), data.layout)
    predict = runpy.run_path(str(write("net.py", exported(model, Path("net.py")))))["predict"]
    assert predict(pd.read_csv(file, **reading)) == pytest.approx(model.predict(file).iloc[:, 0].to_numpy())
    if header:
        with pytest.raises(ValueError, match="needs exactly one column"):
            predict(
                pd.read_csv(file, **reading).pipe(lambda table: table.set_axis([*"pqrs"][: table.shape[1]], axis=1))
            )


def test_a_formula_keeps_the_order_of_operations():
    def arithmetic(x):
        return (x - (x - 1)) / (2 * x) * -3 + (x**2) ** 0.5 - np.maximum(x + 1, 3)

    x = np.array([-1.5, 4.0])
    assert eval(PYTHON.write(arithmetic, "x")).tolist() == arithmetic(x).tolist()
    assert EXCEL.write(arithmetic, "A1") == "(A1-(A1-1))/(2*A1)*(-3)+POWER(POWER(A1, 2), 0.5)-MAX(A1+1, 3)"


@pytest.mark.parametrize("kind", Step.__subclasses__())
def test_every_step_can_be_written_in_every_language(kind):
    step = kind(*np.linspace(0.5, 2, len(fields(kind))))
    x = np.array([0.5, 3.0, np.nan])
    np.testing.assert_array_equal(eval(PYTHON.write_step(step, "x"), {"np": np, "x": x, **vars(step)}), step(x))
    assert all(name in language.write_step(step, "x") for language in (MATLAB, EXCEL) for name in vars(step))


def test_exports_speak_the_language_and_use_the_names_of_the_study():
    net, model = module("chinese"), CASES["chinese"][0]
    book = openpyxl.load_workbook(io.BytesIO(workbook(model, 1)))
    assert book.sheetnames == ["预测", "权值", "预处理", "类别"]
    assert {"工况（预测）", "过热（概率）", model.origin["names"]["a"]} <= {
        cell.value for cell in book["预测"][FIRST - 1]
    }
    source = exported(model, Path("net.m")).decode()
    for text in (net["__doc__"], source, book["预测"]["A1"].value):
        assert "训练算法为 BR" in text and "工况在测试集上的精度：准确率 = 0.9123" in text
    assert "'low' (过热)" in source and "'VariableNamingRule', 'preserve'" in source
    assert all(line.isascii() or line.startswith("% ") for line in source.splitlines())
    assert (net["CLASSES"][0], net["CLASS_NAMES"][0]) == ("low", "过热")
    with pytest.warns(UserWarning, match="“kind”有 1 行的类别在训练中未出现过"):
        net["predict"]([1, 2, "new"])


def test_a_study_hands_its_language_names_and_scores_to_the_export():
    results = study(SMALL | {"dataset": "diabetes", "algorithms": ["lm"], "language": "zh", "names": {"lm": "LM-BP"}})
    model = load_model(results.folder / "models/diabetes.best.json")
    text = exported(model, Path("net.py")).decode()
    assert "训练算法为 LM-BP" in text and f"RMSE = {model.origin['scores']['test_rmse']:.4g}" in text


# Octave has no tables, so a class with the two things that the export asks of one stands in.
TABLE = """classdef table
  properties
    Properties
    cells
  end
  methods
    function t = table(cells, names)
      t.cells = cells; t.Properties = struct('VariableNames', {names});
    end
    function cells = table2cell(t)
      cells = t.cells;
    end
  end
end
"""
CALLS = {
    "table": "labels(table({'low', 0, 2, 1.5}, {'Kind ', 'y', 'b', 'a'}))",
    "whole table": "numbers([8 0 99])",
    "message": "chinese({'1,5', 2, 'low'})",
    "integers": "numbers(int32([8 0]))",
    "no rows": "size(numbers(zeros(0, 2)))",
    "list": "evalc('format1')",
    "help": "get_help_text('labels')",
    "unseen": "evalc('labels({1, 2, ''new''});')",
    "wrong table": "labels(table({1, 2}, {'a', 'b'}))",
    "wrong width": "numbers([1; 2])",
    "comma": "numbers({'1,5', 2})",
    "codes": "labels([1 2 3])",
}


def in_octave(cell):
    if isinstance(cell, str):
        return f"char({list(cell.encode())})"
    return "NaN" if cell is None else repr(cell)


@pytest.fixture(scope="module")
def octave(tmp_path_factory):
    command, folder = shutil.which("octave-cli"), tmp_path_factory.mktemp("octave")
    # Octave's own syntax, which MATLAB lacks, is an error while an exported file is parsed.
    script = []
    for name, (model, rows) in CASES.items():
        write(folder / f"{name}.m", exported(model, Path(f"{name}.m")))
        cells = "; ".join(", ".join(map(in_octave, row)) for row in rows)
        script += [f"warning('error', 'Octave:language-extension'); nargin('{name}');"]
        script += [
            "warning('off', 'Octave:language-extension');",
            f"[y, P] = {name}({{{cells}}}); keep('{name}', y, P);",
        ]
        if "char" not in cells:
            script += [f"[y, P] = {name}([{cells}]); keep('{name} matrix', y, P);"]
    script += [f"try, y = {call}; catch e, y = e.message; end; keep('{key}', y, []);" for key, call in CALLS.items()]
    keep = """function keep(key, y, P)
      if ischar(y), y = {y}; end
      if iscell(y), y = cellfun(@(t) sprintf('"%s"', sprintf('%02x', double(t))), y, 'UniformOutput', false);
      else, y = arrayfun(@(v) sprintf('%.17g', v), y, 'UniformOutput', false); end
      y = [y, arrayfun(@(v) sprintf('%.17g', v), P, 'UniformOutput', false)];
      for k = 1:rows(y), printf('["%s", %s]\\n', key, strjoin(y(k, :), ',')); end
    end"""
    write(folder / "keep.m", keep)
    write(folder / "table.m", TABLE)
    write(folder / "cases.m", "\n".join(script))
    done = subprocess.run([command, "--norc", "cases.m"], cwd=folder, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()[-1000:]
    found = {}
    for key, *row in map(json.loads, done.stdout.splitlines()):
        found.setdefault(key, []).append([bytes.fromhex(v).decode() if isinstance(v, str) else v for v in row])
    return found


@each_case
@needs_octave
def test_octave_agrees(octave, name):
    as_matrix = not any(isinstance(cell, str) for row in CASES[name][1] for cell in row)
    for key in [name, f"{name} matrix"][: 1 + as_matrix]:
        # Classes that are numbers come back as numbers.
        check(name, [[f"{y:g}" if name == "coded" else y, *rest] for y, *rest in octave[key]])


@needs_octave
def test_octave_takes_other_kinds_of_rows(octave):
    assert octave["table"] == octave["labels"][:1]
    assert octave["integers"][0] == pytest.approx(octave["numbers"][1])
    assert octave["whole table"] == octave["integers"]
    assert octave["no rows"] == [[0, 1]]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("list", "1. '温度': a number, trained from 26 to 39.9"),
        ("help", "3. 'kind': one of 'low', 'mid', 'top', 'very top'"),
        ("unseen", '"kind" has a label that training never saw'),
        ("wrong table", 'no variable "kind"'),
        ("wrong width", "shape [2 1], but needs a row for each sample and 2 columns"),
        ("comma", "needs a number"),
        ("message", "应为数值，却出现了“1,5”"),
        ("codes", "Give them as text"),
    ],
)
@needs_octave
def test_octave_says(octave, call, words):
    assert words in octave[call][0][0]


def sheet_rows(source, **options):
    return list(openpyxl.load_workbook(source, read_only=True, **options).worksheets[0].values)[FIRST - 1 :]


@pytest.fixture(scope="module")
def calculated(tmp_path_factory):
    """For each case the example row as it was written, and all rows as LibreOffice calculated them."""
    command, folder, written = shutil.which("soffice"), tmp_path_factory.mktemp("office"), {}
    for name, (model, rows) in WITHOUT_TREES.items():
        rows = [*rows, ["1,5", 2, "low"], [1, 2, "low", 55]] if name == "labels" else rows
        content = workbook(model, len(rows) + 2)
        written[name] = sheet_rows(io.BytesIO(content), data_only=True)[0]
        book = openpyxl.load_workbook(io.BytesIO(content))  # saving drops every cached value
        for r, row in enumerate(rows, start=FIRST + 1):
            for k, value in enumerate(row, start=1):
                cell = book.worksheets[0].cell(r, k, value)
                cell.data_type = "s" if isinstance(value, str) else "n"
        book.save(folder / f"{name}.xlsx")
    assert sheet_rows(folder / "numbers.xlsx", data_only=True)[0][2] is None
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    options = [
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        "done",
        *(f"{name}.xlsx" for name in WITHOUT_TREES),
    ]
    subprocess.run([command, *options], cwd=folder, check=True, capture_output=True, timeout=180)
    return {name: (written[name], sheet_rows(folder / f"done/{name}.xlsx", data_only=True)) for name in WITHOUT_TREES}


@pytest.mark.parametrize("name", WITHOUT_TREES)
@needs("soffice")
def test_libreoffice_agrees(calculated, name):
    (model, rows), (written, (example, *found)) = CASES[name], calculated[name]
    answers = [row[len(model.inputs) :][: expected(name).shape[1]] for row in found[: len(rows)]]
    check(name, [["low" if first == "过热" else first, *rest] for first, *rest in answers])
    assert not any(found[-1]), "an empty row shows nothing"
    # Every cached value counts: after an edit, a program recalculates only the cells that depend on it.
    assert [cell or 0 for cell in written] == pytest.approx([cell or 0 for cell in example], abs=1e-9)


@needs("soffice")
def test_the_sheet_remarks_on_doubtful_rows(calculated):
    rows = calculated["labels"][1]
    assert not rows[1][4]
    assert "missing" in rows[3][4]
    assert "never saw" in rows[4][4]
    assert "far out" in rows[5][4]
    assert not rows[7][3]
    assert "Text stands" in rows[7][4]
    assert "overwritten" in rows[8][4]


def test_the_workbook_lists_the_weights_and_keeps_text_as_text():
    model = CASES["odd_text"][0]
    book = openpyxl.load_workbook(io.BytesIO(workbook(model, 1)))
    numbers = [cell for row in book["Weights"].values for cell in row if isinstance(cell, float)]
    hidden, output = model.members[0].network.layers(np.array(model.members[0].weights))
    assert numbers == pytest.approx([*hidden.flat, *output.T.flat], rel=1e-15)
    assert [cell.value for cell in book["Predict"][FIRST - 1][:3]] == ODD_NAMES
    assert set(ODD) <= {cell.value for cell in book["Labels"]["A"]}
    formulas = {(s.title, cell.row) for s in book for row in s.rows for cell in row if cell.data_type == "f"}
    assert formulas == {("Predict", FIRST)}


def wide(inputs, units, members):
    encoding = Encoding(tuple(Numeric(f"x{k}", k, 0, 1, 0) for k in range(inputs)), (Numeric("y", 0, 0, 1, 0),))
    return TableModel((NetworkPredictor(encoding, (units,), "tanh", [0.1] * ((inputs + 2) * units + 1)),) * members)


def test_formulas_stay_short_for_a_large_committee():
    (row,) = sheet_rows(io.BytesIO(workbook(wide(20, 20, 30), 1)))
    assert max(len(str(cell)) for cell in row) < 500


def test_the_command_prepares_many_rows_in_a_workbook():
    wide(1, 1, 1).save("small.json")
    assert cli("export", "small.json", "-o", "网络.xlsx").code == 0
    assert len(sheet_rows("网络.xlsx")) == 500


@pytest.mark.parametrize(("sizes", "words"), [((1, 550, 30), "columns in a sheet"), ((200, 99, 30), "weights in a")])
def test_a_model_too_large_for_a_sheet_is_refused(sizes, words):
    with pytest.raises(UserError, match=words):
        workbook(wide(*sizes))


@pytest.mark.parametrize("name", ["net.m", "model.m", "predict.m", "best.m", "BP_2.m", "out/网络.py"])
def test_the_command_writes_a_file_and_replaces_its_own(name):
    for _ in range(2):
        assert cli("export", OLD, "-o", name).code == 0
    assert Path(name).read_bytes() == exported(load_model(OLD), Path(name))


@pytest.mark.parametrize(
    "name",
    [
        "my-net.m",
        "1net.m",
        "网络.m",
        "a.b.m",
        "n" * 64 + ".m",
        "end.m",
        "max.m",
        "a-b.py",
        "numpy.py",
        "net.csv",
        "net",
    ],
)
def test_a_name_that_cannot_work_is_refused(name):
    done = cli("export", OLD, "-o", name)
    assert done.code == 2
    assert name.rsplit(".", 1)[0] in done.err
    assert not Path(name).exists()


def test_the_model_and_the_users_files_are_never_replaced():
    write("net.m", "mine")
    write("model.py", OLD.read_bytes())
    assert "did not write it" in cli("export", OLD, "-o", "net.m").err
    assert "the model itself" in cli("export", "model.py", "-o", "model.py").err
    assert (Path("net.m").read_bytes(), Path("model.py").read_bytes()) == (b"mine", OLD.read_bytes())


def test_a_forecast_model_is_refused():
    with pytest.raises(UserError, match="nnbench forecast"):
        exported(SeriesModel((), forecasting=Mock(Forecasting)), Path("net.m"))
