"""This module writes the files of a study's figures. Only what has changed is drawn again."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from nnbench import files
from nnbench.analysis.analyse import Analysis
from nnbench.config.schema import FigureStyle
from nnbench.errors import Say, UserError
from nnbench.outputs import Outputs
from nnbench.report.document import Figure
from nnbench.report.figures.chart import POINTS_PER_CM, Chart
from nnbench.report.figures.plot import Plot, plots
from nnbench.report.figures.voice import Voice
from nnbench.report.wording import Words
from nnbench.workers import Lost, Workers, all_cores

_WORTH_WORKERS = 30  # figures; for fewer, starting workers costs more than it saves
_PAGE_HEIGHT = 20.0  # cm, for the rows of panels; a legend and a caption still fit on A4
_NO_CHINESE_FONT = (
    "no installed font has some characters of your labels, so the figures show boxes. "
    "Install Noto Sans CJK (on Debian and Ubuntu: apt install fonts-noto-cjk) and repeat the command."
)


@dataclass(frozen=True)
class FigurePage:
    """One page of a plot, which becomes one picture."""

    plot: Plot
    name: str  # without its suffix
    voice: Voice
    chart: Chart
    number: int  # from 1,
    count: int  # of the plot's pages


@dataclass(frozen=True)
class Drawn:
    """A page with its rendered picture."""

    page: FigurePage
    png: bytes
    width_mm: float
    recipe: str  # a digest of all that decides the picture

    def figure(self, words: Words) -> Figure:
        """Return the picture as a block of a document, with its caption and note in these words."""
        plot, voice = self.page.plot, replace(self.page.voice, words=words)
        text = words.exhibit(f"figure.{plot.kind}", plot.dataset, **plot.facts(voice))
        caption = text.caption
        if self.page.count > 1:
            caption = words("chart.part", text=caption, page=self.page.number, pages=self.page.count)
        note = words.join([text.note, *words.remarks(among=plot.among)])
        is_first, is_last = self.page.number == 1, self.page.number == self.page.count
        intro = text.intro if is_first else words("chart.continued")
        return Figure(
            caption, self.png, self.width_mm, note if is_last else "", intro, "chapter" if plot.in_chapter else "page"
        )


def pages(all_plots: list[Plot], voice: Voice, style: FigureStyle) -> Iterator[FigurePage]:
    """Yield the pages of the plots. A chart with more rows of panels than a page holds is cut into several."""
    datasets, ems = (
        files.safe_names([plot.dataset for plot in all_plots if plot.dataset]),
        POINTS_PER_CM / style.font_size,
    )
    for plot in all_plots:
        place = datasets[plot.dataset] if plot.dataset and len(datasets) > 1 else ""
        parts = plot.chart(voice).cut(style.width * ems, _PAGE_HEIGHT * ems)
        for number, part in enumerate(parts, start=1):
            name = ".".join(filter(None, [plot.kind, place, plot.variant, f"page{number}" if number > 1 else ""]))
            yield FigurePage(plot, f"figures/{name}", voice, part, number, len(parts))


def write_figures(
    analysis: Analysis, words: Words, outputs: Outputs, *, jobs: int | None, say: Say, draw: bool
) -> list[Drawn]:
    """Write each figure as `figures/<kind>[.<dataset>].<suffix>`, and return the pictures for the report.

    Without `draw`, nothing is drawn, and only the files that are still up to date are kept.
    """
    if not draw and not outputs.has_any("figures/*"):
        return []
    style = analysis.study.presentation.figures
    wanted = {page.name: page for page in pages(plots(analysis), Voice.of(analysis.study, words), style)}
    sources = [Path(__file__).with_name("chart.py"), *sorted(Path(__file__).with_name("drawing").glob("*.py"))]
    common = files.digest(
        [[path.read_text(encoding="utf-8") for path in sources], style.model_dump(exclude={"format", "seed"})]
    )
    recipes = {name: files.digest([common, json.dumps(page.chart, default=_plain)]) for name, page in wanted.items()}
    pngs: dict[str, bytes] = {}
    stale: list[tuple[str, Chart, list[str]]] = []
    for name, page in wanted.items():
        suffixes: list[str] = ["png", *sorted({*style.format} - {"png"})]  # the page and Word need a PNG
        lacking = [suffix for suffix in suffixes if not outputs.keep_if_current(f"{name}.{suffix}", recipes[name])]
        if "png" not in lacking:
            pngs[name] = files.read_bytes(outputs.folder / f"{name}.png")
        if lacking and draw:
            stale.append((name, page.chart, lacking))
    notes: dict[str, None] = {}
    for (name, *_), result in _rendered(stale, style, jobs):
        if isinstance(result, Lost):
            raise UserError(f"{name} could not be drawn: {result}. Repeat the command with --jobs 1.")
        if not result.font_found:
            note = f"the font {style.font!r} is not installed, so the figures use DejaVu Sans. Check `figures.font`."
            notes[note] = None
        if not result.legible:
            notes[_NO_CHINESE_FONT] = None
        for suffix, content in result.files.items():
            # A figure that lacked a font must not pass for up to date once that is installed.
            outputs.write(f"{name}.{suffix}", content, recipes[name] if result.font_found and result.legible else "")
        if "png" in result.files:
            pngs[name] = result.files["png"]
    for note in notes:
        say(note)
    return [_drawn(page, pngs[name], style, recipes[name]) for name, page in wanted.items() if name in pngs]


def _drawn(page: FigurePage, png: bytes, style: FigureStyle, recipe: str) -> Drawn:
    """Return the page with its picture, whose printed width in mm follows from the PNG's pixels and the dpi."""
    pixels = int.from_bytes(png[16:20])  # where a PNG states its width
    return Drawn(page, png, round(25.4 * pixels / style.dpi, 1), recipe)


def _plain(part: Any) -> Any:
    """Return a stand-in that JSON can hold for an array or a dataclass of a chart."""
    if isinstance(part, np.ndarray | np.generic):
        return hashlib.sha256(part.astype(np.float32).tobytes()).hexdigest()  # last digits draw nothing
    return vars(part)


def _rendered(stale: list[tuple[str, Chart, list[str]]], style: FigureStyle, jobs: int | None) -> Iterator[tuple]:
    """Yield each stale figure with what rendering it gave. Workers render them if they are many."""
    if not stale:
        return  # without importing Matplotlib
    count = (jobs or all_cores()) if len(stale) >= _WORTH_WORKERS else 1
    with Workers(count, _renderer, style) as workers:
        yield from workers.map(stale) if count > 1 else zip(stale, map(_renderer(style), stale), strict=True)


def _renderer(style: FigureStyle) -> Callable[[tuple[str, Chart, list[str]]], Any]:
    """Return a function that renders a (name, chart, suffixes) in this style."""
    from nnbench.report.figures.drawing import render

    return lambda item: render(item[1], style, item[2])
