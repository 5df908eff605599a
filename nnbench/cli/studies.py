"""The commands `run` and `compare`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from nnbench import api
from nnbench.cli import terminal
from nnbench.cli.terminal import say
from nnbench.config.yaml_text import parse_yaml
from nnbench.errors import UserError, listing, plural, within
from nnbench.study.execute import missing_jobs
from nnbench.study.plan import Plan, make_plan
from nnbench.study.store import Store

if TYPE_CHECKING:
    from nnbench.analysis.results import Analysis


def plan_all(configs: list[Path], changes: list[str], seeds: int | None, out: Path) -> list[Plan]:
    """Every config is checked before the first run starts."""
    overrides = {}
    for change in changes:
        key, equals, value = change.partition("=")
        with within(f"--set {change}"):
            if not equals or not key.strip():
                raise UserError("write it as key=value, as in --set network.hidden=5.")
            overrides[key.strip()] = parse_yaml(value)
    if seeds:
        overrides["seeds"] = seeds
    plans: dict[str, Plan] = {}
    for path in {config.resolve(): config for config in configs}.values():
        plan = make_plan(path, overrides)
        if (other := plans.setdefault(plan.name.casefold(), plan)) is not plan:
            raise UserError(f"{other.config_path} and {path} would share the folder {out / plan.name}. Rename one.")
        Store(out / plan.name).check_owner(path)
    return list(plans.values())


def describe(plans: list[Plan], out: Path) -> None:
    for plan in plans:
        for label, data in plan.data.items():
            dataset = data.dataset
            own = [(cell, setting) for cell, setting in plan.cells if cell.dataset == label]
            rows = own[0][1].split.rows(dataset, min(own[0][0].runs))
            title = f"{label}: {data.origin}, {plural(dataset.rows, 'row')}, {dataset.kind}"
            roles = [(column.name, "input") for column in dataset.inputs] + [
                (c.name, "target") for c in dataset.targets
            ]
            terminal.show_roles(title, data.roles or roles)
            sizes = f"{len(rows.train)} training, {len(rows.validation)} validation and {len(rows.test)} test rows"
            algorithms = [
                f"{cell.algorithm}: {plural(len(cell.runs), 'seed')}, {setting.budget}" for cell, setting in own
            ]
            terminal.out.print()
            terminal.show_lines(sizes, algorithms)
        for note in plan.notes:
            say(note)
        missing = len(missing_jobs(plan, Store(out / plan.name), say))
        terminal.out.print(terminal.text(f"{plan.name}: would train {missing} of {plural(_runs(plan), 'run')}."))


def run_all(plans: list[Plan], out: Path, jobs: int | None, scheduler: str | None, figures: bool) -> bool:
    """Whether every run succeeded."""
    succeeded = True
    for plan in plans:
        folder = out / plan.name
        for note in plan.notes:
            say(note)
        try:
            with terminal.progress_bar(plan.name) as advance:
                analysis, trained = api.run_plan(plan, folder, jobs, scheduler, figures, say, advance)
        except KeyboardInterrupt:
            say("Every finished run is kept. Repeat the command to go on.", "interrupted")
            raise
        _show(analysis)
        failures = analysis.runs[analysis.runs["status"] != "ok"]
        for (dataset, algorithm, error), runs in failures.groupby(["dataset", "algorithm", "error"], sort=False):
            say(f"{algorithm} failed on {dataset} (seed {listing(runs['seed'], most=5)}): {error}", "error")
        say(
            f"{plan.name}: trained {trained} of {plural(_runs(plan), 'run')}. Report: {folder / 'report.html'}",
            "",
        )
        succeeded &= failures.empty
    return succeeded


def compare(places: list[Path], out: Path, figures: bool) -> None:
    folder = out / "comparison"
    _show(api.compare(places, folder, figures, say))
    say(f"Report: {folder / 'report.html'}", "")


def _runs(plan: Plan) -> int:
    return len({key for cell, _ in plan.cells for key in cell.runs.values()})


def _show(analysis: Analysis) -> None:
    from nnbench.report.tables import main_tables

    for table in main_tables(analysis):
        terminal.show_table(table)
    for heading, sentences in analysis.verdict:
        terminal.show_lines(f"Verdict: {heading}", sentences)
    if analysis.audit:
        terminal.show_lines("Audit", analysis.audit)
    for note in analysis.study.notes:
        say(note)
