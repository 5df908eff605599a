"""A run gives the same bits with and without AVX-512. Compiling the kernel anew is most of this test's time."""

import json
import os
import subprocess
import sys

import pytest
from numba.core.codegen import get_host_cpu_features
from numpy._core._multiarray_umath import __cpu_dispatch__

from tests.helpers import ROOT

RUNS = """
import json
from nnbench.study.plan import make_plan
from nnbench.study.run import Runner

config = {"datasets": ["two-sines", "wine"], "algorithms": ["ipso", "basic-pso", "pso", "bp", "gsa-bp"]}
plan = make_plan(config | {"network": {"hidden": 11}, "budget": {"iterations": 20}, "seeds": 1}, {})
for record in map(json.loads, map(Runner(plan.supplies), plan.jobs)):
    print(json.dumps([record["scores"], record["curve"], record["model"]]))
"""


@pytest.mark.skipif("+avx512f" not in get_host_cpu_features(), reason="needs a processor with AVX-512")
def test_the_papers_methods_give_the_same_bits_without_avx512():
    without = {
        "NPY_DISABLE_CPU_FEATURES": " ".join(name for name in __cpu_dispatch__ if "512" in name or "V4" in name),
        "OPENBLAS_CORETYPE": "Haswell",
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma",
    }
    wide, narrow = (
        subprocess.check_output([sys.executable, "-c", RUNS], env=os.environ | changes, cwd=ROOT).splitlines()
        for changes in ({}, without)
    )
    assert len(wide) == 10
    assert list(map(json.loads, wide)) == list(map(json.loads, narrow))
