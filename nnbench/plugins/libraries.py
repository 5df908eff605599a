"""Finds other libraries' optimizers by name, as in `mealpy:OriginalHHO`. A library is imported only when named."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from types import ModuleType

from nnbench.errors import UserError, listing, suggest
from nnbench.search.optimizer import Optimizer


@dataclass(frozen=True)
class Library:
    package: str
    adapter: str  # a module with `names()` and `optimizer(name)`
    install: str
    examples: str

    def load(self) -> ModuleType:
        """Import and return the adapter module, or raise `UserError` if the library is not installed."""
        if find_spec(self.package) is None:
            raise UserError(f"the library {self.package} is not installed. Run: {self.install}")
        return import_module(self.adapter)

    @property
    def version(self) -> str:
        """The version of the library that is installed."""
        return version(self.package)


LIBRARIES = {
    # With its dependencies mealpy asks for an old NumPy, and pip then takes 3.0.2, which has another licence.
    "mealpy": Library(
        "mealpy",
        "nnbench.plugins.from_mealpy",
        "pip install --no-deps mealpy==3.0.3",
        "mealpy:OriginalHHO, mealpy:OriginalSMA",
    ),
    "minion": Library(
        "minionpy",
        "nnbench.plugins.from_minion",
        'pip install ".[cec]" (in the nnbench folder)',
        "minion:LSHADE, minion:jSO",
    ),
}


def library_of(name: str) -> Library | None:
    """Return the library that a name such as `mealpy:OriginalHHO` begins with, or None."""
    prefix, colon, _ = name.partition(":")
    return LIBRARIES.get(prefix.lower()) if colon else None


@cache
def find(name: str) -> type[Optimizer]:
    """Return the class of a library's optimizer. `name` is one that `mentioned` yields, or the class's own `name`."""
    prefix, _, typed = name.lower().partition(":")
    known = _known(prefix)
    if _plain(typed) not in known:
        raise _unknown(prefix, typed)
    return LIBRARIES[prefix].load().optimizer(known[_plain(typed)])


def mentioned(chain: str) -> Iterator[str]:
    """Yield the libraries' optimizers in a chain's name, as typed but in lower case. Their names may hold hyphens."""
    for match in re.finditer(r"([^-:]*):(?=([^:]*))", chain.strip().lower()):
        prefix, words = match[1], match[2].split("-")
        if prefix not in LIBRARIES:
            raise UserError(f"unknown library '{prefix}' in '{chain}'. {suggest(prefix, LIBRARIES)}")
        beginnings = ("-".join(words[:length]) for length in range(len(words), 0, -1))
        typed = next((beginning for beginning in beginnings if _plain(beginning) in _known(prefix)), None)
        if typed is None:
            raise _unknown(prefix, words[0])
        yield f"{prefix}:{typed}"


@cache
def _known(prefix: str) -> dict[str, str]:
    """Return the names of a library's optimizers, keyed by their `_plain` form."""
    return {_plain(name): name for name in LIBRARIES[prefix].load().names()}


def _plain(name: str) -> str:
    """Return the name in lower case, without hyphens, underscores and spaces."""
    return re.sub(r"[-_ ]", "", name.lower())


def _unknown(prefix: str, typed: str) -> UserError:
    """Return the error for a name that the library lacks, with the names that contain it or are close to it."""
    known = _known(prefix)
    variants = sorted((name for plain, name in known.items() if typed and _plain(typed) in plain), key=len)
    hint = f"Did you mean one of {listing(variants, 12)}?" if variants else suggest(typed, known.values())
    return UserError(f"{prefix} has no optimizer '{typed}'. {hint}")
