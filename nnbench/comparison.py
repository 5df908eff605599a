"""Puts stored studies side by side: decides which of them take part, and writes their joint report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from nnbench import files
from nnbench.analysis.analyse import analyse
from nnbench.analysis.merge import merge
from nnbench.config.config import may_run_code, read_config
from nnbench.errors import Say, UserError, listing, within
from nnbench.outputs import Outputs
from nnbench.report.names import report_names
from nnbench.report.report import Report
from nnbench.report.write import write_report
from nnbench.study.loading import load_study
from nnbench.study.plan import COMPARISON, Plan, make_plan
from nnbench.study.results import Study
from nnbench.study.store import Store


class Trainer(Protocol):
    """Trains the runs that a comparison lacks. The command line supplies one that shows its progress."""

    def run_config(self, config: Path) -> Path:
        """Run what is missing of a config, and return its folder."""

    def run_rivals(self, plan: Plan, store: Store) -> None:
        """Store the missing runs of the plan, and change nothing else of that study."""


_NO_STUDY = (COMPARISON, "figures", "earlier")


@dataclass(frozen=True)
class Comparison:
    report: Report
    written: bool


def compare(
    places: Sequence[Path], folder: Path, trainer: Trainer, say: Say, *, asked: bool, figures: bool
) -> Comparison:
    """Merge the studies at `places` into one report, and write it into `folder`.

    Each place is a config, a study's folder, or a folder of studies. `asked` says that the user named the places. If
    not, an earlier comparison that holds further studies is not replaced.
    """
    stores = {store.folder.resolve(): store for place in places for store in _stores_at(place, trainer, say)}
    for config in _companions(list(stores.values())):
        companion = Store(trainer.run_config(config))
        stores[companion.folder.resolve()] = companion
    named = {place.resolve() for place in places}
    study = merge([_with_rivals(store, named, trainer) for store in stores.values()])
    if not study.problems:
        raise UserError("no run has finished in these folders. Run their configs again.")
    report = Report(analyse(study))
    names = report_names([problem.label for problem in study.problems], study.presentation.figures.format)
    outputs, sources = Outputs(folder, say, names), sorted(files.way_between(folder, path) for path in stores)
    if not asked and (lost := [Path(source).name for source in outputs.sources if source not in sources]):
        say(
            f"{folder} is left as it is, because it also holds {listing(lost, 6)}. To replace it, name the folder: "
            f"nnbench compare {places[0]}"
        )
        return Comparison(report, written=False)
    with Store(folder).locked():
        outputs.sources = sources
        write_report(report, outputs, figures=figures, jobs=None, say=say)
        outputs.finish()
    return Comparison(report, written=True)


def _stores_at(place: Path, trainer: Trainer, say: Say) -> list[Store]:
    """Return the stores of a config (which is run first), of a study's folder, or of each study in a folder."""
    if place.suffix.lower() in (".yaml", ".yml") and not place.is_dir():
        return [Store(trainer.run_config(place))]
    if Store(place).index_path.is_file():
        return [Store(place)]
    folders = [path for path in sorted(place.glob("[!.]*")) if path.is_dir() and path.name not in _NO_STUDY]
    stores = [Store(path) for path in folders if Store(path).index_path.is_file()]
    others = [path for path in folders if Store(path) not in stores]
    nested = [path for path in others if any(path.glob("*/study.json"))]
    if not stores:
        mend = f"Name {listing(nested)}, or run" if nested else "Run"
        raise UserError(f"{place} holds no stored runs. {mend} a config first, as in `nnbench run configs/ipso.yaml`.")
    if nested:
        say(f"the studies inside {listing(nested)} are not included; name such a folder to compare them")
    if empty := [path for path in others if path not in nested]:
        say(f"no stored runs are in {listing(empty, 6)}; to include such a study, run its config")
    return stores


def _companions(stores: list[Store]) -> list[Path]:
    """Return the configs that the studies name under `compare_with`, except those whose results are in `stores`."""
    indices = [(store.folder, index) for store in stores if (index := store.index())]
    present = {(folder / index.config).resolve() for folder, index in indices}
    wanted = {(folder / name).resolve(): folder for folder, index in indices for name in index.compare_with}
    configs = []
    for config, folder in wanted.items():
        if config in present:
            continue
        with within(f"{folder} is to be compared with {_short(config)}"):
            _refuse_code(read_config(config), folder, config)
        configs.append(_short(config))
    return configs


def _with_rivals(store: Store, named: set[Path], trainer: Trainer) -> Study:
    """Load a study, with the algorithms that its config has under `compare_with`. Their runs stay in its folder."""
    index = store.index()
    if not (index and index.rivals and index.config):
        return load_study(store)
    config = (store.folder / index.config).resolve()
    if config not in named:
        with within(f"{store.folder} takes its rivals from {_short(config)}"):
            _refuse_code([read_config(config), index.overrides], store.folder, config)
    plan = make_plan(_short(config), index.overrides, with_rivals=True)
    trainer.run_rivals(plan, store)
    return load_study(store, plan.index(store.folder))


def _refuse_code(content: object, folder: Path, config: Path) -> None:
    """Refuse a config that names a file of code.

    The folder may be somebody else's, so it must not make this command execute anything.
    """
    if may_run_code(content):
        raise UserError(f"it names a file of code. To let that run, name it: nnbench compare {folder} {_short(config)}")


def _short(path: Path) -> Path:
    """Return the path relative to the current folder if it lies inside it, and else unchanged."""
    here = Path.cwd().resolve()
    return path.relative_to(here) if path.is_relative_to(here) else path
