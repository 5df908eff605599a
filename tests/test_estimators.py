import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris, make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from nnbench import NetworkClassifier, NetworkRegressor, load_model
from tests.helpers import toy_rows


@parametrize_with_checks([kind("pso-bp", evaluations=1500) for kind in (NetworkRegressor, NetworkClassifier)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_in_a_pipeline_and_a_grid_search():
    x, y = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), NetworkClassifier(evaluations=1500, random_state=0))
    search = GridSearchCV(pipeline, {"networkclassifier__optimizer": ["random", "pso-bp"]}, cv=3).fit(
        x, np.array(["x", "b", "a"])[y]
    )
    assert search.best_params_ == {"networkclassifier__optimizer": "pso-bp"}
    assert search.best_score_ > 0.9


def test_a_fitted_model_can_be_saved():
    x, y = toy_rows(60, outputs=2)
    regressor = NetworkRegressor(hidden=4, random_state=0).fit(x, y)
    regressor.model_.save("model.json")
    assert regressor.score(x, y) > 0.99
    np.testing.assert_allclose(load_model("model.json").predict(x), regressor.predict(x))


def test_the_defaults_make_a_committee_that_beats_a_forest_on_a_smooth_function():
    x, y = make_friedman1(1100, noise=1, random_state=0)
    ours, forest = (kind(random_state=0).fit(x[:100], y[:100]) for kind in (NetworkRegressor, RandomForestRegressor))
    assert len(ours.model_.members) == 10
    assert ours.score(x[100:], y[100:]) > forest.score(x[100:], y[100:]) + 0.1


def test_probabilities_follow_the_order_of_the_classes():
    x, y = load_iris(return_X_y=True)
    labels = np.array(["a", "B", "10"])[y]
    classifier = NetworkClassifier(members=2, random_state=0).fit(x, labels)
    assert (classifier.classes_[classifier.predict_proba(x).argmax(axis=1)] == labels).mean() > 0.95


def test_the_default_trains_wide_tables_and_a_starved_optimizer_warns():
    x, y = load_digits(n_class=4, return_X_y=True)
    assert NetworkClassifier(evaluations=600, members=1, random_state=0).fit(x, y).score(x, y) > 0.95
    with pytest.warns(ConvergenceWarning, match="hardly any steps of lm"):
        NetworkClassifier("lm", evaluations=600, random_state=0).fit(x, y)


def test_the_weight_of_a_boolean_class():
    x, y = np.zeros((20, 1)) + np.arange(20)[:, None] % 2, np.arange(20) < 4
    plain, weighted = (NetworkClassifier(class_weights=each, evaluations=2000) for each in (None, {True: 50}))
    assert (plain.fit(x, y).predict(x).any(), weighted.fit(x, y).predict(x).all()) == (False, True)
