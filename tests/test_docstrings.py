"""The docstrings of the public API name every parameter, and their examples run."""

import doctest
import inspect

import pytest

import nnbench

pytestmark = pytest.mark.documents

PUBLIC = ["run", "Results", "optimize", "NetworkRegressor", "NetworkClassifier"]


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name):
    example = doctest.DocTestParser().get_doctest(getattr(nnbench, name).__doc__, {}, name, None, None)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted and not failed


@pytest.mark.parametrize("name", PUBLIC)
def test_every_parameter_is_described(name):
    public = getattr(nnbench, name)
    parameters = [parameter for parameter in inspect.signature(public).parameters if not parameter.startswith("_")]
    assert [parameter for parameter in parameters if f"{parameter}: " not in public.__doc__] == []
