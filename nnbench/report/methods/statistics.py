"""This module describes the scores and the tests by which a study was judged."""

from collections.abc import Iterator

from nnbench.analysis import frames
from nnbench.analysis.analyse import Analysis
from nnbench.analysis.statistics.pairs import FEWEST_SEEDS, TO_TARGET
from nnbench.problems.series.spec import SeriesSpec
from nnbench.report.methods.citing import Citing
from nnbench.study.results import Study


def score_sentences(study: Study, say: Citing) -> Iterator[str]:
    """Define each score that the tables show."""
    tested = [problem for problem in study.tables if problem.score.part == "test"]
    names = dict.fromkeys(measure.name for problem in tested for measure in frames.shown_measures(problem))
    tasks = dict.fromkeys(problem.spec.task for problem in tested)
    for task in tasks:
        yield say(f"scores.{task}.symbols")
        yield from (say(f"scores.{task}.{name}") for name in names if say.words.has(f"methods.scores.{task}.{name}"))
    if "r2" in names and any(len(problem.spec.data.targets) > 1 for problem in tested):
        yield say("scores.mean_r2")
    seasons = {bool(each.spec.series.season) for each in tested if isinstance(each.spec, SeriesSpec)}
    yield from (say("scores.seasonal_mase" if has_season else "scores.mase") for has_season in sorted(seasons))
    if any(model.influences for problem in study.tables for model in problem.models):
        yield say("importance")


def test_sentences(analysis: Analysis, say: Citing) -> Iterator[str]:
    """Describe the statistical tests that were used, and name the versions of the software."""
    study = analysis.study
    if analysis.tests:
        of_scores = dict.fromkeys(pair.test for pair in analysis.pairs(study.problems) if pair.test != "sign")
        yield from (say(f"test.{test}") for test in of_scores)
        proposed = list(dict.fromkeys(problem.proposed.label for problem in study.problems if problem.proposed))
        pairs = "proposed" if all(each.proposed for each in study.problems) else "mixed" if proposed else "all"
        yield say(f"pairs.{pairs}", proposed=proposed)
        yield say(
            "correction." + ("both" if study.tables and study.functions else "tables" if study.tables else "functions")
        )
        if of_costs := dict.fromkeys(pair.test for pair in analysis.tests if pair.score == TO_TARGET):
            yield say("correction.target", tests=[say.words(f"test.{test}") for test in of_costs])
        yield say("winner", fewest=FEWEST_SEEDS, margin=study.judging.margin)
        if any(pair.result.lacks_rows for pair in analysis.tests):
            yield say("too_few_rows")
        if any(each.spec.minimum is not None for each in study.functions):
            yield say("errors_of_functions")
        if any(pair.failed_first or pair.failed_second for pair in analysis.tests):
            yield say("failures")
        if any(entry.target and problem.score.part == "train" for problem, entry in study.entries()):
            yield say("target")
    if analysis.rankings:
        yield say("ranks.friedman" if any(len(each.frame) > 2 for each in analysis.rankings) else "ranks.sign_test")
    runs = (run for _, entry in study.entries() for run in entry.ok)
    versions = dict.fromkeys(f"{name} {number}" for run in runs for name, number in run.versions.items())
    yield say("software", versions=list(versions)) if versions else say("no_run")
