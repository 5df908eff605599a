"""Figures as PNG and PDF. Matplotlib is imported only if one has to be drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nnbench import files
from nnbench.analysis.plots import Plot
from nnbench.errors import Say, UserError
from nnbench.outputs import Outputs
from nnbench.workers import Lost, Workers, all_cores

DPI = 200
_WORTH_WORKERS = 12  # figures; for fewer, starting workers costs more than it saves
_NO_FONT = (
    "no installed font has some characters of your labels, so the figures show boxes. "
    "Install Noto Sans CJK (on Debian and Ubuntu: apt install fonts-noto-cjk) and repeat the command."
)


@dataclass(frozen=True)
class Rendered:
    png: bytes
    pdf: bytes
    legible: bool


@dataclass(frozen=True)
class Drawn:
    plot: Plot
    png: bytes

    @property
    def page_width(self) -> int:
        """In CSS pixels, at 125 to the inch. A PNG's width stands in bytes 16 to 19."""
        return int.from_bytes(self.png[16:20]) * 125 // DPI


def write_figures(plots: list[Plot], outputs: Outputs, jobs: int | None, say: Say, *, draw: bool) -> list[Drawn]:
    """Without `draw`, the figures that are still true are kept."""
    datasets = files.safe_names([plot.dataset for plot in plots if plot.dataset])
    code = sorted(path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("*.py"))
    names = [
        f"figures/{p.kind}" + (f".{datasets[p.dataset]}" if p.dataset and len(datasets) > 1 else "") for p in plots
    ]
    fingerprints = [files.digest([code, plot.kind, plot.data]) for plot in plots]
    pngs, stale = {}, []
    for k, name in enumerate(names):
        if outputs.keep_if_current(f"{name}.png", fingerprints[k]) & outputs.keep_if_current(
            f"{name}.pdf", fingerprints[k]
        ):
            pngs[k] = files.read_bytes(outputs.folder / f"{name}.png")
        elif draw:
            stale.append((k, plots[k].kind, plots[k].data))
    legible = True
    count = (jobs or all_cores()) if len(stale) >= _WORTH_WORKERS else 1
    with Workers(count, _renderer) as workers:
        for (k, _, _), result in workers.map(stale) if count > 1 else ((item, _renderer()(item)) for item in stale):
            if isinstance(result, Lost):
                raise UserError(f"{names[k]} could not be drawn: {result}. Repeat the command with --jobs 1.")
            # Boxes in place of letters must not pass for up to date once a font is installed.
            fingerprint = fingerprints[k] if result.legible else ""
            outputs.write(f"{names[k]}.png", result.png, fingerprint)
            outputs.write(f"{names[k]}.pdf", result.pdf, fingerprint)
            pngs[k], legible = result.png, legible and result.legible
    if not legible:
        say(_NO_FONT)
    return [Drawn(plot, pngs[k]) for k, plot in enumerate(plots) if k in pngs]


def _renderer() -> Callable[[tuple[int, str, dict]], Rendered]:
    from nnbench.report.figures.render import render

    return lambda item: render(item[1], item[2])
