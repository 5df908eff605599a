"""All the words of a report. A language's catalogue is a folder of TOML files, whose entries are Jinja templates."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined, Template

from nnbench.data.notes import Note
from nnbench.data.scores import Score
from nnbench.errors import listing, plural


@dataclass(frozen=True)
class Words:
    language: str = "en"
    names: str | Mapping[str, str] = ""  # the config's key of that name

    def __call__(self, key: str, /, **facts: Any) -> str:
        """The entry `table.name` of the catalogue, filled in."""
        return _template(self.language, key).render(facts)

    def label(self, label: str) -> str:
        """An algorithm's label as reports show it."""
        if isinstance(self.names, str):
            return label.upper() if self.names == "upper" else label
        return self.names.get(label, label)

    def score(self, score: Score) -> str:
        """Such as "test RMSE"."""
        measure = self(f"measure.{score.measure.name}")
        return self("score.title", part=self(f"part.{score.part}"), measure=measure, of=score.of)

    def note(self, note: Note) -> str:
        return self(f"note.{note.kind}", **vars(note))


@cache
def catalogue(language: str) -> dict[str, str]:
    return {
        f"{table}.{name}": text
        for path in sorted((Path(__file__).parent / language).glob("*.toml"))
        for table, entries in tomllib.loads(path.read_text(encoding="utf-8")).items()
        for name, text in entries.items()
    }


@cache
def _template(language: str, key: str) -> Template:
    environment = Environment(undefined=StrictUndefined)
    environment.filters |= {"listing": listing, "plural": plural, "figure": "{:.4g}".format, "count": "{:,}".format}
    return environment.from_string(catalogue(language)[key])
