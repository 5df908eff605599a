"""Charts of the best model. Each function gives a chart and its caption."""

from dataclasses import replace

import numpy as np

from nnbench.analysis.plots.model import ComingValues, Importance, Responses
from nnbench.report.escape import one_line
from nnbench.report.figures.chart import Area, Axis, Chart, Key, Line, Look, Mark, Panel
from nnbench.report.figures.voice import EDGES, TRUTH, Voice, band, nth_look

_GREYS = ("#000000", "#777777")  # colours stand for algorithms


def importance(numbers: Importance, voice: Voice) -> tuple[Chart, str]:
    marks: list[Mark] = [Line((0, 0), EDGES, TRUTH)]
    for row, one in enumerate(numbers.influences):
        bar = np.array([0, 1, 1, 0]) * one.importance, row + np.array([-0.33, -0.33, 0.33, 0.33])
        marks.append(Area(*bar, voice.looks[numbers.algorithm].colour, 0.6))
        ends = (one.importance - one.spread, one.importance + one.spread)
        marks.append(Line(ends, (row, row), Look(marker="|", width=0.7)))
    quantity = voice.quantity(numbers.quantity)
    title = voice("fall" if numbers.quantity.score.measure.higher_is_better else "rise", quantity=quantity)
    x = replace(voice.axis(numbers.quantity), title=title, scale="linear")
    panel = Panel(x, Axis(names=[one_line(one.name) for one in numbers.influences]), marks)
    facts = {"name": voice.name(numbers.algorithm), "drawn": len(numbers.influences), "all": numbers.inputs}
    return Chart([panel], widest=38, height=1.7 * len(numbers.influences)), voice(
        "importance", quantity=quantity, **facts
    )


def response(numbers: Responses, voice: Voice) -> tuple[Chart, str]:
    """Classes share a panel, and each target has panels of its own."""
    if numbers.of_classes:
        looks = {name: replace(nth_look(k), colour=_GREYS[k % 2]) for k, name in enumerate(numbers.outputs)}
        rows = [(Axis(voice("probability"), limits=(0, 1)), list(looks))]
    else:
        looks = dict.fromkeys(numbers.outputs, voice.looks[numbers.algorithm])
        rows = [(Axis(voice("predicted_of", name=name), group=name), [name]) for name in looks]
    panels = []
    for y, outputs in rows:
        for one in numbers.influences:
            names = [one_line(value) for value in one.grid if isinstance(value, str)]
            marks = []
            for k, name in enumerate(outputs):
                values = [estimates[numbers.outputs[name]] for estimates in one.response]
                look = looks[name] if numbers.of_classes else Look(looks[name].colour, width=1.4)
                along = Line(one.grid, values, look, (k + 0.5) / len(outputs))
                marks.append(
                    Line(np.arange(len(names)), values, replace(looks[name], width=0, size=5)) if names else along
                )
            panels.append(Panel(Axis(one_line(one.name), names=names), y, marks))
    keys = [(voice("class", name=name), look) for name, look in looks.items() if numbers.of_classes]
    return Chart(panels, keys), voice("response", name=voice.name(numbers.algorithm))


def forecast(numbers: ComingValues, voice: Voice) -> tuple[Chart, str]:
    outlook, level = numbers.outlook, f"{100 * numbers.outlook.level:g}%"
    look = replace(voice.looks[numbers.algorithm], dashes=())
    # From the last known value, so that a single step has a line and a band too.
    times = np.array(outlook.past_times[-1:] + outlook.times)
    values, low, high = (np.array(outlook.past[-1:] + own) for own in (outlook.values, outlook.low, outlook.high))
    interval = replace(band(times, low, high, look.colour), tint=0.25)
    marks: list[Mark] = [
        interval,
        Line(outlook.past_times, outlook.past, TRUTH),
        Line(times, values, replace(look, marker="")),
    ]
    marks.append(Line(outlook.times, outlook.values, replace(look, width=0), None if len(times) <= 25 else 0.5))
    x = Axis(voice("date"), "date") if outlook.dated else Axis(voice("step"), "whole")
    keys: list[Key] = [
        (voice("true"), TRUTH),
        (voice("forecast_line"), look),
        (voice("interval", level=level), interval),
    ]
    chart = Chart([Panel(x, Axis(one_line(numbers.target)), marks)], keys, widest=50, height=14)
    return chart, voice("forecast", name=voice.name(numbers.algorithm), level=level)
