import io
import re
import shutil
import subprocess
from collections import namedtuple
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import linregress
from sklearn import metrics

from nnbench.analysis.analyse import analyse
from nnbench.config.schema import FigureStyle, Judging, Presentation
from nnbench.config.spec import Experiment, Origin, Spec
from nnbench.data.encoding import Preparing
from nnbench.data.scores import number_tally
from nnbench.data.split import Split
from nnbench.network.options import LossOptions, NetworkOptions
from nnbench.outputs import Outputs
from nnbench.problems.assessment import FutureForecast, Influence
from nnbench.problems.function.spec import FunctionSpec
from nnbench.problems.methods import FunctionChain, NetworkChain, ReferenceModel, StageSpec
from nnbench.problems.predictions import Predictions
from nnbench.problems.result import Curve
from nnbench.problems.series.rows import Series
from nnbench.problems.series.spec import SeriesSpec
from nnbench.problems.table.data_spec import DataSpec
from nnbench.problems.table.spec import TableSpec
from nnbench.report.document import REFERENCE
from nnbench.report.figures import MODULES
from nnbench.report.figures.chart import Area, Axis, Label, Line
from nnbench.report.figures.drawing import fonts, render
from nnbench.report.figures.drawing.scales import Scale
from nnbench.report.figures.drawing.sheet import POWER
from nnbench.report.figures.plot import plots
from nnbench.report.figures.series.series import Course
from nnbench.report.figures.voice import Voice, nth_look
from nnbench.report.figures.writing import Drawn, pages, write_figures
from nnbench.report.wording import Words
from nnbench.search.budget import Budget
from nnbench.study.entry import MethodRuns, RunSource
from nnbench.study.loading import load_study
from nnbench.study.records import BestModel, Record, RecordSummary
from nnbench.study.results import ProblemResults, Study
from nnbench.study.store import Store
from tests.helpers import ROOT, SMALL, command, needs, study, write

pytestmark = pytest.mark.documents

Picture = namedtuple("Picture", "png width_mm")

DAY = 86400.0
DRAWN_ELSEWHERE = {"surface", "trade-off"}  # in tests/settings
COARSE = FigureStyle(dpi=72)
HAS_CHINESE = any(map(fonts.installed, fonts._CJK_SANS))


def entry(label, runs, data, rows=None, *, function=None, reference=None, point=None, family=None, target=None):
    data = {"key": "", "contents": "", "answers": "", "task": "regression", **data}
    stages = (StageSpec(name="pso" if label.startswith("pso") else "lm"),)
    problem, method, budget = function, FunctionChain(stages=stages), Budget(evaluations=1000, target=target)
    if not function:
        table = {"data": DataSpec(**data), "preparing": Preparing(), "split": Split()}
        problem = SeriesSpec(**table, series=data["series"]) if data.get("series") else TableSpec(**table)
        method = NetworkChain(stages=stages, network=NetworkOptions())
    if reference:
        method, budget = ReferenceModel(name=reference, loss_options=LossOptions()), None
    spec = Spec(engine=1, problem=problem, method=method, budget=budget)
    origin = Origin(kind="file", name="d")
    cell = Experiment(
        dataset="d",
        algorithm=label,
        spec=spec,
        runs={},
        origin=origin,
        family=(function.name if function else "d", family or label),
        point=point or {},
    )
    store = SimpleNamespace(predictions=lambda *_: rows, record=lambda _: Record(**vars(runs[0])))
    return MethodRuns(label, cell, runs, {run.key: RunSource(store, cell) for run in runs})


def problem_of(label, entries, **more):
    return ProblemResults(label, entries[0].spec.problem, entries, **more)


def run(seed, losses=(), scores=(), **more):
    steps = list(range(len(losses)))
    curve = Curve(iteration=steps, evaluations=[10 * (step + 1) for step in steps], loss=losses)
    scores = ({"loss": losses[-1], "value": losses[-1]} if len(losses) else {}) | dict(scores)
    return RecordSummary(key=str(seed), seed=seed, status="ok", stop="", curve=curve, scores=scores, **more)


def parts_of(count):
    part = np.digitize(np.arange(count) / count, [0.6, 0.75])
    return part, dict(zip(("train", "validation", "test"), np.bincount(part).tolist(), strict=True))


def numbers_problem(labels=("pso", "lm"), count=120, horizon=0, name="load", inputs=("heat", "shift")):
    """The last algorithm is a reference model."""
    rng, (part, sizes) = np.random.default_rng(0), parts_of(count)
    targets = [f"{name}+{k + 1}" for k in range(horizon)] or [name]
    true = 50 + 9 * np.sin(np.arange(count)[:, None] / 5 + np.arange(len(targets))) + rng.normal(size=(count, 1))
    data = {"targets": targets, "input_names": inputs, "series": Series(name, (1, 2), horizon) if horizon else None}
    times, entries = 1.7e9 + DAY * np.arange(count + 6), []
    for k, label in enumerate(labels):
        predicted = true + rng.normal(size=true.shape) * (1 + k / 2) * (1 + np.arange(len(targets)) / 3)
        scores = {}
        for code, which in enumerate(sizes):
            scores |= number_tally(true[part == code], predicted[part == code], targets).scores(which)
        single = {"time": times[:count]} if horizon else {"x": np.arange(count) / 10} if len(inputs) == 1 else {}
        rows = Predictions(np.arange(count) + 1, part, true, predicted, **single)
        reference = "forest" if k == len(labels) - 1 else None
        runs = [
            run(
                seed,
                [] if reference else ((1 + seed / 4) / (1 + np.arange(30.0)) ** (1 + k / 3)).tolist(),
                {key: value * (1 + seed / 20) for key, value in scores.items()},
                rows=sizes,
                sizes=[] if reference else [(units, (1 + seed + k) / units) for units in (2, 3, 5)],
                reached=None if seed else (9 + k, 100 + k),
                stage_starts=[] if reference else [("lm", 10, 110)],
            )
            for seed in range(4)
        ]
        entries.append(entry(label, runs, data, rows, reference=reference, target=0.01))
    influences = [
        Influence(name=inputs[0], importance=3, spread=0.5, grid=[1.0, 2.0, 4.0], response=[[48], [52], [53]]),
        Influence(name=inputs[-1], importance=-0.1, spread=0.2, grid=["day", "night"], response=[[49], [51]]),
    ]
    ahead = 50 + np.arange(6.0)
    outlook = FutureForecast(
        past_times=times[count - 40 : count].tolist(),
        past=true[-40:, 0].tolist(),
        times=times[count:].tolist(),
        **{"values": ahead.tolist(), "low": (ahead - 3).tolist(), "high": (ahead + 3).tolist()},
        level=0.9,
        dated=True,
    )
    best = {"influence_score": "test_rmse", "influences": influences, "outlook": outlook if horizon else None}
    model = BestModel(file="", algorithm=labels[0], members=4, chosen_by="validation", **best)
    return problem_of(f"{name}-{horizon}-{len(inputs)}", entries, best=model)


def classes_problem(classes=("no", "yes", "maybe"), count=200, labels=("pso", "lm")):
    rng, (part, sizes) = np.random.default_rng(1), parts_of(count)
    true, entries = np.minimum(*rng.integers(len(classes), size=(2, count))), []
    for label in labels:
        chances = (np.eye(len(classes))[true] * 0.6 + rng.random((count, len(classes)))).round(1 + count // 1000)
        said = chances.argmax(axis=1)[:, None]
        rows = Predictions(np.arange(count), part, true[:, None] * 1.0, said * 1.0, np.array(classes), chances)
        data = {"task": "classification", "targets": ["y"], "classes": dict.fromkeys(classes, 50)}
        entries.append(entry(label, [run(0, [1, 0.5], {"test_accuracy": 0.8}, rows=sizes)], data, rows))
    response = np.linspace(np.eye(len(classes))[0], np.full(len(classes), 1 / len(classes)), 3).tolist()
    influences = [Influence(name="heat", importance=0.1, spread=0, grid=[0.0, 1.0, 2.0], response=response)]
    best = BestModel(file="", algorithm=labels[0], members=1, chosen_by="validation", influences=influences)
    return problem_of(f"classes-{len(classes)}", entries, best=best)


def function_problem(label, curves, points=None, **keys):
    spec = FunctionSpec(**{"name": label, "suite": "classic", "dimensions": 2, "low": [0], "high": [1], **keys})
    runs = {name: [run(seed, losses) for seed, losses in enumerate(own)] for name, own in curves.items()}
    swept = {name: {"point": {"pso.particles": value}, "family": "pso"} for name, value in (points or {}).items()}
    return problem_of(
        label, [entry(n, own, {"task": "function"}, function=spec, **swept.get(n, {})) for n, own in runs.items()]
    )


def swept_problem(**more):
    def setting(label, validation, **keys):
        scores = {"validation_loss": validation, "validation_rmse": validation, "test_rmse": 9.0}
        return entry(label, [run(0, [1.0], scores, rows=parts_of(20)[1])], {"targets": ["y"]}, family="pso", **keys)

    settings = [setting(f"pso {n}", 1 / n, point={"pso.particles": str(n)}) for n in (20, 5, 10)]
    return problem_of("swept", settings, **more)


def everything():
    problems = [
        numbers_problem(inputs=["heat"]),
        numbers_problem(horizon=3),
        classes_problem(),
        swept_problem(),
        function_problem("exact", {"pso": [[9, 1e-5, 0]], "lm": [[9, 1e-13, 1e-13]]}, minimum=0, tolerance=1e-8),
        function_problem("other", {"pso": [[9, 1, 1]], "lm": [[9, 2, 2]]}, minimum=0),
        function_problem(
            "unknown", {"pso 5": [[4, -1, -7]], "pso 10": [[1, 0, -2]]}, {"pso 5": "5", "pso 10": "10"}, suite="file"
        ),
        function_problem(
            "design", {"pso": [[2e20, 3e20 / 2, 1e20]] * 2}, minimum=5, constrained=True, suite="engineering"
        ),
    ]
    judging = Judging.parse({"proposed": "lm"})
    return Study("s", [replace(each, judging=judging) for each in problems], {"pso.particles": ["20", "5", "10"]})


def plots_of(*problems, sweep=None):
    return {plot.kind: plot for plot in plots(analyse(Study("s", list(problems), sweep or {})))}


def chart_of(plot, *problems):
    return plot.chart(Voice.of(Study("s", list(problems)), Words()))


def pages_of(whole, language="en", style=COARSE):
    whole = replace(whole, presentation=Presentation(figures=style))
    return list(pages(plots(analyse(whole)), Voice.of(whole, Words(language)), style))


def drawn(whole, notes=None, *, draw=True, language="en", **style):
    say = [].append if notes is None else notes.append
    whole = replace(whole, presentation=Presentation.parse({"figures": {"dpi": 72, **style}}))
    outputs = Outputs(Path("out"), say)
    figures = write_figures(analyse(whole), Words(language), outputs, jobs=1, say=say, draw=draw)
    outputs.finish()
    return [Picture(each.png, each.width_mm) for each in figures]


def pixels_of(page, style):
    return np.array(Image.open(io.BytesIO(render(page.chart, style, ["png"]).files["png"])).convert("L"))


def has_clear_edge(pixels):
    return min(pixels[[0, -1]].min(), pixels[:, [0, -1]].min()) > 200 > pixels.min()


@pytest.fixture
def small():
    return Study("s", [function_problem("f", {"pso": [[3, 2, 1]]})])


@pytest.mark.parametrize(("language", "width"), [("en", 16), ("zh", 8.5)])
def test_every_kind_is_drawn_within_its_width_with_a_clear_edge(language, width):
    style = FigureStyle(width=width, dpi=100)
    found = {page.plot.kind: page for page in pages_of(everything(), language, style)}
    assert set(MODULES) - set(found) <= DRAWN_ELSEWHERE
    for kind, page in found.items():
        pixels = pixels_of(page, style)
        assert pixels.shape[1] <= round(width / 2.54 * 100), kind
        assert has_clear_edge(pixels), kind
        told = Drawn(page, b"", 0, "").figure(Words(language))
        assert bool(re.search("[\u4e00-\u9fff]", told.caption)) == (language == "zh")
        assert REFERENCE in told.intro or told.place == "page", kind


@pytest.mark.parametrize("width", [8.5, 16])
def test_long_names_stay_inside_the_figure(width):
    names = ["PSO NETWORK.HIDDEN=10 PSO.PARTICLES=200", "W" * 200, "改进的麻雀搜索算法优化的神经网络"]
    style = FigureStyle(width=width, dpi=100)
    functions = [function_problem(label, {name: [[9, k]] for k, name in enumerate(names, 1)}) for label in "fg"]
    for page in pages_of(Study("s", [numbers_problem(names), *functions]), style=style):
        if page.plot.kind in ("critical-difference", "boxplot", "regression", "convergence"):
            assert has_clear_edge(pixels_of(page, style)), page.name


def test_a_real_study_shows_the_median_curve_and_the_scores_of_the_rows_drawn():
    results = study({**SMALL, "dataset": {"name": "friedman", "rows": 60}, "seeds": 5}, figures=False)
    (problem,) = load_study(Store(results.folder)).problems
    found = plots_of(problem)
    medians = results.curves.query("algorithm == 'pso'").groupby("iteration")["loss"].median()
    assert found["convergence"].lines["iteration"]["pso"].median == pytest.approx(medians.to_numpy())
    first = chart_of(found["regression"], problem).panels[0]
    training, test, fitted = first.marks[:3]
    for cloud, (key, _) in zip((training, test), first.keys, strict=False):
        assert f"R = {linregress(cloud.x, cloud.y).rvalue:.4f}".replace("-", "−") in key
    line = linregress(test.x, test.y)
    assert fitted.y == pytest.approx(line.slope * fitted.x + line.intercept)


def test_curves_and_counts_of_classes_agree_with_scikit_learn():
    problem = classes_problem()
    found, rows = plots_of(problem), problem.shown.predictions["pso"]
    true, said, chances = (values[rows.part == 2] for values in (rows.true, rows.predicted, rows.probabilities))
    for k in range(3):
        case = true == k, chances[:, k]
        roc, precision = (found[kind].curve(found[kind].runs[0], k) for kind in ("roc", "precision-recall"))
        assert np.array([roc.x, roc.y]) == pytest.approx(
            np.array(metrics.roc_curve(*case, drop_intermediate=False)[:2])
        )
        assert roc.area == pytest.approx(metrics.roc_auc_score(*case))
        assert precision.area == pytest.approx(metrics.average_precision_score(*case))
    marks = chart_of(found["confusion"], problem).panels[0].marks
    cells = {(mark.y, mark.x): mark.text for mark in marks if isinstance(mark, Label)}
    counts = [[int(cells[row, column].split()[0]) for column in range(3)] for row in range(3)]
    assert counts == metrics.confusion_matrix(true, said).tolist()
    assert cells[0, 3] == f"{(true == 0).sum()}\n{metrics.recall_score(true, said, average=None)[0]:.1%}"
    assert cells[3, 1] == f"{(said == 1).sum()}\n{metrics.precision_score(true, said, average=None)[1]:.1%}"


def test_of_two_classes_the_rarer_is_the_positive_one():
    assert plots_of(classes_problem(["common", "rare"]))["roc"].positives() == [1]


def test_many_rows_give_few_points_and_a_series_shows_where_its_test_begins():
    problems = [numbers_problem(count=100_000, horizon=1), classes_problem(count=100_000)]
    for page in pages_of(Study("s", problems)):
        assert max(np.size(mark.x) for panel in page.chart.panels for mark in panel.marks) < 2500, page.name
    rows = problems[0].shown.predictions["pso"]
    _, true, start = chart_of(plots_of(problems[0])["series"], problems[0]).panels[0].marks
    assert start.x[0] == rows.time[75_000]
    assert list(true.y[true.x >= start.x[0]]) == list(rows.true[75_000:75_090, 0])


def test_a_study_of_format_1_is_drawn():
    shutil.copytree(ROOT / "tests/stored/format1/study", "old")
    drawn(load_study(Store(Path("old"))), format="png")
    kinds = {path.name.partition(".")[0] for path in Path("out/figures").iterdir()}
    assert {"convergence", "boxplot", "regression"} <= kinds


def test_a_sweep_shows_the_validation_error_in_the_order_of_its_values():
    (swept,) = plots_of(swept_problem(), sweep={"pso.particles": ["20", "5", "10"]})["sweep"].panels
    assert (swept.values, swept.lines["pso"], swept.chosen) == (
        ["5", "10", "20"],
        {0: 0.2, 1: 0.1, 2: 0.05},
        {"pso": 2},
    )


def test_the_horizons_are_the_targets_in_order():
    problem = numbers_problem(horizon=3)
    expected = [np.median(problem.entries[0].values(f"test_rmse[load+{step}]")) for step in (1, 2, 3)]
    assert plots_of(problem)["horizon"].lines["pso"].median == pytest.approx(expected)


def test_infeasible_runs_are_counted_and_never_drawn_as_values():
    curves = {"pso": [[2e20, 2e20, 2e20], [2e20, 5, 3], [2e20, 2e20, 1]]}
    problem = function_problem("f", curves, minimum=0, constrained=True)
    found = plots_of(problem)
    marks = chart_of(found["function-boxplot"], problem).panels[0].marks
    assert [mark.text for mark in marks if isinstance(mark, Label)] == ["(1)"]
    assert max(np.max(mark.y, initial=0) for mark in marks if isinstance(mark, Line | Area)) <= 3
    median = chart_of(found["function-convergence"], problem).panels[0].marks[0].y
    assert np.isnan(median[:-1]).all()
    assert median[-1] == 3


def test_the_share_of_targets_worked_by_hand():
    problem = function_problem("f", {"pso": [[500, 0.9, 0], [500, 500, 500]]}, minimum=0)
    problem.entries[0].runs.append(RecordSummary(key="x", seed=2, status="failed", stop="error"))
    (suite,) = plots_of(problem, function_problem("unknown", {"pso": [[-1, -2]]}))["function-targets"].suites
    assert suite.functions == 1
    assert np.unique(suite.shares["pso"]) == pytest.approx([0, 11 / 51 / 3, 1 / 3])


def test_many_functions_fill_pages_and_get_no_figures_of_their_own():
    found = pages_of(Study("s", [function_problem(f"f{k}", {"pso": [[2, 1]]}) for k in range(36)]))
    grid = [page for page in found if page.plot.kind == "function-convergence"]
    assert [page.name.partition(".")[2] for page in grid] == ["", "page2"]
    assert [panel.title for page in grid for panel in page.chart.panels] == [f"f{k}" for k in range(36)]
    assert {page.plot.kind for page in found} == {"function-convergence", "function-boxplot"}


def test_common_axes_hold_across_pages():
    found = pages_of(Study("s", [numbers_problem("abcdefghij")]), style=FigureStyle(width=8.5))
    parts = [page.chart.panels for page in found if page.plot.kind == "regression"]
    assert len(parts) > 1
    assert len({axis.limits for panels in parts for panel in panels for axis in (panel.x, panel.y)}) == 1


def test_looks_differ_in_colour_and_in_grey():
    looks = [nth_look(k) for k in range(300)]
    assert len({(look.colour, look.marker) for look in looks}) == 300
    assert len({(look.marker, look.dashes) for look in looks[:55]}) == 55
    voice = Voice.of(everything(), Words())
    assert [label for label, look in voice.looks.items() if look.width > 1] == ["lm"]


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_each_tick_stands_where_its_label_says(scale):
    rng = np.random.default_rng(0)
    for _ in range(300):
        size, apart = 10 ** rng.uniform(-30, 30), 10 ** rng.uniform(-9, 9)
        values = size * np.array([1, 1 + apart, rng.choice([1, 1, 0, -1])])
        made = Scale.of(Axis(scale=scale, limits=tuple(values)))
        places, labels = zip(*made.ticks(4), strict=True)
        read = [
            float(re.sub(f"^10{POWER}", "1e", text).replace(f"×10{POWER}", "e").replace("−", "-")) for text in labels
        ]
        assert len(set(read)) == len(read) >= 2
        assert made.place(read) == pytest.approx(places, abs=1e-6)
        assert ((made.place(values) > 0) & (made.place(values) < 1)).all()


def test_dates_are_ticked_as_dates():
    ticks = Scale.of(Axis(scale="date", limits=(-400 * DAY, 800 * DAY))).ticks(4)
    assert [label for _, label in ticks] == ["1969", "1970", "1971", "1972"]


def test_only_what_changed_is_drawn_again(small, monkeypatch):
    calls = []
    monkeypatch.setattr(
        "nnbench.report.figures.drawing.render", lambda *given: calls.append(given[2]) or render(*given)
    )
    assert drawn(small, draw=False) == []
    first = drawn(small, format="pdf")
    assert [figure.png[:4] for figure in first] == [b"\x89PNG"] * 2
    calls.clear()
    assert drawn(small) == drawn(small, draw=False) == first
    Path("out/figures/function-boxplot.pdf").unlink()
    drawn(small)
    assert calls == [["pdf"]]
    assert drawn(small, font_size=9)[0] != first[0] == drawn(small)[0]
    assert drawn(small, language="zh", draw=False) == []
    assert not list(Path("out/figures").iterdir())


def test_size_and_resolution_are_as_asked(small):
    figure = drawn(small, width=8.5, dpi=600, format=["tiff", "svg"])[0]
    with Image.open("out/figures/function-convergence.tiff") as picture:
        assert (picture.width, picture.info["dpi"], picture.mode, figure.width_mm) == (2008, (600, 600), "RGB", 85.0)
    assert re.search(r'<svg .*?width="240\.9\d*pt"', Path("out/figures/function-convergence.svg").read_text("utf-8"))


def test_files_are_the_same_from_another_process_which_has_loaded_the_cec_functions_first():
    config = {"functions": "cec2022-f1", "algorithm": "random", "seeds": 1, "budget": {"evaluations": 25}}
    write("c.yaml", config | {"language": "zh", "figures": {"dpi": 72, "format": ["pdf", "svg", "tiff"]}})
    folder = study("c.yaml", figures=True).folder / "figures"
    first = {path.name: path.read_bytes() for path in folder.iterdir()}
    shutil.rmtree(folder.parent)
    assert command("run", "c.yaml", "--jobs", 1).code == 0
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == first != {}


def test_a_missing_font_gets_one_note(small, monkeypatch):
    monkeypatch.setattr(fonts, "installed", lambda _: None)
    drawn(small, notes := [], language="zh", font="No Such Font")
    assert [("No Such Font" in note, "Noto Sans CJK" in note) for note in notes] == [(True, False), (False, True)]


@needs(shutil.which("pdffonts") and HAS_CHINESE)
def test_a_chinese_pdf_has_truetype_fonts_keeps_users_text_and_looks_like_the_png():
    label = "_$x^$ 产率\\{<b>"
    whole = Study("s", [function_problem("first\nline", {label: [[3, 2, 1]]})])
    drawn(whole, notes := [], language="zh", font="stixgeneral", dpi=150)
    pdf = "out/figures/function-convergence.pdf"
    listed, text, _ = (
        subprocess.run(call, capture_output=True, encoding="utf-8", check=True)
        for call in (["pdffonts", pdf], ["pdftotext", pdf, "-"], ["pdftoppm", "-r", "150", "-singlefile", pdf, "page"])
    )
    lines = listed.stdout.splitlines()[2:]
    assert (notes, listed.stderr, ["CID TrueType" in line for line in lines]) == ([], "", [True, True])
    assert "STIXGeneral" in listed.stdout
    assert all(words in text.stdout for words in (label, "评价次数", "first line"))
    with Image.open(pdf[:-3] + "png") as png, Image.open("page.ppm") as page:
        both = [np.ravel(image.crop((0, 0, *png.size)).convert("L").reduce(6)) for image in (png, page)]
    assert np.corrcoef(both)[0, 1] > 0.9


def test_a_tuned_entry_is_drawn_with_the_look_of_its_family():
    problem = swept_problem(judging=Judging.parse({"proposed": "pso"}))
    looks = Voice.of(Study("s", [problem], {"pso.particles": ["20", "5", "10"]}), Words()).looks
    assert looks["pso [tuned]"] == looks["pso"]
    assert list(plots_of(problem)["boxplot"].boxes) == ["pso [tuned]"]


@pytest.mark.parametrize("has_dates", [False, True])
def test_no_line_of_a_series_crosses_the_steps_that_were_left_out(has_dates):
    frame = pd.DataFrame({"y": np.arange(100.0) + np.random.default_rng(0).uniform(0, 0.4, 100)})
    frame = frame.assign(day=pd.bdate_range("2001", periods=100)) if has_dates else frame
    dataset = {"frame": frame, "target": "y", "lags": 2, "horizon": 4}
    results = study(SMALL | {"dataset": dataset, "split": {"test": 0.2, "validation": 0.2}})
    [course] = Course.of(analyse(results._study))
    truth = [mark.y for mark in chart_of(course, course.problem).panels[0].marks if mark.look.width == 0.5]
    assert len(truth) == 3 and all(np.diff(values).max() < 1.5 for values in truth)


def test_the_inputs_that_a_model_relies_on_most_skip_none_that_is_ahead_of_them():
    problem = numbers_problem()
    problem.best.influences[:] = [
        Influence(name=name, importance=importance, spread=spread, grid=[], response=[])
        for name, importance, spread in [("steady", 10, 1), ("unsteady", 9, 12), ("minor", 5, 1), ("idle", 0, 1)]
    ]
    facts = plots_of(problem)["importance"].facts(Voice.of(Study("s", [problem]), Words()))
    assert facts["findings"] == ["It relies most on steady."]
