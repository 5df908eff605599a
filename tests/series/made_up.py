"""Made-up series, and small studies of them."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import nnbench
from nnbench.study.plan import make_plan
from tests.helpers import study

STUDY = {"algorithms": ["br"], "seeds": 2, "network": {"hidden": 3}, "budget": {"iterations": 15}}
BEST = "results/study/models/data.best.json"


def noise(count, memory=0.0, seed=0):
    return lfilter([1], [1, -memory], np.random.default_rng(seed).standard_normal(count))


def dated(values, every="MS", **others):
    return pd.DataFrame({"date": pd.date_range("2001-01-01", periods=len(values), freq=every), **others, "y": values})


def sales(count=120):
    t = np.arange(count)
    return dated(100 * np.exp(0.015 * t + 0.2 * np.sin(t * np.pi / 6) + 0.02 * noise(count, 0.5)))


def config(frame, **keys):
    return STUDY | {"dataset": {"frame": frame, "target": "y", "lags": 3} | keys}


def loaded(frame, **keys):
    return make_plan(config(frame, **keys), {}).data["data"]


def best(frame, **keys):
    study(config(frame, **keys))
    return nnbench.load_model(BEST)
