"""Finds optimizers by name: the built-in ones, and those that installed packages register."""

from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pkgutil import iter_modules

from nnbench import optimizers
from nnbench.errors import UserError, suggest
from nnbench.problems.methods import StageSpec
from nnbench.search.optimizer import Optimizer

ENTRY_POINT_GROUP = "nnbench.optimizers"

BUILT_IN: tuple[type[Optimizer], ...] = tuple(
    kind
    for module_info in iter_modules(optimizers.__path__)
    if module_info.name != "registry"
    for module in [import_module(f"{optimizers.__name__}.{module_info.name}")]
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Optimizer) and kind.__module__ == module.__name__ and kind.name
)
BY_NAME = {name: kind for kind in BUILT_IN for name in (kind.name, *kind.aliases)}


@cache
def installed() -> dict[str, EntryPoint]:
    """Return the entry points of installed packages' optimizers, by their names in lower case.

    One with a built-in name is left out, because a baseline must be what the docs say it is.
    """
    return {e.name.lower(): e for e in entry_points(group=ENTRY_POINT_GROUP) if e.name.lower() not in BY_NAME}


def find(name: str) -> type[Optimizer]:
    """Return the class of a built-in or installed optimizer, or raise `UserError`."""
    if name in BY_NAME:
        return BY_NAME[name]
    if name not in installed():
        raise UserError(f"no installed package offers the optimizer '{name}'. Install it here too.")
    try:
        kind = installed()[name].load()
    except Exception as error:
        raise UserError(f"the package of '{name}' fails to load: {error!r}. Mend or reinstall it.") from None
    if not (isinstance(kind, type) and issubclass(kind, Optimizer)):
        raise UserError(f"the entry point '{name}' must name a class derived from nnbench.Optimizer.")
    return kind


def split_chain(text: str, also_known: tuple[str, ...] = (), unchained: tuple[str, ...] = ()) -> list[str]:
    """Return the names of the stages in a name such as `GSA-BP`. Names may hold hyphens, so the longest match wins.

    `also_known` are further names that a stage may have. `unchained` are names that can only stand alone, and serve
    only as suggestions for an unknown name.
    """
    name = text.strip().lower()
    if name in BY_NAME:
        return [name]
    known = [*BY_NAME, *also_known, *installed()]
    words, stages = name.split("-"), []
    while words:
        length = next((n for n in range(min(len(words), 8), 0, -1) if "-".join(words[:n]) in known), 0)
        if not length:
            where = f" in '{text}'" if words[0] != name else ""
            raise UserError(
                f"unknown algorithm '{words[0]}'{where}. {suggest(words[0], known if where else [*known, *unchained])}"
            )
        stages.append("-".join(words[:length]))
        words = words[length:]
    return stages


def described(stage: StageSpec) -> type[Optimizer]:
    """Return the class whose `traits` and `about` describe a stored stage.

    It is plain `Optimizer` unless the stage is built in, because a report executes nobody else's code.
    """
    return BY_NAME.get(stage.name, Optimizer) if stage.built_in else Optimizer
