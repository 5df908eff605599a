"""Carries out the commands `run` and `compare`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nnbench import api, interrupts
from nnbench.cli import screen, terminal, unchanged
from nnbench.cli.terminal import say
from nnbench.config.spec import Experiment
from nnbench.config.yaml_text import parse_yaml
from nnbench.errors import Say, UserError, listing, plural, within
from nnbench.problems.table.spec import TableSpec
from nnbench.study.execute import Backend, backend_for, missing_jobs
from nnbench.study.plan import COMPARISON, Plan, make_plan
from nnbench.study.store import Store

if TYPE_CHECKING:
    from nnbench.report.report import Report


def plan_all(configs: list[Path], changes: list[str], seeds: int | None, out: Path) -> list[Plan]:
    """Return the plan of each config, with the `--set` changes. So every config is checked before any run starts."""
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
        api.check_folder(plan, out / plan.name, say)
    return list(plans.values())


def describe(plans: list[Plan], out: Path) -> None:
    """Print how each plan's data is read and split, and what would be trained. This is `--dry-run`."""
    for plan in plans:
        for label, data in plan.data.items():
            dataset = data.dataset
            experiments = [experiment for experiment in plan.experiments if experiment.dataset == label]
            if not experiments:
                continue
            problem = experiments[0].spec.problem
            assert isinstance(problem, TableSpec)
            rows = problem.split.rows(dataset, min(experiments[0].runs))
            title = f"{label}: {data.origin.name}, {plural(dataset.rows, 'row')}, {dataset.kind}"
            roles = [(column.name, "input") for column in dataset.inputs]
            roles += [(column.name, "target") for column in dataset.targets]
            terminal.show_roles(title, data.roles or roles)
            sizes = f"{len(rows.train)} training, {len(rows.validation)} validation and {len(rows.test)} test rows"
            terminal.out.print()
            terminal.show_lines(sizes, map(_work, experiments))
        if on_functions := [experiment for experiment in plan.experiments if experiment.dataset not in plan.data]:
            functions = dict.fromkeys(experiment.dataset for experiment in on_functions)
            terminal.show_lines(f"Functions: {listing(functions, 100)}", dict.fromkeys(map(_work, on_functions)))
        for note in api.notes_on(plan):
            say(note)
        missing = len(missing_jobs(plan, Store(out / plan.name), say))
        terminal.out.print(terminal.text(f"{plan.name}: would train {missing:,} of {plural(_run_count(plan), 'run')}."))


def _work(experiment: Experiment) -> str:
    """Return a line with an experiment's algorithm, its number of seeds and its budget."""
    budget = experiment.spec.budget if experiment.spec.stages else "outside the budget"
    return f"{experiment.algorithm}: {plural(len(experiment.runs), 'seed')}, {budget}"


def run_all(plans: list[Plan], out: Path, jobs: int | None, scheduler: str | None, figures: bool) -> bool:
    """Run each plan and print its tables. Return whether every run succeeded."""
    succeeded = True
    for plan in plans:
        succeeded &= _run_one(plan, out, jobs, scheduler, figures)
    if companions := [name for plan in plans for name in (*plan.rivals, *(path.stem for path in plan.compare_with))]:
        elsewhere = "" if out == Path("results") else f" --out {out}"
        say(f"Next, to set this beside {listing(dict.fromkeys(companions))}, type: nnbench compare{elsewhere}", "")
    return succeeded


def _run_one(plan: Plan, out: Path, jobs: int | None, scheduler: str | None, figures: bool) -> bool:
    """Run a plan, or show its earlier screen if nothing has changed. Return whether every run succeeded."""
    folder = out / plan.name

    def say_done(trained: int, *, written: bool) -> None:
        """Print how many of the runs were trained and, if it was written, where the report is."""
        where = f" Report: {folder / 'report.html'}" if written else ""
        say(f"{plan.name}: trained {trained:,} of {plural(_run_count(plan), 'run')}.{where}", "")

    for note in api.notes_on(plan):
        say(note)
    if earlier := unchanged.earlier_screen(plan, folder, figures=figures):
        screen.show_rendered(earlier)
        say_done(0, written=True)
        return True
    remarks: list[str] = []

    def remark(text: str) -> None:
        """Print a note and remember it, since a screen with notes is not kept for reuse."""
        remarks.append(text)
        say(text)

    with backend_for(plan.supplies, jobs, scheduler, say) as backend:
        report, trained, written = run_with_progress(plan, out, backend, jobs, figures=figures, say=remark)
    rendered = _show(report)
    has_failures = _say_failures(report)
    if written and not (has_failures or remarks or report.notes):
        unchanged.keep_screen(rendered, plan, folder, figures=figures)
    say_done(trained, written=written)
    return not has_failures


def run_with_progress(
    plan: Plan, out: Path, backend: Backend, jobs: int | None, *, figures: bool = True, say: Say = say
) -> tuple[Report, int, bool]:
    """Call `api.run_plan` with a progress bar and a message on Ctrl-C, and return its result."""
    try:
        with terminal.progress_bar(plan.name) as advance, interrupts.exit_if_swallowed(_say_interrupted):
            return api.run_plan(plan, out / plan.name, backend, jobs, figures, say, advance)
    except KeyboardInterrupt:
        _say_interrupted()
        raise


def _say_failures(report: Report) -> bool:
    """Tell the user which runs failed and why, and return whether any did."""
    failures = report.analysis.runs.query("status != 'ok'")
    for (algorithm, error), runs in failures.groupby(["algorithm", "error"], sort=False):
        places, seeds = (listing(runs[column].unique(), most=5) for column in ("dataset", "seed"))
        say(f"{algorithm} failed on {places} (seed {seeds}): {error}", "error")
    return not failures.empty


def _say_interrupted() -> None:
    """Show the cursor again, and tell the user that finished runs are kept and how to go on."""
    terminal.err.show_cursor()
    say("Every finished run is kept. Repeat the command to go on.", "interrupted")


@dataclass(frozen=True)
class _Trainer:
    """Trains what a comparison lacks, with progress on the terminal."""

    out: Path

    def run_config(self, config: Path) -> Path:
        """Run what is missing of a config, write its report without figures, and return its folder."""
        plan = make_plan(config, {})
        self._announce(plan, Store(self.out / plan.name))
        with backend_for(plan.supplies, None, None, say) as backend:
            run_with_progress(plan, self.out, backend, None, figures=False)
        return self.out / plan.name

    def run_rivals(self, plan: Plan, store: Store) -> None:
        """Train and store the plan's missing runs, and leave the study's index and report as they are."""
        self._announce(plan, store)
        with backend_for(plan.supplies, None, None, say) as backend, terminal.progress_bar(plan.name) as advance:
            api.store_runs(plan, store, backend, say, advance)

    def _announce(self, plan: Plan, store: Store) -> None:
        """Print the plan's notes, after a line that training starts if some of its runs are missing."""
        if missing_jobs(plan, store, lambda _: None):
            say(f"{plan.config_path}: training the runs that are not stored yet", "")
        for note in api.notes_on(plan):
            say(note)


def compare(places: list[Path], out: Path, figures: bool) -> None:
    """Compare the studies at `places`, or else all stored ones; write the report under `out`, and print its tables."""
    from nnbench import comparison

    folder, everything = out / COMPARISON, out if any(out.glob("*/study.json")) else Path("results")
    done = comparison.compare(places or [everything], folder, _Trainer(out), say, asked=bool(places), figures=figures)
    _show(done.report)
    if done.written:
        curves = folder / "figures" / "convergence.png"
        say(f"Report: {folder / 'report.html'}" + (f"  Convergence: {curves}" if curves.is_file() else ""), "")


def _run_count(plan: Plan) -> int:
    """Return the number of distinct runs in a plan."""
    return len({key for experiment in plan.experiments for key in experiment.runs.values()})


def _show(report: Report) -> str:
    """Print the report's screen and its notes, and return the screen as it was rendered."""
    rendered = screen.rendered(report.screen())
    screen.show_rendered(rendered)
    for note in report.notes:
        say(note)
    return rendered
