import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from nnbench.problems.table.gaussian_process import MaternProcess
from tests.helpers import toy_rows


@pytest.mark.parametrize(("lengths", "outputs"), [(3, 1), (1, 1), (3, 2)])
def test_the_evidence_of_the_gaussian_process_and_its_gradient_are_scikit_learns(lengths, outputs):
    kernel = ConstantKernel() * Matern(np.ones(lengths), nu=2.5) + WhiteKernel()
    theta = np.random.default_rng(0).normal(size=lengths + 2)
    ours, theirs = (
        kind(kernel, optimizer=None).fit(*toy_rows(25, 3, outputs)).log_marginal_likelihood(theta, eval_gradient=True)
        for kind in (MaternProcess, GaussianProcessRegressor)
    )
    assert [ours[0], *ours[1]] == pytest.approx([theirs[0], *theirs[1]])
