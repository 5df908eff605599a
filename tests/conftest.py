import gc
import hashlib
import os
import pickle
import signal
from unittest.mock import patch

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # pytest uses the cores already, so only a test that asks for workers gets them

import pytest
from hypothesis import HealthCheck, settings

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # each process that a test starts would compile the package anew
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job would ignore Ctrl-C
gc.set_threshold(100_000)  # as the command line does

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    """`.ci/run` installs all programs, and there a missing one is a failure."""
    if not (os.environ.get("HAS_ALL_PROGRAMS") or all(mark.kwargs["found"] for mark in item.iter_markers("programs"))):
        pytest.skip("a program is missing")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def documents_only_where_marked(request, monkeypatch):
    """The documents take longer than the rest of a small study. Other tests get its verdict, CSV files and models."""
    if not request.node.get_closest_marker("documents"):
        monkeypatch.setattr("nnbench.report.write._write_documents", lambda report, frames, outputs: None)


@pytest.fixture(autouse=True, scope="session")
def quick_model_fitted_once():
    """Many tests read the same table, and each reading fits a model to see whether its rows belong together."""
    from nnbench.data.dependence import quick_model

    fit, known = quick_model._predictions, {}

    def remembered(*arrays):
        key = hashlib.sha256(pickle.dumps(arrays)).digest()
        if key not in known:
            known[key] = fit(*arrays)
        return known[key]

    with patch.object(quick_model, "_predictions", remembered):
        yield


@pytest.fixture(autouse=True, scope="session")
def thread_pools_found_once():
    """To look through a test process's hundreds of libraries at each limit would take longer than many a test."""

    import sklearn.ensemble  # noqa: F401
    import threadpoolctl

    pools = threadpoolctl.ThreadpoolController()
    with patch.object(threadpoolctl, "threadpool_limits", lambda limits: pools.limit(limits=limits)):
        yield
