"""Lets a finished study answer at once, with the screen that it showed before, if nothing has changed since."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

import nnbench
from nnbench import files
from nnbench.cli import terminal
from nnbench.errors import UserError
from nnbench.outputs import MANIFEST, is_as_written
from nnbench.study.plan import Plan
from nnbench.study.store import Store

_FILE = ".nnbench/screen.txt"


def earlier_screen(plan: Plan, folder: Path, *, figures: bool) -> str | None:
    """Return the screen that `keep_screen` stored, or None if there is none or anything has changed since."""
    with suppress(OSError, ValueError):
        recipe, _, screen = (folder / _FILE).read_text(encoding="utf-8").partition("\n")
        if recipe == _recipe(plan, folder, figures) and is_as_written(folder) and _has_current_runs(plan, folder):
            return screen
    return None


def keep_screen(screen: str, plan: Plan, folder: Path, *, figures: bool) -> None:
    """Store the rendered screen in the folder with a digest of its causes. A failure to write is ignored."""
    with suppress(OSError, UserError):  # then the next answer only takes longer
        files.write(folder / _FILE, f"{_recipe(plan, folder, figures)}\n{screen}")


def _has_current_runs(plan: Plan, folder: Path) -> bool:
    """Return whether each run of foreign code has succeeded, and no file that it read has changed since."""
    runs = (Store(folder).succeeded(job.key) for job in plan.jobs if job.spec.runs_foreign_code)
    return all(run and run.can_be_reused for run in runs)


def _recipe(plan: Plan, folder: Path, figures: bool) -> str:
    """Return a digest of all that decides the report and the screen: the config, data, records and nnbench itself."""
    store = Store(folder)
    stored = [store.index_path, folder / MANIFEST, *(store.record_path(job.key) for job in plan.jobs)]
    code = [
        os.stat(os.path.join(place, name)).st_mtime_ns  # noqa: PTH116, PTH118  # pathlib would take five times as long
        for place, _, names in os.walk(Path(nnbench.__file__).parent)
        for name in names
        if name.endswith((".py", ".toml", ".css"))
    ]
    out = terminal.out
    return files.digest(
        [
            plan.index(folder).model_dump_json(),
            plan.optimize and plan.optimize.model_dump_json(),
            [zlib.crc32(path.read_bytes()) for path in stored],
            sorted(path.name for path in folder.glob("rows/*")),
            [nnbench.__version__, sorted(code)],
            [figures, out.width, out.encoding, out.color_system],
        ]
    )
