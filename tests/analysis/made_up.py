"""Studies whose scores are given, not trained."""

from dataclasses import replace

from nnbench.analysis.analyse import analyse
from nnbench.config.schema import Judging, Presentation
from nnbench.config.spec import Experiment, Origin, Spec
from nnbench.data.encoding import Preparing
from nnbench.data.split import Split
from nnbench.network.options import LossOptions, NetworkOptions
from nnbench.problems.function.spec import FunctionSpec
from nnbench.problems.methods import NetworkChain, ReferenceModel, StageSpec
from nnbench.problems.table.data_spec import DataSpec
from nnbench.problems.table.spec import TableSpec
from nnbench.report.report import Report
from nnbench.search.budget import Budget
from nnbench.study.entry import MethodRuns
from nnbench.study.records import RecordSummary
from nnbench.study.results import ProblemResults, Study

FOREST = {"method": ReferenceModel(name="forest", loss_options=LossOptions()), "budget": None}


def made_up_problem(scores, score="test_rmse", resampled=False, label="data", target=None, rows=(70, 15, 15)):
    """From each algorithm's scores by seed; None is a failed run."""
    data = DataSpec(key=label, contents=label, answers=label, task="regression", targets=("y",), rows=10_000)
    spec = Spec(
        engine=1,
        problem=TableSpec(data=data, preparing=Preparing(), split=Split(shuffle=resampled)),
        method=NetworkChain(stages=(StageSpec(name="lm"),), network=NetworkOptions(init=(-1, 1), bounds=(-1, 1))),
        budget=Budget(evaluations=1000, target=target),
    )
    sizes = dict(zip(("train", "validation", "test"), rows, strict=True))
    ok_run = RecordSummary(key="", seed=0, status="ok", stop="", evaluations=1000)
    entries = []
    for name, values in scores.items():
        runs = [
            RecordSummary(key=str(seed), seed=seed, status="failed", stop="error")
            if value is None
            else ok_run.model_copy(
                update={"key": str(seed), "seed": seed, "scores": {score: float(value)}, "rows": {**sizes}}
            )
            for seed, value in enumerate(values)
        ]
        entries.append(
            MethodRuns(
                name,
                Experiment(
                    dataset=label,
                    algorithm=name,
                    spec=spec,
                    runs={},
                    origin=Origin(kind="file", name=label),
                    family=(label, name),
                ),
                runs,
                {},
            )
        )
    return ProblemResults(label, spec.problem, entries, Judging(score=score))


def made_up_function(name, errors, shifted=False, tolerance=0.0, minimum=0):
    box = {"dimensions": 2, "low": [0], "high": [1]}
    spec = FunctionSpec(name=name, suite="classic", shifted=shifted, minimum=minimum, tolerance=tolerance, **box)
    problem = made_up_problem(errors, "loss", label=name + "-shifted" * shifted)
    for run in (run for entry in problem.entries for run in entry.ok):
        run.scores["value"] = run.scores["loss"] + minimum
    return with_spec(problem, problem=spec)


def made_up_study(*arguments, **options):
    return Study("made-up", [made_up_problem(*arguments, **options)])


def with_spec(problem, /, *labels, **changes):
    """Changed for these algorithms, or for all."""
    entries = [
        replace(e, experiment=e.experiment.model_copy(update={"spec": e.spec.model_copy(update=changes)}))
        if e.label in labels or not labels
        else e
        for e in problem.tried
    ]
    return replace(problem, spec=entries[0].spec.problem, tried=entries)


def report(*problems, language="en", **judging):
    presentation = Presentation.parse({"language": language})
    judged = [replace(each, judging=Judging.parse({"score": each.judging.score, **judging})) for each in problems]
    return Report(analyse(Study("made-up", judged, judging=Judging.parse(judging), presentation=presentation)))


def verdict(*problems, **options):
    """The sentences of the first verdict. The other language is worded too, so that its templates run."""
    chinese = report(*problems, language="zh", **options)
    chinese.page(), chinese.chapter()
    return report(*problems, **options).verdicts[0][1]
