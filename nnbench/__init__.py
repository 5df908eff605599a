"""nnbench compares optimizers for small neural networks: does this one really train a better network?

`run` carries out a study and returns its `Results`. `load_model` opens a model that a study has saved, and `optimize`
searches a model for the best settings of its inputs. `NetworkRegressor` and `NetworkClassifier` are scikit-learn
estimators. To write an optimizer, derive it from `Optimizer`.

Start reading at `api.py`. docs/architecture.md describes the packages and defines the words that the code uses.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "4.0.0"

if TYPE_CHECKING:
    from pydantic import Field

    from nnbench.api import Results, run
    from nnbench.best_settings import optimize
    from nnbench.errors import UserError
    from nnbench.estimators import NetworkClassifier, NetworkRegressor
    from nnbench.problems.kinds import load_model
    from nnbench.problems.model import Model
    from nnbench.search.optimizer import Optimizer
    from nnbench.search.task import Task

__all__ = [
    "Field",
    "Model",
    "NetworkClassifier",
    "NetworkRegressor",
    "Optimizer",
    "Results",
    "Task",
    "UserError",
    "load_model",
    "optimize",
    "run",
]

# Imported on first use, so that `nnbench --help` and the workers load only what they need.
_HOMES = {
    "Field": "pydantic",
    "Model": "nnbench.problems.model",
    "NetworkClassifier": "nnbench.estimators",
    "NetworkRegressor": "nnbench.estimators",
    "Optimizer": "nnbench.search.optimizer",
    "Results": "nnbench.api",
    "Task": "nnbench.search.task",
    "UserError": "nnbench.errors",
    "load_model": "nnbench.problems.kinds",
    "optimize": "nnbench.best_settings",
    "run": "nnbench.api",
}


def __getattr__(name: str) -> object:
    """Return a public name of the package, importing its module only on first use."""
    if name not in _HOMES:
        raise AttributeError(f"module 'nnbench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
