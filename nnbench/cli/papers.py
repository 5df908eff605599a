"""Carries out the command `reproduce`."""

from collections.abc import Sequence
from pathlib import Path

from nnbench import api, files
from nnbench.cli import screen, studies, terminal
from nnbench.cli.terminal import say
from nnbench.errors import UserError, plural
from nnbench.outputs import Outputs
from nnbench.reproduction import lu2011, ning2008, pages, readings
from nnbench.study.execute import backend_for
from nnbench.study.plan import Plan, Supplies
from nnbench.study.results import Study


def reproduce(out: Path, jobs: int | None) -> None:
    """Run both papers' studies, write the page of their judged claims into `out`, and print its tables."""
    reports, plans = {}, _plans([*ning2008.STUDIES, *lu2011.STUDIES], out)
    with backend_for(_supplies_of(plans), jobs, None, say) as backend:
        for number, plan in enumerate(plans, start=1):
            reports[plan.name], trained, _ = studies.run_with_progress(plan, out / pages.FOLDER, backend, jobs)
            say(f"[{number}/{len(plans)}] {plan.name}: trained {trained:,} of {plural(len(plan.jobs), 'run')}", "")
            _refuse_failures(reports[plan.name].analysis.study)
    pages.write_claims(reports, out, say)
    screen.show(pages.claims_tables(reports))
    say(f"With Table 1 and Figs 3 to 5: {out / pages.CLAIMS_PAGE}. Each study's report: {out / pages.FOLDER}", "")


def reproduce_readings(out: Path, jobs: int | None) -> None:
    """Run the papers' other readings, write their page into `out`, and print how often each claim holds."""
    by_name = {}
    for plan in _plans([*readings.CLAIMS, lu2011.READINGS], out):
        with terminal.progress_bar(plan.name) as advance, backend_for(plan.supplies, jobs, None, say) as backend:
            by_name[plan.name] = api.train_only(plan, out / pages.FOLDER / plan.name, backend, say, advance)
        _refuse_failures(by_name[plan.name])
    pages.write_readings(by_name, out, say)
    screen.show([pages.readings_table(by_name)])
    say(f"Page: {out / pages.READINGS_PAGE}", "")


def _plans(names: Sequence[str], out: Path) -> list[Plan]:
    """Return the plans of these configs as they come with nnbench, since the claims refer to their labels."""
    Outputs(out, say, pages.NAMES)  # refuses a user's file under one of these names before anything is trained
    return studies.plan_all([files.shipped_configs() / f"{name}.yaml" for name in names], [], None, out / pages.FOLDER)


def _supplies_of(plans: Sequence[Plan]) -> Supplies:
    """Return the data of all these plans, for workers that serve them all. The papers need no plug-in."""
    return Supplies({key: data for plan in plans for key, data in plan.supplies.datasets.items()}, {})


def _refuse_failures(study: Study) -> None:
    """Raise UserError if any run of the study failed."""
    for _, entry in study.tried():
        if failed := [run for run in entry.runs if run.status != "ok"]:
            raise UserError(f"{study.name}: {entry.label} failed ({failed[0].error}). Repeat the command to try again.")
