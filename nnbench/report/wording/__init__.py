"""All the words of a report. A language's catalogue is a folder of TOML files, whose entries are Jinja templates."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined, Template, pass_context

from nnbench.data.scores import Score
from nnbench.errors import plural
from nnbench.notes import Note
from nnbench.report import numbers

_SWEPT_KEY = re.compile(r"(\w+)=")


@dataclass(frozen=True)
class Words:
    language: str = "en"
    names: str | Mapping[str, str] = ""  # the config's key of that name

    def __call__(self, key: str, /, **facts: Any) -> str:
        """The entry `table.name` of the catalogue, filled in."""
        return _template(self.language, key).render(facts, words=self)

    def label(self, label: str) -> str:
        """An algorithm's label as reports show it."""
        if not isinstance(self.names, str) and label in self.names:
            return self.names[label]
        name, bracket, settings = label.partition(" [")
        if isinstance(self.names, str):
            name = name.upper() if self.names == "upper" else name
        else:
            name = self.names.get(name, name)
        if settings == "tuned]":
            return f"{name} [{self('text.tuned')}]"
        return name + bracket + _SWEPT_KEY.sub(lambda key: f"{self.setting(key[1])} = ", settings)

    def setting(self, name: str) -> str:
        """A swept key in words. One that the catalogue lacks, such as a plug-in's option, keeps its name."""
        return catalogue(self.language).get(f"setting.{name}", name.replace("_", " "))

    def listing(self, items: Iterable[object], most: int = 30) -> str:
        shown = list(map(str, items))
        return self("text.listing", items=shown[:most], more=max(len(shown) - most, 0))

    def labels(self, labels: Iterable[str], most: int = 12) -> str:
        return self.listing(map(self.label, labels), most)

    def join(self, sentences: Iterable[str]) -> str:
        return self("text.space").join(filter(None, sentences))

    def score(self, score: Score) -> str:
        """Such as "test RMSE"."""
        measure = self(f"measure.{score.measure.title or score.measure.name}")
        if score.measure.task == "function":
            return measure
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
def environment() -> Environment:
    found = Environment(undefined=StrictUndefined)
    found.filters |= {"plural": plural, "figure": "{:.4g}".format, "count": "{:,}".format, "number": numbers.figure}
    found.filters |= {"whole": numbers.whole, "hundredths": numbers.hundredths, "p": numbers.p_value}
    for method in (Words.label, Words.labels, Words.listing, Words.score):
        found.filters[method.__name__] = pass_context(lambda context, *given, of=method: of(context["words"], *given))
    return found


@cache
def _template(language: str, key: str) -> Template:
    return environment().from_string(catalogue(language)[key])
