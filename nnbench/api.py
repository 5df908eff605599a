"""Running a study and comparing stored ones: what the command line and Python programs both call."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nnbench.errors import UserError
from nnbench.study.backends import Say
from nnbench.study.execute import Advance, execute
from nnbench.study.plan import Plan, make_plan
from nnbench.study.store import Store

if TYPE_CHECKING:
    import pandas as pd

    from nnbench.analysis.results import Analysis


@dataclass(frozen=True)
class Results:
    """The DataFrames have the columns of the CSV files of the same names."""

    folder: Path
    runs: pd.DataFrame
    curves: pd.DataFrame
    summary: pd.DataFrame
    scores: pd.DataFrame
    significance: pd.DataFrame
    verdict: list[str]
    audit: list[str]
    trained: int  # runs that were not stored yet


def run(
    config: str | PathLike[str] | Mapping[str, Any],
    *,
    out: str | PathLike[str] = "results",
    seeds: int | None = None,
    jobs: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    figures: bool = True,
    name: str = "study",
) -> Results:
    """As `nnbench run`. `config` is a file, or a dict with the same keys whose folder is then `out/name`.

    Bad input raises UserError. Notes go to the `nnbench` logger.
    """
    if jobs is not None and jobs < 1:
        raise UserError(f"jobs is {jobs}, but should be at least 1, or None for all cores.")
    changes = {**(overrides or {}), **({} if seeds is None else {"seeds": seeds})}
    plan = make_plan(config if isinstance(config, Mapping) else Path(config), changes, name)
    say = logging.getLogger("nnbench").warning
    for note in plan.notes:
        say(note)
    folder = Path(out) / plan.name
    found, trained = run_plan(plan, folder, jobs, scheduler, figures, say, lambda done, total: None)
    verdict = [f"{heading}: {line}" for heading, lines in found.verdict for line in lines]
    return Results(
        folder,
        found.runs,
        found.curves,
        found.summary,
        found.scores,
        found.significance,
        verdict,
        found.audit,
        trained,
    )


def run_plan(
    plan: Plan,
    folder: Path,
    jobs: int | None,
    scheduler: str | None,
    figures: bool,
    say: Say,
    advance: Advance,
) -> tuple[Analysis, int]:
    store = Store(folder)
    with store.locked():
        trained = execute(plan, store, jobs, scheduler, say, advance)
        # Imported only now: the first runs should not wait for pandas.
        from nnbench.analysis.results import analyse
        from nnbench.analysis.stored import load_study
        from nnbench.report.outputs import Outputs
        from nnbench.report.write import write_report
        from nnbench.study.models import best_models

        analysis, outputs = analyse(load_study(store)), Outputs(folder)
        outcomes = {run.key: run for _, entry in analysis.study.entries() for run in entry.runs}
        for file_name, model in best_models(plan, store, outcomes).items():
            outputs.write(file_name, model)
        write_report(analysis, outputs, figures=figures, jobs=jobs, say=say)
        outputs.finish()
    return analysis, trained


def compare(places: Sequence[Path], folder: Path, figures: bool, say: Say) -> Analysis:
    """Each place is a study's folder, or a folder of them."""
    from nnbench.analysis.merge import merge
    from nnbench.analysis.results import analyse
    from nnbench.analysis.stored import load_study
    from nnbench.report.outputs import Outputs
    from nnbench.report.write import write_report

    stores: dict[Path, Store] = {}
    for place in places:
        candidates = [Store(path) for path in ([place, *sorted(place.iterdir())] if place.is_dir() else [])]
        found = [store for store in candidates if store.index_path.is_file()]
        if not found:
            raise UserError(f"{place} holds no stored runs. Run a config first, as in `nnbench run configs/ipso.yaml`.")
        stores |= {store.folder.resolve(): store for store in found}
    study = merge([load_study(store) for store in stores.values()])
    if not study.problems:
        raise UserError("no run has finished in these folders. Run their configs again.")
    analysis = analyse(study)
    with Store(folder).locked():
        outputs = Outputs(folder)
        write_report(analysis, outputs, figures=figures, jobs=None, say=say)
        outputs.finish()
    return analysis
