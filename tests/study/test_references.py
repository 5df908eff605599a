"""The reference models, and the plain numbers that they are stored as."""

import json
import re
from itertools import permutations
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from nnbench import UserError, load_model
from nnbench.data.encoding import Encoding, Preparing
from nnbench.data.ties import find_ties
from nnbench.problems.table.gaussian_process import MaternProcess
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.references import REFERENCES
from nnbench.table_files.column import Column
from tests.helpers import cli, study, toy_rows, write

BEST = "results/study/models/t.best.json"
QUICK = {"network": {"hidden": 3}, "budget": {"iterations": 20}, "split": {"folds": 5}, "seeds": 5}


def fitted(name, classes=0, outputs=1):
    x, y = toy_rows(60, 3, outputs)
    inputs, rows = [Column(f"x{k}", values) for k, values in enumerate(x.T)], np.arange(60)
    targets = [Column(f"y{k}", values) for k, values in enumerate(y.T)]
    if classes:
        targets = [Column.of_labels("y", [f"c{rank * classes // 60}" for rank in y[:, 0].argsort().argsort()])]
    encoding = Encoding.fit(inputs, targets, rows, Preparing())
    encoded = encoding.encode_inputs(inputs, rows), encoding.encode_targets(targets, rows)
    return REFERENCES[name].fit(name, encoding, encoded, None, 0), encoded


def test_the_linear_model_of_a_mixture_is_scheffes_and_fits_no_rounding():
    shares = np.array([*np.eye(3), *(1 - np.eye(3)) / 2, [1 / 3] * 3, *(np.eye(3) / 2 + 1 / 6)] * 2)
    y = shares @ [50, 60, 40] + np.random.default_rng(0).normal(size=20)
    inputs, targets = (
        [Column(name, each) for name, each in zip("ABC", shares.round(5).T, strict=True)],
        [Column("y", y)],
    )
    encoding, rows = Encoding.fit(inputs, targets, np.arange(20), Preparing()), np.arange(20)
    encoded = encoding.encode_inputs(inputs, rows), encoding.encode_targets(targets, rows)
    model = TableModel((REFERENCES["linear"].fit("linear", encoding, encoded, None, 0).stored(),))
    predicted = model.estimates([Column(name, np.array([0.333])) for name in "ABC"]).item()
    assert predicted == pytest.approx(np.linalg.lstsq(shares, y)[0].mean(), abs=0.1)


@pytest.mark.parametrize(("lengths", "outputs"), [(3, 1), (1, 1), (3, 2)])
def test_the_evidence_of_the_gaussian_process_and_its_gradient_are_scikit_learns(lengths, outputs):
    kernel = ConstantKernel() * Matern(np.ones(lengths), nu=2.5) + WhiteKernel()
    theta = np.random.default_rng(0).normal(size=lengths + 2)
    ours, theirs = (
        kind(kernel, optimizer=None).fit(*toy_rows(25, 3, outputs)).log_marginal_likelihood(theta, eval_gradient=True)
        for kind in (MaternProcess, GaussianProcessRegressor)
    )
    assert [ours[0], *ours[1]] == pytest.approx([theirs[0], *theirs[1]])


@pytest.mark.parametrize(("name", "degree"), [("linear", 1), ("quadratic", 2)])
def test_the_polynomials_are_least_squares(name, degree):
    (model, rows), new = fitted(name, outputs=2), toy_rows(20, 3, seed=1)[0]
    theirs = make_pipeline(PolynomialFeatures(degree), LinearRegression()).fit(*rows)
    assert model.outputs(new) == pytest.approx(theirs.predict(new))


def test_the_quadratic_of_a_mixture_is_scheffes():
    rng, rows = np.random.default_rng(0), np.arange(11)
    shares, y = rng.dirichlet(np.ones(3), 20), rng.normal(size=20)
    inputs, targets = [Column(f"x{k}", values) for k, values in enumerate(shares.T)], [Column("y", y)]
    encoding = Encoding.fit(inputs, targets, rows, Preparing())
    encoded = encoding.encode_inputs(inputs, rows), encoding.encode_targets(targets, rows)
    ours = REFERENCES["quadratic"].fit("quadratic", encoding, encoded, None, 0).estimates(inputs, np.arange(20), None)
    terms = PolynomialFeatures(2, interaction_only=True, include_bias=False).fit_transform(shares)
    assert ours[:, 0] == pytest.approx(LinearRegression(fit_intercept=False).fit(terms[:11], y[:11]).predict(terms))


def test_the_share_that_matters_leads_the_importance_although_it_comes_first():
    frame = pd.DataFrame(np.random.default_rng(0).dirichlet(np.ones(4), 40), columns=[*"ABCD"])
    dataset = {"frame": frame.eval("y = 40 * A + 10 * B + 11 * C + 10 * D + 8 * B * C"), "target": "y"}
    results = study(QUICK | {"dataset": dataset, "algorithms": ["quadratic"]})
    assert pd.read_csv(results.folder / "importance.csv")["input"][0] == "A"


@pytest.mark.parametrize("shape", [{}, {"outputs": 2}, {"classes": 2}, {"classes": 3}], ids=str)
@pytest.mark.parametrize("name", REFERENCES)
def test_the_stored_numbers_give_what_the_library_gives(name, shape):
    model, (inputs, _) = fitted(name, **shape)
    TableModel((model.stored(),)).save("m.json")
    new = np.vstack([inputs, 1.5 * toy_rows(200, 3, seed=1)[0]])
    assert load_model("m.json").members[0].outputs(new) == pytest.approx(model.outputs(new), abs=1e-7)


@pytest.mark.parametrize(
    ("name", "key", "damage"), [("forest", "left", 0), ("quadratic", "terms", [99]), ("gp", "lengths", 0)]
)
def test_a_damaged_reference_model_is_refused(name, key, damage):
    content = json.loads(TableModel((fitted(name)[0].stored(),)).to_json())
    content[key][0] = damage
    with pytest.raises(UserError, match="damaged"):
        load_model(write("m.json", content))


@pytest.mark.documents
def test_the_quadratic_wins_on_a_design_and_the_chapters_equation_gives_its_predictions():
    heat, time = (each.ravel() for each in np.meshgrid([1000.0, 1005, 1010, 1015], [0.01, 0.1, 1, 10, 100]))
    frame = pd.DataFrame({"heat": heat, "time": time, "oven": np.resize(["old", "new", "new"], 20)})
    noise = np.random.default_rng(0).normal(0, 0.01, 20)
    frame["y"] = 9 - ((heat - 1007) / 9) ** 2 - np.log(time) ** 2 / 20 + (frame["oven"] == "old") + noise
    write("t.csv", frame.to_csv(index=False))
    dataset = {"file": "t.csv", "target": "y", "transform": "time"}
    study(
        QUICK
        | {"dataset": dataset, "algorithms": ["br", "quadratic"], "split": {"folds": 10, "validation": 0}, "seeds": 10}
    )
    paragraphs = [each.text for each in docx.Document("results/study/report.docx").paragraphs]
    (equation,) = (text[4:] for text in paragraphs if text.startswith("y = "))
    code = re.sub(r"\[oven = (\w+)\]", r"(oven == '\1')", equation).translate(
        str.maketrans({"·": "*", "²": "**2", "−": "-"})
    )
    by_hand = eval(code, {"ln": np.log}, dict(frame.items()))
    assert by_hand.to_numpy() == pytest.approx(load_model(BEST).predict(frame)["y"].to_numpy(), abs=1e-3)


def test_trees_are_handed_over_where_they_win_and_a_workbook_gets_the_next_best_model():
    frame = pd.DataFrame(np.random.default_rng(0).random((150, 2)), columns=["a", "b"])
    write("t.csv", frame.assign(y=(frame["a"] * 6).round() % 2 + frame["b"]).to_csv(index=False))
    config = {"dataset": {"file": "t.csv", "target": "y"}, "algorithms": ["br", "boosting"], "proposed": "br"}
    study(QUICK | config)
    files = {path.name.split(".")[1]: load_model(path) for path in Path(BEST).parent.iterdir()}
    assert [files[role].origin["algorithm"] for role in ("best", "proposed", "without-trees")] == [
        "boosting",
        "br",
        "br",
    ]
    assert list(files["best"].predict(frame, interval=0.9)) == ["y", "low y", "high y"]
    refused = cli("export", BEST, "-o", "m.xlsx")
    assert refused.code == 2 and "t.without-trees.json" in refused.err
    assert cli("export", BEST.replace("best", "without-trees"), "-o", "m.xlsx").code == 0


def test_the_quadratic_of_a_mixture_in_whole_percents_is_scheffes():
    blends = {each for shares in ((6, 0, 0), (3, 3, 0), (2, 2, 2), (4, 1, 1)) for each in permutations(shares)}
    shares = np.array(sorted(blends) * 2) / 6
    terms = np.column_stack([shares, shares * np.roll(shares, 1, axis=1)])
    y = terms @ [10, 14, 8, 9, -6, 12] + np.tile(np.random.default_rng(0).normal(0, 0.4, 10), 2)
    frame = pd.DataFrame((100 * shares).round(), columns=[*"ABC"]).assign(y=y)
    config = {"dataset": {"frame": frame, "target": "y"}, "algorithm": "quadratic", "seeds": 1}
    done = study(config | {"split": {"test": 0, "validation": 0}})
    expected = terms @ np.linalg.lstsq(terms, y)[0]
    assert done.predictions(seed=0)["predicted"].to_numpy() == pytest.approx(expected, abs=0.12)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("reference", ["linear", "quadratic"])
@pytest.mark.documents
def test_a_small_remainder_that_is_no_rounding_is_fitted(reference, sign):
    rng = np.random.default_rng(0)
    fluid, rise = rng.uniform(100, 600, 80).round(), rng.uniform(0, 5, 80).round(1)
    frame = pd.DataFrame({"fluid": fluid, "wall": 700 + sign * fluid + rise, "y": 5 * rise})
    assert len(find_ties(frame.to_numpy(), [0, 1])) == (sign < 0)  # measured shares, but not a difference
    config = {"dataset": {"frame": frame, "target": "y"}, "algorithm": reference, "seeds": 1}
    done = study(config)
    assert done.runs["test_rmse"][0] < 0.1 * frame["y"].std()
    assert "raises a negative value of y to 0" in (done.folder / "report.html").read_text(encoding="utf-8")
