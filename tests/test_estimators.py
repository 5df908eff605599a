import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris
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


def test_the_default_trains_wide_tables_and_a_starved_optimizer_warns():
    x, y = load_digits(n_class=4, return_X_y=True)
    assert NetworkClassifier(evaluations=600, random_state=0).fit(x, y).score(x, y) > 0.95
    with pytest.warns(ConvergenceWarning, match="hardly any steps of lm"):
        NetworkClassifier("lm", evaluations=600, random_state=0).fit(x, y)
