"""This module converts what earlier releases stored to the current forms. The stored files stay as they are."""

from collections import defaultdict
from typing import Any

import numpy as np

from nnbench.data.scores import PARTS
from nnbench.problems.function.spec import FunctionSpec
from nnbench.problems.predictions import Predictions
from nnbench.problems.problem import ProblemSpec
from nnbench.study.records import Index

Stored = dict[str, Any]
OLDEST_UNCHANGED = 3  # later formats have only added fields and kinds of model


def index(old: Stored) -> Stored:
    """Convert a study's index of format 1 or 2 to the current form."""
    if old["format"] == 1:
        experiments = [_experiment_of_format_1(each) for each in old["cells"]]
        old = old | {"cells": experiments, "judging": {"score": old.get("score")}, "presentation": {}}
    return old | {"experiments": [each | {"spec": _spec_of_format_2(each["spec"])} for each in old["cells"]]}


def record(old: Stored) -> Stored:
    """Convert a run's record of format 1 or 2 to the current form."""
    spec = old.get("spec")
    if spec and old["format"] == 1:
        spec = _spec_of_format_1(spec)
    return old | {"spec": _spec_of_format_2(spec) if spec else None, "stage_starts": old.get("handovers", [])}


def unsound_problems(index: Index) -> list[str]:
    """Return the labels of the problems whose stored scores cannot be trusted.

    Up to format 2, a CEC function could be scored with the data of its namesake in another suite of the study.
    """
    if index.format > 2:
        return []
    functions = {each.dataset: each.spec.problem for each in index.experiments}
    cec = {k: each for k, each in functions.items() if isinstance(each, FunctionSpec) and each.suite.startswith("cec")}
    suites = defaultdict(set)
    for function in cec.values():
        suites[function.number, function.dimensions].add(function.suite)
    return [label for label, function in cec.items() if len(suites[function.number, function.dimensions]) > 1]


def _spec_of_format_2(old: Stored) -> Stored:
    """Convert a specification of format 2, which had the fields of all kinds of problem and method side by side."""
    data, chain = old["data"], {key: old[key] for key in ("stages", "restarts") if key in old}
    if function := old.get("function"):
        return old | {"problem": function | {"kind": "function"}, "method": chain | {"kind": "chain"}}
    problem = {"kind": "table", "data": data, "preparing": old["preparing"], "split": old["split"]}
    if series := data.get("series"):
        problem |= {"kind": "series", "series": series}
    if name := old.get("reference"):
        loss = {key: old["network"][key] for key in ("loss", "class_weights")}
        return old | {
            "problem": problem,
            "method": {"kind": "reference", "name": name, "loss_options": loss},
            "budget": None,
        }
    network = {"kind": "network", "network": old["network"], "structure_from": old.get("structure_from")}
    return old | {"problem": problem, "method": chain | network}


def predictions_of_format_2(arrays: dict[str, Any], problem: ProblemSpec) -> Predictions:
    """Convert the arrays of predictions that format 2 stored.

    One row number stood for all targets, which for a series is right only of the first step.
    """
    rows = np.tile(arrays["row"][:, None], arrays["true"].shape[1])
    if problem.kind == "series":
        rows[:, 1:] = 0
    return Predictions(**arrays | {"row": rows})


def predictions_of_format_1(old: Stored) -> Predictions | None:
    """Return the predictions that a record of format 1 holds, or None if it has none.

    Such a record kept some of one part's rows, or its confusion matrix; and for one input, some training samples.
    """
    if not (sample := old.get("sample")):
        return None
    part = PARTS.index(sample["part"])
    if "confusion" in sample:
        counts = np.array(sample["confusion"])
        pairs = np.argwhere(counts).repeat(counts[counts > 0], axis=0).astype(float)
        parts = np.full(len(pairs), part)
        return Predictions(
            np.zeros((len(pairs), 1), int), parts, pairs[:, :1], pairs[:, 1:], np.array(sample["labels"])
        )
    true, predicted = np.array(sample["target"], float).T, np.array(sample["output"], float).T
    parts, x = np.full(len(true), part), np.array(sample["x"], float) if "x" in sample else None
    if x is not None and part:
        parts, x = np.append(np.zeros(len(x), int), parts), np.append(x, np.full(len(true), np.nan))
        true = np.append(sample["y"], true)[:, None]
        predicted = np.append(np.full(len(sample["y"]), np.nan), predicted)[:, None]
    return Predictions(np.zeros(true.shape, int), parts, true, predicted, x=x)


def _experiment_of_format_1(old: Stored) -> Stored:
    """Convert an experiment in an index of format 1 to format 2."""
    claims = [
        {"score": "train_r", "figure": "median", "text": text}
        if figure == "r"
        else {"score": None, "figure": figure, "text": text}
        for figure, text in old["published"].items()
    ]
    return old | {
        "spec": _spec_of_format_1(old["spec"]),
        "origin": {"kind": "text", "name": old["origin"]},
        "published": claims,
        **{key: [{"kind": "text", "names": [text]} for text in old[key]] for key in ("notes", "doubts")},
    }


def _spec_of_format_1(old: Stored) -> Stored:
    """Convert a specification of format 1 to format 2, filling in what format 1 took for granted."""
    return old | {
        "preparing": {"scale": old["scale"]},
        "split": {"test": 0, "validation": 0, "shuffle": False, "by_time": False} | old["split"],
        "budget": old["budget"] | {"flips": "calls"},
        "stages": [
            stage | {"name": "basic-pso" if stage["name"] == "pso" else stage["name"], "built_in": not stage["source"]}
            for stage in old["stages"]
        ],
    }
