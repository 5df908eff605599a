"""This module describes the final model, and the proposed method's model if that is another."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from nnbench.analysis import frames
from nnbench.analysis.kinds.tables import TableResults
from nnbench.analysis.standing import best_first, standing_on
from nnbench.analysis.sweep import setting_of
from nnbench.data import scores
from nnbench.data.scores import SCORES, Score
from nnbench.problems.series.spec import SeriesSpec
from nnbench.report.document import Block, Paragraph, ReportTable, Span
from nnbench.report.kinds import series
from nnbench.report.kinds.equations import equation_blocks
from nnbench.report.numbers import shown_score
from nnbench.report.wording import Words
from nnbench.study.entry import MethodRuns
from nnbench.study.model_maker import MOST_MEMBERS
from nnbench.study.records import BestModel

_NOTICEABLE = 0.01  # the share by which the score to expect must differ from the measured one


def section(problem: TableResults, words: Words) -> Iterator[Block]:
    """Yield the blocks on a data set's final models: description, equations, scores, confusion and forecast."""
    if not (best := problem.best):
        return
    yield Paragraph(words.join(_description(problem, best, words)))
    yield from equation_blocks(best.equations, problem.label, words)
    for proposed in problem.models[1:]:
        sentences = [
            words("model.proposed", name=model_name(problem, proposed, words)),
            *_file(problem, proposed, words),
        ]
        yield Paragraph(words.join(sentences))
    yield from _scores_table(problem, words)
    for model in problem.models:
        yield from _confusion_table(problem, model, words)
    if isinstance(problem.spec, SeriesSpec):
        yield from series.forecast_table(problem, best, words)


def on_screen(problem: TableResults, words: Words) -> Iterator[str]:
    """Name each model's file and score, and say why the final one is not that of the leading method."""
    for model in problem.models:
        role = "best" if model is problem.best else "proposed"
        sentences = [words(f"model.use.{role}", file=model.file, name=model_name(problem, model, words))]
        sentences += _score(problem, model, words)
        if model is problem.best and _closest_rival(problem, model)[0] != "next_best":
            sentences += _margin(problem, model, words)
        yield words.join(sentences)


def in_conclusion(problem: TableResults, words: Words) -> Iterator[str]:
    """Yield the conclusion's sentences on each model that has a test score."""
    for model in problem.models:
        role = "best" if model is problem.best else "proposed"
        if scored := list(_score(problem, model, words)):
            yield from (words(f"model.conclusion.{role}", name=model_name(problem, model, words)), *scored)
    yield from _weighted_anew(problem, words)


def _weighted_anew(problem: TableResults, words: Words) -> Iterator[str]:
    """Say that a combined forecast's score is not that of the final weights, which give the model its name."""
    if problem.spec.split.folds and any(model.rows and model.trust is not None for model in problem.models):
        yield words("model.weighted_anew")


def model_name(problem: TableResults, model: BestModel, words: Words) -> str:
    """Return the name that a report gives a model. A combined forecast must not pass for its networks' work alone."""
    name = words.label(problem.method_of(model))
    if model.trust == 0 and model is not problem.best:
        return words("model.name.without_networks", name=name)
    if model.smoothing == 1:
        return words("model.name.smoothing")
    if model.trust == 0:
        return words("model.name.linear_with_smoothing" if model.smoothing else "model.name.linear")
    return words("model.name.with_smoothing", name=name) if model.smoothing else name


def _entry(problem: TableResults, label: str) -> MethodRuns:
    """Return the runs of the algorithm or swept setting with this label."""
    return next(entry for entry in problem.tried if entry.label == label)


def _description(problem: TableResults, model: BestModel, words: Words) -> Iterator[str]:
    """Yield sentences on the final model: what it is, how it was chosen, scored and fitted, and its file."""
    entry, method = _entry(problem, model.algorithm), problem.method_of(model)
    if entry.reference:
        yield words("model.kind.reference", method=method)
    elif model.trust is not None:
        yield from _forecast(model, method, words)
    else:
        kind = problem.spec.task if model.members_in_file > 1 else "network"
        yield words(f"model.kind.{kind}", method=method, members=model.members_in_file)
    if method in problem.families and model.trust != 0:
        yield words("model.setting", setting=words.assignments(setting_of(problem, entry)))
    if entry.stages and model.trust != 0 and (stuck := min(len(entry.ok), MOST_MEMBERS) - model.members):
        yield words("model.stuck", count=stuck)
    if sum(map(problem.can_hand_over, problem.entries)) > 1 and model.trust != 0:
        yield words(f"model.chosen_by.{model.chosen_by}")
        own = model.errors.get(model.algorithm)
        if tied := [label for label, error in model.errors.items() if error == own and label != model.algorithm]:
            yield words("model.tied", rivals=tied)
    yield from _margin(problem, model, words)
    if model.rows:
        yield words("model.scored", rows=model.rows)
    yield from _caveats(problem, model, words)
    if entry.reference:
        rows = "tuned" if model.tuning_rows else "all_rows" if problem.spec.refits_on_test_rows else "training_rows"
        yield words(f"model.fitted.{rows}", rows=model.tuning_rows)
    elif model.refitted:
        yield words("model.fitted.again")
    yield from _file(problem, model, words)


def _forecast(model: BestModel, method: str, words: Words) -> Iterator[str]:
    """Yield sentences on how a forecast model combines its linear part, its networks and smoothing."""
    if model.smoothing == 1:
        yield words("model.kind.smoothing")
        return
    if model.trust:
        yield words("model.kind.corrected", method=method, members=model.members_in_file, trust=model.trust)
    else:
        yield words("model.kind.uncorrected", method=method)
    if model.smoothing:
        yield words("model.smoothing", share=round(model.smoothing, 2))


def _closest_rival(problem: TableResults, model: BestModel) -> tuple[str, str | None]:
    """Return the kind and label of the method that a reader may have expected as the final model."""
    rivals = [label for label in model.errors if label != model.algorithm]
    if not (model.chosen_on and rivals):
        return "next_best", None
    errors = {label: SCORES[model.chosen_on].sign * error for label, error in model.errors.items()}
    closest = min(rivals, key=errors.__getitem__)
    if errors[closest] < errors[model.algorithm]:
        return "within_luck" if problem.can_hand_over(_entry(problem, closest)) else "not_storable", closest
    leading = standing_on(problem).leaders
    leaders = [problem.chosen_setting(entry).label for entry in problem.entries if leading == (entry.label,)]
    if leaders and errors.get(leaders[0], -np.inf) > errors[model.algorithm]:
        return "leader", leaders[0]
    return "next_best", closest


def _margin(problem: TableResults, model: BestModel, words: Words) -> Iterator[str]:
    """Yield the sentence that sets the model's error beside that of its closest rival, if it has one."""
    kind, rival = _closest_rival(problem, model)
    if rival and model.chosen_on and model.trust != 0:  # the errors are of forecasts in which networks have a part
        measure = SCORES[model.chosen_on].measure
        is_combined = model.trust is not None and _entry(problem, rival).stages
        name = words("model.name.combined", name=words.label(rival)) if is_combined else words.label(rival)
        own, other = (shown_score(measure, model.errors[label]) for label in (model.algorithm, rival))
        facts = {"measure": words(f"measure.{measure.name}"), "where": words(f"model.compared_on.{model.chosen_by}")}
        leader = best_first(problem)[0].label
        yield words(f"model.margin.{kind}", **facts, own=own, other=other, rival=name, leader=leader)


def _score(problem: TableResults, model: BestModel, words: Words) -> Iterator[str]:
    """Yield the sentence on the model's test score, and any on the score to expect. Without one, yield nothing."""
    measure = problem.score.measure
    if (value := model.scores.get(Score("test", measure).key)) is not None:
        scope = words(f"scope.{problem.spec.scope}", group=problem.spec.split.group)
        name = words(f"measure.{measure.name}")
        yield words("model.score", measure=name, value=shown_score(measure, value), scope=scope)
        yield from _caveats(problem, model, words)


def _caveats(problem: TableResults, model: BestModel, words: Words) -> Iterator[str]:
    """Yield the sentences on where the measured scores may not be the final model's, with any score to expect."""
    if model.lost_smoothing and model.rows:
        yield words("model.lost_smoothing")
    for key, expected in model.expected.items():
        measure = SCORES[key].measure
        if abs(expected - model.scores[key]) >= _NOTICEABLE * abs(expected):
            entry = "model.expected_with_drift" if model.drift_growth != 1 else "model.expected"
            yield words(entry, measure=words(f"measure.{measure.name}"), value=shown_score(measure, expected))


def _file(problem: TableResults, model: BestModel, words: Words) -> Iterator[str]:
    """Yield the sentence that names the model's file, unless the words give no advice."""
    if words.advises:
        yield words(f"model.file.{problem.spec.kind}", file=model.file)


def _scores_table(problem: TableResults, words: Words) -> Iterator[ReportTable]:
    """Yield the table of the final models' test scores, if they have any."""
    measures = [each for each in frames.shown_measures(problem) if each not in (scores.MSE, scores.BIAS)]
    targets = problem.spec.data.targets if problem.spec.has_unlike_targets else [None]
    shown = [each for each in measures if Score("test", each, targets[0]).key in problem.models[0].scores]
    rows = [
        [
            model_name(problem, model, words) + (f": {words.name(target)}" if target else ""),
            f"{model.rows:,}",
            *(shown_score(each, model.scores.get(Score("test", each, target).key, np.nan)) for each in shown),
        ]
        for model, target in product(problem.models, targets)
    ]
    if shown:
        header = [*words.columns("model", "tested"), *(words(f"measure.{each.name}") for each in shown)]
        names = [model_name(problem, model, words) for model in problem.models]
        notes = list(_weighted_anew(problem, words))
        yield words.table("model", problem.label, header, rows, {"names": names, "notes": notes})


def _confusion_table(problem: TableResults, model: BestModel, words: Words) -> Iterator[ReportTable]:
    """Yield the model's confusion matrix as a table with totals, recall and precision, if it has one."""
    if not model.confusion:
        return

    def share(part: int, of: int) -> str:
        """Return `part` as a percentage of `of`, such as "87.5%", or an empty text if `of` is 0."""
        return f"{100 * part / of:.1f}%" if of else ""

    counts, names = np.array(model.confusion), list(map(words.name, problem.spec.data.classes))
    rows = [
        [name, *map(str, row), str(row.sum()), share(row[k], row.sum())]
        for k, (name, row) in enumerate(zip(names, counts, strict=True))
    ]
    calls, total = counts.sum(axis=0), counts.sum()
    footer = [
        [words("column.total"), *map(str, calls), str(total), ""],
        [words("measure.precision"), *map(share, counts.diagonal(), calls), "", share(counts.trace(), total)],
    ]
    wrong = counts - np.diag(counts.diagonal())
    commonest = [
        words("model.mistake", actual=names[true], predicted=names[predicted], count=wrong.max())
        for true, predicted in np.argwhere(wrong == wrong.max())
    ]
    yield words.table(
        "confusion",
        problem.label,
        [words("column.true"), *names, words("column.total"), words("measure.recall")],
        rows,
        {"method": problem.method_of(model), "findings": commonest if len(commonest) == 1 and wrong.any() else []},
        bold={(k, k + 1) for k in range(len(names))},
        spans=[Span(words("column.predicted"), len(names)), Span("", 2)],
        footer=footer,
        place="chapter" if model is problem.best else "page",
    )
