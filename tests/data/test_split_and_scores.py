import numpy as np
import pytest
from sklearn import datasets, metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from nnbench import UserError
from nnbench.data.builtin import BUILT_IN
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Encoding, Preparing
from nnbench.data.scores import class_tallies, number_tally
from nnbench.data.split import Split
from nnbench.table_files.column import Column


def classes(*counts):
    labels = [str(label) for label, count in enumerate(counts) for _ in range(count)]
    return Dataset((Column("x", np.zeros(len(labels))),), (Column.of_labels("y", labels),))


def numbers(rows):
    return Dataset((Column("x", np.zeros(rows)),), (Column("y", np.arange(rows, dtype=float)),))


@pytest.mark.parametrize("seed", range(10))
def test_a_split_is_a_stratified_partition_that_trains_on_every_class(seed):
    data = classes(120, 60, 17, 2, 1)
    rows, labels = Split().rows(data, seed), data.targets[0].values.astype(int)
    assert sorted(np.concatenate(rows)) == list(range(200))
    assert [len(part) for part in rows] == [140, 30, 30]
    assert set(labels[rows.train]) == {0, 1, 2, 3, 4}
    assert np.abs(np.bincount(labels[rows.test])[:3] - [18, 9, 2.55]).max() <= 1.5
    assert set(rows.test) != set(Split().rows(data, seed + 1).test)


def test_file_order():
    rows = Split(test=0.25, validation="25%", shuffle=False).rows(numbers(768), 3)
    assert [(part[0], part[-1]) for part in rows] == [(0, 383), (384, 575), (576, 767)]


def test_each_round_of_folds_tests_every_row_once():
    rounds = [[Split(folds=4).rows(classes(30, 12), seed).test for seed in seeds] for seeds in (range(4), range(4, 8))]
    assert all(sorted(np.concatenate(tests)) == list(range(42)) for tests in rounds)
    assert all((test >= 30).sum() == 3 for test in rounds[0])
    assert set(rounds[0][0]) != set(rounds[1][0])


def test_splits_that_cannot_work_name_one_that_can():
    with pytest.raises(UserError, match="folds: 5, validation: 0"):
        Split().check(numbers(8))
    Split(folds=5, validation=0).check(numbers(8))
    with pytest.raises(UserError, match="shuffle: true"):
        Split(shuffle=False).check(classes(70, 10, 20))


def test_encoding_learns_from_the_training_rows_alone():
    amount = Column("amount", np.array([0, 10, 2, np.nan, 1e9]))
    colour = Column.of_labels("colour", ["red", "blue", "red", None, "green"])
    encoding = Encoding.fit([amount, colour], [amount], np.arange(3), Preparing())
    expected = [[-1, -1, 1], [1, 1, -1], [-0.6, -1, 1], [-0.6, -1, 1], [2e8 - 1, -1, -1]]
    assert encoding.encode_inputs([amount, colour], np.arange(5)) == pytest.approx(np.array(expected))
    assert encoding.decode(np.array([[0.0]])) == 5


def number_scores(truth, predicted, names):
    return number_tally(truth, predicted, names).scores("test")


def class_scores(true, probabilities, labels="abcde"):
    return {
        key: value
        for tally in class_tallies(true, probabilities.argmax(axis=1), probabilities, labels)
        for key, value in tally.scores("test").items()
    }


def test_scores_of_numbers_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(30, 2)) * [1, 100] + 1e6
    predicted = truth + rng.normal(size=(30, 2))
    scores = number_scores(truth, predicted, ["a", "b"])
    assert scores["test_rmse"] == pytest.approx(metrics.mean_squared_error(truth, predicted) ** 0.5)
    assert scores["test_r[a]"] == pytest.approx(np.corrcoef(truth[:, 0], predicted[:, 0])[0, 1])
    assert scores["test_bias[a]"] == pytest.approx((predicted - truth)[:, 0].mean())
    for name, theirs in {
        "mse": metrics.mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
        "mape": metrics.mean_absolute_percentage_error,
    }.items():
        assert (scores[f"test_{name}"], scores[f"test_{name}[b]"]) == pytest.approx(
            (theirs(truth, predicted), theirs(truth[:, 1], predicted[:, 1]))
        )


@pytest.mark.filterwarnings("ignore")
def test_scores_of_classes_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    true, probabilities = rng.integers(0, 3, 40), rng.integers(1, 5, (40, 5)) * np.array([0.1, 1, 1, 1, 0])
    scores, said = class_scores(true, probabilities), probabilities.argmax(axis=1)
    expected = {
        "test_accuracy": metrics.accuracy_score(true, said),
        "test_balanced_accuracy": metrics.balanced_accuracy_score(true, said),
        "test_f1": metrics.f1_score(true, said, average="macro"),
        "test_auc": np.mean([metrics.roc_auc_score(true == k, probabilities[:, k]) for k in range(3)]),
    }
    for name, values in zip(
        ("precision", "recall", "f1"), metrics.precision_recall_fscore_support(true, said), strict=False
    ):
        expected |= {f"test_{name}[{label}]": value for label, value in zip("abc", values, strict=False)}
    assert {key: scores[key] for key in expected} == pytest.approx(expected)


def test_scores_that_are_not_defined_are_left_out():
    assert set(number_scores(np.zeros((3, 1)), np.ones((3, 1)), ["y"])) == {
        "test_rmse",
        "test_mse",
        "test_mae",
        "test_bias",
    }
    assert "test_r2" not in number_scores(np.full((3, 1), 0.1), np.ones((3, 1)), ["y"])


def test_a_blocks_share_is_what_the_score_loses_without_it():
    rng = np.random.default_rng(0)
    truth, true = rng.uniform(1, 3, size=(4000, 1)), rng.integers(0, 3, 4000)
    predicted, probabilities = truth + rng.normal(size=(4000, 1)), rng.random((4000, 5)) + np.eye(5)[true] * 0.3
    blocks = np.arange(4000) % 100

    def tallies(rows):
        return [
            number_tally(truth[rows], predicted[rows], ["y"]),
            *class_tallies(true[rows], probabilities[rows].argmax(axis=1), probabilities[rows], "abcde"),
        ]

    for whole, without in zip(tallies(blocks >= 0), tallies(blocks != 7), strict=True):
        for key, shares in whole.shares(blocks).items():
            jackknife = 0.99 * (whole.scores("test")[key] - without.scores("test")[key])
            assert shares[7] == pytest.approx(jackknife, abs=0.03 * shares.std()), key


@pytest.mark.parametrize(
    ("name", "shape"),
    {"two-sines": (101, 1, 1), "xor": (4, 2, 2), "parity": (16, 4, 2), "iris": (150, 4, 3), "wine": (178, 13, 3),
     "breast-cancer": (569, 30, 2), "diabetes": (442, 10, 1), "digits": (1797, 64, 10)}.items(),
)  # fmt: skip
def test_built_in_sets(name, shape):
    data = BUILT_IN[name]().load()
    assert (data.rows, data.input_width, data.output_width) == shape


def test_two_sines_is_tested_between_its_samples():
    data = BUILT_IN["two-sines"](span=0.1, points=3).load()
    rows = Split().rows(data, 0)
    assert data.inputs[0].values[rows.test] == pytest.approx([0.025, 0.075])
    assert data.targets[0].values[rows.train] == pytest.approx([0, 1, 0])


def test_formulas_agree_with_scikit_learn_and_with_values_worked_by_hand():
    for name, make in (("friedman", datasets.make_friedman1), ("impedance", datasets.make_friedman2)):
        x, y = make(random_state=0)
        assert BUILT_IN[name]().formula(x.T) == pytest.approx(y)
    centre = np.array(list(BUILT_IN["borehole"].ranges.values())).mean(axis=1)
    assert BUILT_IN["borehole"]().formula(centre) == pytest.approx(70.87, abs=0.01)
    assert BUILT_IN["robot-arm"]().formula(np.array([0.5, 0.4, 0.2, np.pi / 2, np.pi / 2])) == pytest.approx(0.5)


def test_noise_is_a_share_of_the_targets_spread():
    exact, noisy = (BUILT_IN["friedman"](rows=5000, noise=noise).load().targets[0].values for noise in (0, 0.3))
    assert (noisy - exact).std() / exact.std() == pytest.approx(0.3, rel=0.05)


def test_two_spirals_need_more_than_a_line():
    data = BUILT_IN["two-spirals"]().load()
    x, y = np.column_stack([column.values for column in data.inputs]), data.targets[0].values
    line, neighbours = (
        cross_val_score(model, x, y).mean() for model in (LogisticRegression(), KNeighborsClassifier(1))
    )
    assert line < 0.75 < 0.98 < neighbours


@pytest.mark.parametrize(("fold", "validation"), [(0, [8, 9, 10, 11]), (2, [14, 15, 24, 25]), (4, [28, 29, 30, 31])])
def test_the_validation_rows_keep_the_training_rows_off_a_tested_stretch(fold, validation):
    assert Split(folds=5, validation=4, shuffle=False).rows(numbers(40), fold).validation.tolist() == validation
