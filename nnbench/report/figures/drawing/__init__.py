"""This package renders a chart to the bytes of its files. Start with `render`. No other package imports Matplotlib.

It uses Matplotlib's renderers, fonts and tick locators, but not its Axes: those and their layout took most of the time.
"""

import io
import logging
import warnings
import zlib
from dataclasses import dataclass
from typing import Any

import matplotlib.ft2font

# On Python 3.14, minionpy turns this module's AttributeError into a RuntimeError. That would break every
# `from matplotlib.ft2font import ...`, which first asks the module for its `__path__`.
vars(matplotlib.ft2font).setdefault("__path__", [])

# ruff: noqa: E402
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from nnbench.config.schema import FigureStyle
from nnbench.report.figures.chart import POINTS_PER_CM, Chart
from nnbench.report.figures.drawing import fonts
from nnbench.report.figures.drawing.layout import lay_out
from nnbench.report.figures.drawing.sheet import Sheet

_SETTINGS = {"pdf.fonttype": 42, "svg.hashsalt": "nnbench", "text.hinting": "no_hinting", "path.snap": False}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_PACKING: dict[str, dict[str, Any]] = {"png": {"compress_type": zlib.Z_RLE}, "tiff": {"compression": "tiff_lzw"}}

for _chatty in ("fontTools", "matplotlib.font_manager"):
    logging.getLogger(_chatty).setLevel(logging.ERROR)


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]  # by suffix
    font_found: bool
    legible: bool  # no character is shown as a box


def render(chart: Chart, style: FigureStyle, suffixes: list[str]) -> Rendered:
    """Draw the chart, and return its file's bytes for each suffix, with whether the fonts sufficed."""
    defaults: Any = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with (
        matplotlib.rc_context(defaults | _SETTINGS),
        warnings.catch_warnings(action="ignore"),
        fonts.typeface("".join(chart.texts()), style.font) as face,
    ):
        sheet = Sheet(face, style.font_size)
        width, height = lay_out(chart, sheet, style.width * POINTS_PER_CM / style.font_size)
        # In whole pixels, so that all formats have one size.
        inches = [(round(side * style.font_size / 72 * style.dpi) + 1e-6) / style.dpi for side in (width, height)]
        figure = Figure((inches[0], inches[1]), style.dpi)
        figure.add_artist(sheet)
        files, picture = {}, None
        for suffix in suffixes:
            buffer = io.BytesIO()
            if suffix in _UNDATED:
                figure.savefig(buffer, format=suffix, metadata=_UNDATED[suffix])
            else:
                picture = picture or _picture(figure)
                picture.save(buffer, suffix, dpi=(style.dpi, style.dpi), **_PACKING[suffix])
            files[suffix] = buffer.getvalue()
    return Rendered(files, face.wanted_is_installed, face.legible)


def _picture(figure: Figure) -> Image.Image:
    """Draw the Matplotlib figure, and return its pixels as an RGB image."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.frombytes("RGB", canvas.get_width_height(), canvas.buffer_rgba(), "raw", "RGBX")
