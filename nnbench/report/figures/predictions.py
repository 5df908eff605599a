"""Charts of the one split that all methods share. Each function gives a chart and its caption."""

from dataclasses import replace

import numpy as np

from nnbench.analysis.plots.split import Cloud, Confusion, Course, Fit, OfSplit, Samples, Scatter, Tradeoff
from nnbench.report.escape import one_line
from nnbench.report.figures.chart import Area, Axis, Chart, Key, Label, Line, Look, Mark, Panel
from nnbench.report.figures.voice import EDGES, GUIDE, TRUTH, Voice

_TRAINING = Look("#a6a6a6", "o", width=0, size=2, filled=True)
_SAMPLE = Look(marker="o", width=0, size=2, filled=True)
_FITTED = Look(width=0.8)
_START = {"validation": Look(dashes=(1, 1.5), width=0.8), "test": Look(dashes=(5, 2.5), width=0.8)}
_MOST_CLASSES_WITH_SHARES = 8


def _caption(kind: str, shown: OfSplit, voice: Voice, **facts: object) -> str:
    return voice(kind, rows=voice(f"{shown.part}_rows"), **facts) + voice("split", seed=shown.seed, reason=shown.reason)


def fit(shown: OfSplit[Fit], voice: Voice) -> tuple[Chart, str]:
    panels = [
        Panel(
            Axis(one_line(one.names[0]), group="x"),
            Axis(one_line(one.names[1]), group="y"),
            [Line(*one.curve, Look(voice.looks[one.algorithm].colour, width=1.2)), Line(*one.samples, _SAMPLE)],
            voice.name(one.algorithm),
        )
        for one in shown.panels
    ]
    keys = [(voice("train_samples"), _SAMPLE)]
    keys += [(name, Look(look.colour, width=1.2)) for name, look in voice.keys(one.algorithm for one in shown.panels)]
    return Chart(panels, keys), _caption("fit", shown, voice)


def samples(shown: OfSplit[Samples], voice: Voice) -> tuple[Chart, str]:
    panels, truth = [], replace(_SAMPLE, width=0.5)
    for one in shown.panels:
        look = replace(voice.marks_of(one.algorithm, 0.8 if len(one.number) <= 60 else 0.55), width=0.5, dashes=())
        marks = [Line(one.number, one.predicted, look), Line(one.number, one.true, replace(truth, size=1.6))]
        y = Axis(one_line(one.target), group=f"y {one.target}")
        panels.append(Panel(Axis(voice(f"{shown.part}_sample"), "whole"), y, marks, voice.name(one.algorithm)))
    labels = dict.fromkeys(one.algorithm for one in shown.panels)
    keys = [(voice("true"), truth), *((voice.name(a), replace(voice.looks[a], dashes=(), width=0.5)) for a in labels)]
    caption = _caption("samples", shown, voice, drawn=len(one.number), all=one.rows)
    return Chart(panels, keys, narrowest=26, widest=44, aspect=0.42), caption


def errors(shown: OfSplit[Samples], voice: Voice) -> tuple[Chart, str]:
    panels = []
    for one in shown.panels:
        error, look = one.predicted - one.true, voice.marks_of(one.algorithm, 0.8 if len(one.number) <= 60 else 0.5)
        stems = np.column_stack([0 * error, error, np.nan * error]).ravel()
        marks = [Line(one.number.repeat(3), stems, Look(look.colour, width=0.5)), Line(EDGES, (0, 0), TRUTH)]
        x, y = Axis(voice(f"{shown.part}_sample"), "whole"), Axis(voice("error_of", name=one.target), group=one.target)
        panels.append(Panel(x, y, [*marks, Line(one.number, error, look)], voice.name(one.algorithm)))
    caption = _caption("errors", shown, voice, drawn=len(one.number), all=one.rows)
    return Chart(panels, narrowest=26, widest=44, aspect=0.42), caption


def regression(shown: OfSplit[Scatter], voice: Voice) -> tuple[Chart, str]:
    panels = []
    for one in shown.panels:
        looks = {part: voice.marks_of(one.algorithm, 0.8) if part == shown.part else _TRAINING for part in one.clouds}
        marks = [Line(cloud.true, cloud.predicted, looks[part]) for part, cloud in one.clouds.items()]
        keys = [(_scores(part, cloud, voice), looks[part]) for part, cloud in one.clouds.items()]
        if one.line:
            (slope, intercept), judged = one.line, one.clouds[shown.part].true
            ends = np.array([judged.min(), judged.max()])
            marks.append(Line(ends, slope * ends + intercept, _FITTED))
            keys.append(
                (voice("fitted_line", slope=f"{slope:.3f}", intercept=f"{intercept:+.3g}").replace("-", "−"), _FITTED)
            )
        x, y = (Axis(voice(side, name=one.target), group=f"of {one.target}") for side in ("true_of", "predicted_of"))
        panels.append(Panel(x, y, [*marks, Line(EDGES, EDGES, GUIDE)], voice.name(one.algorithm), keys))
    thinned = max((len(cloud.true) for cloud in one.clouds.values() if len(cloud.true) < cloud.rows), default=0)
    return Chart(panels, widest=26, aspect=1), _caption("regression", shown, voice, thinned=thinned)


def _scores(part: str, cloud: Cloud, voice: Voice) -> str:
    r = None if cloud.r is None else format(cloud.r, ".4f").replace("-", "−")
    rmse = None if cloud.rmse is None else format(cloud.rmse, ",.0f" if 100 <= cloud.rmse < 1e7 else "#.3g")
    return voice("scores", part=part, r=r, rmse=rmse)


def series(shown: OfSplit[Course], voice: Voice) -> tuple[Chart, str]:
    panels, truth = [], Look(width=0.5)
    looks = {one.algorithm: replace(voice.looks[one.algorithm], width=1.3, dashes=()) for one in shown.panels}
    for one in shown.panels:
        marks: list[Mark] = [Line(one.time, one.predicted, looks[one.algorithm], 0.5), Line(one.time, one.true, truth)]
        marks += [Line((start, start), EDGES, _START[part]) for part, start in one.starts.items()]
        x = Axis(voice("date"), "date") if one.dated else Axis(voice("step"), "whole")
        panels.append(Panel(x, Axis(one_line(one.target), group="y"), marks, voice.name(one.algorithm)))
    keys: list[Key] = [(voice("true"), truth)]
    keys += [(voice.name(label), look) for label, look in looks.items()]
    keys += [(voice(f"{part}_start"), _START[part]) for part in one.starts]
    chart = Chart(panels, keys, narrowest=50 if len(panels) <= 6 else 26, widest=60, height=8)
    return chart, _caption("series", shown, voice, drawn=len(one.time), all=one.rows)


def confusion(shown: OfSplit[Confusion], voice: Voice) -> tuple[Chart, str]:
    classes = [one_line(name) for name in shown.panels[0].classes]
    shares = len(classes) <= _MOST_CLASSES_WITH_SHARES
    x = Axis(voice("predicted_class"), names=[*classes, voice("recall")])
    y = Axis(voice("true_class"), names=[*classes, voice("precision")])
    panels = [Panel(x, y, _cells(one.counts, shares=shares), voice.name(one.algorithm)) for one in shown.panels]
    side = (len(classes) + 1) * (3.7 if shares else 2.8)
    chart = Chart(panels, narrowest=side + 5, widest=side + 12, height=(len(classes) + 1) * (2.8 if shares else 1.6))
    return chart, _caption("confusion", shown, voice, shares=shares)


def _cells(counts: np.ndarray, *, shares: bool) -> list[Mark]:
    """With each class's recall on the right, its precision below, and the accuracy in the corner."""
    size, marks = len(counts), list[Mark]()

    def cell(row: int, column: int, count: int, share: float | None, colour: str, tint: float) -> None:
        corners = column + np.array([-0.49, 0.49, 0.49, -0.49]), row + np.array([-0.49, -0.49, 0.49, 0.49])
        percent = "–" if share is None else format(share, ".1%" if shares and share < 1 else ".0%")
        text = f"{count}\n{percent}" if shares else percent if size in (row, column) else str(count)
        ink = "#ffffff" if tint > 0.6 else "#000000"
        marks.extend(
            [
                Area(*corners, colour, tint),
                Label(column, row, text, colour=ink, size=0.9, room=0.9 / (size + 1), shrinks=True),
            ]
        )

    rows, calls, hits = counts.sum(axis=1), counts.sum(axis=0), counts.diagonal()
    for true, predicted in np.argwhere(counts >= (not shares)).tolist():
        share = counts[true, predicted] / rows[true] if rows[true] else None
        cell(true, predicted, counts[true, predicted], share, "#08519c", share or 0)
    for k in range(size):
        cell(k, size, rows[k], hits[k] / rows[k] if rows[k] else None, "#000000", 0.08)
        cell(size, k, calls[k], hits[k] / calls[k] if calls[k] else None, "#000000", 0.08)
    cell(size, size, rows.sum(), hits.sum() / rows.sum(), "#000000", 0.2)
    edge = (size - 0.5, size - 0.5)
    return [*marks, Line(edge, EDGES, Look(width=0.6)), Line(EDGES, edge, Look(width=0.6))]


def roc(shown: OfSplit[Tradeoff], voice: Voice) -> tuple[Chart, str]:
    chance = [Line((0, 1), (0, 1), GUIDE) for _ in shown.panels]
    return _tradeoffs("roc", shown, voice, ("false_positives", "true_positives"), chance)


def precision_recall(shown: OfSplit[Tradeoff], voice: Voice) -> tuple[Chart, str]:
    chance = [Line((0, 1), (one.share, one.share), GUIDE) for one in shown.panels]
    return _tradeoffs("precision_recall", shown, voice, ("recall", "precision"), chance)


def _tradeoffs(
    kind: str, shown: OfSplit[Tradeoff], voice: Voice, titles: tuple[str, str], chance: list[Line]
) -> tuple[Chart, str]:
    x, y = (Axis(voice(title), limits=(0, 1)) for title in titles)
    panels = [
        Panel(x, y, [guide, *voice.lines(one.curves)], voice("class", name=one.positive))
        for one, guide in zip(shown.panels, chance, strict=True)
    ]
    areas = {label: np.mean([one.areas[label] for one in shown.panels]) for label in shown.panels[0].areas}
    keys = [(voice(f"{kind}_key", name=voice.name(a), area=f"{area:.3f}"), voice.looks[a]) for a, area in areas.items()]
    chart = Chart(panels, [*keys, (voice("chance"), GUIDE)], widest=28, aspect=1)
    return chart, _caption(kind, shown, voice, several=len(panels) > 1)
