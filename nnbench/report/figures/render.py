"""One plot's numbers to PNG and PDF bytes."""

import io
import json
import logging
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from nnbench.report.figures import comparison, fonts, progress, single_run, style
from nnbench.report.figures.writing import DPI, Rendered

_DRAWERS: dict[str, Callable[..., Figure]] = {
    "convergence": progress.convergence,
    "target": progress.target,
    "size": progress.size,
    "fit": single_run.fit,
    "regression": single_run.regression,
    "confusion": single_run.confusion,
    "boxplot": comparison.boxplot,
    "sweep": comparison.sweep,
    "critical-difference": comparison.critical_difference,
}

for _chatty in ("fontTools", "matplotlib.font_manager"):
    logging.getLogger(_chatty).setLevel(logging.ERROR)


def render(kind: str, data: dict[str, Any]) -> Rendered:
    families, legible = fonts.families_for(json.dumps(data, ensure_ascii=False))
    # Journals want TrueType fonts in a PDF, but Matplotlib cannot embed every Chinese font that way.
    own = {"font.family": families, "pdf.fonttype": 42 if len(families) == 1 else 3}
    png, pdf = io.BytesIO(), io.BytesIO()
    defaults: Any = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with matplotlib.rc_context(defaults | style.SETTINGS | own), warnings.catch_warnings(action="ignore"):
        figure = _DRAWERS[kind](**data)
        figure.set_dpi(DPI)
        figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
        figure.set_layout_engine(None)  # laid out once; else each save would draw twice
        figure.savefig(png, format="png", dpi=DPI, metadata={"Software": None}, pil_kwargs={"compress_level": 3})
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Rendered(png.getvalue(), pdf.getvalue(), legible)
