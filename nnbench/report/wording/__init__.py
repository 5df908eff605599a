"""All the words of a report. A language's catalogue is a folder of TOML files, whose entries are Jinja templates.

In Chinese entries, a space stands on both sides of whatever is filled in. Those that end up between two Chinese
characters, or beside Chinese punctuation, are taken out.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from jinja2 import Environment, StrictUndefined, Template, pass_context

from nnbench.data.scores import Score
from nnbench.errors import plural
from nnbench.notes import Note
from nnbench.optimizers import registry
from nnbench.options import as_typed
from nnbench.report import numbers
from nnbench.report.document import REFERENCE, ReportTable

if TYPE_CHECKING:
    from nnbench.analysis.kinds.functions import Function

_SWEPT_KEY = re.compile(r"([\w.-]+)=")
_LAG = re.compile(r"(.+)(\(t(?:[+-]\d+)?\))")
_HAN, _PUNCTUATION = f"[\u4e00-\u9fff{REFERENCE}]", "[，。；：、（）“”～]"
_CITATION = r"\[\d+(?:,\d+)*\]"
_IDLE_SPACE = re.compile(f"(?<={_HAN}) +(?={_HAN})|(?<={_PUNCTUATION}) +| +(?={_PUNCTUATION}|{_CITATION})|(?<= ) +")


class Told(NamedTuple):
    """What is said of a table or a figure."""

    caption: str
    note: str
    intro: str


@dataclass(frozen=True)
class Words:
    language: str = "en"
    names: str | Mapping[str, str] = ""  # the config's key of that name
    advises: bool = True  # false in the chapter, which gives no advice and names no key, file or command
    names_datasets: bool = True  # in captions; there is no need where a chapter has only one

    def __call__(self, key: str, /, **facts: Any) -> str:
        """The entry `table.name` of the catalogue, filled in."""
        return self.tidy(_template(self.language, key).render(facts, words=self, ref=REFERENCE))

    def tidy(self, text: str) -> str:
        return _IDLE_SPACE.sub("", text) if self.language == "zh" else text

    def has(self, key: str) -> bool:
        return key in catalogue(self.language)

    def exhibit(self, key: str, dataset: str | None, /, **facts: Any) -> Told:
        caption, note, intro = (
            self(f"{key}.{part}", **facts).strip() if self.has(f"{key}.{part}") else "" for part in Told._fields
        )
        return Told(
            self("document.caption", text=caption, dataset=dataset if self.names_datasets else None), note, intro
        )

    def table(
        self,
        name: str,
        dataset: str | None,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        facts: Mapping[str, Any] | None = None,
        **shape: Any,
    ) -> ReportTable:
        """With the words under `table.name`. `shape` holds further fields of the table."""
        told = self.exhibit(f"table.{name}", dataset, **(facts or {}))
        return ReportTable(told.caption, header, rows, note=told.note, intro=told.intro, **shape)

    def columns(self, *names: str) -> list[str]:
        return [self(f"column.{name}") for name in names]

    def name(self, name: str) -> str:
        """A data set, a column or a class as reports show it. A lag such as y(t-1) follows its column."""
        given = {} if isinstance(self.names, str) else self.names
        if name not in given and (lag := _LAG.fullmatch(name)):
            return given.get(lag[1], lag[1]) + lag[2]
        return given.get(name) or catalogue(self.language).get(f"name.{name}", name)

    def label(self, label: str) -> str:
        """An algorithm as reports show it. A tuned one goes by its plain name."""
        given = {} if isinstance(self.names, str) else self.names
        name, bracket, settings = label.removesuffix(" [tuned]").partition(" [")
        if label in given:
            return given[label]
        shown = given.get(name) or self._usual_name(name)
        return shown + bracket + _SWEPT_KEY.sub(lambda key: f"{self.setting(key[1])} = ", settings)

    def _usual_name(self, name: str) -> str:
        """With any `names`, the built-in methods are written as in a paper."""
        if self.has(f"reference.{name}.name") and (self.names or self.language != "en"):
            return self(f"reference.{name}.name")
        is_built_in = all(part in registry.BY_NAME for part in name.split("-"))
        return name.upper() if self.names == "upper" or (self.names and is_built_in) else name

    def function(self, function: Function) -> str:
        """By its number in its suite, as papers do, unless the config has a label or a name for it."""
        spec, label = function.spec, function.label
        own = label.removeprefix(spec.name).removeprefix("-shifted")
        if self.name(label) != label or not label.startswith(spec.name) or spec.number is None:
            return self.name(label)
        return self("text.function", spec=spec) + own

    def setting(self, key: str, optimizer: str = "") -> str:
        """An option or a swept key in words. One that the catalogue lacks, such as a plug-in's, keeps its name."""
        known, name = catalogue(self.language), key.rpartition(".")[2]
        return known.get(f"setting.{optimizer}_{name}") or known.get(f"setting.{name}", name.replace("_", " "))

    def value(self, typed: str) -> str:
        """Of an option or a swept key, from its spelling in a config."""
        if typed.startswith("[") and not re.fullmatch(r"[][\d\s,.e+-]+", typed):
            return self.listing(map(self.name, typed[1:-1].split(", ")))
        return catalogue(self.language).get(f"value.{typed}") or self.name(typed)

    def listing(self, items: Iterable[object], most: int = 30) -> str:
        shown = list(map(str, items))
        return self("text.listing", items=shown[:most], more=max(len(shown) - most, 0))

    def labels(self, labels: Iterable[str], most: int = 12) -> str:
        return self.listing(map(self.label, labels), most)

    def named(self, names: Iterable[str], most: int = 30) -> str:
        return self.listing(map(self.name, names), most)

    def join(self, sentences: Iterable[str]) -> str:
        return self.tidy(" ".join(filter(None, sentences)))

    def score(self, score: Score) -> str:
        """Such as "test RMSE"."""
        measure = self(f"measure.{score.measure.title or score.measure.name}")
        if score.measure.task == "function":
            return measure
        return self(
            "score.title", part=self(f"part.{score.part}"), measure=measure, of=score.of and self.name(score.of)
        )

    def note(self, note: Note) -> str:
        return self(f"note.{note.kind}", **vars(note))


@cache
def catalogue(language: str) -> dict[str, str]:
    """By dotted key. The files beside the languages' folders serve them all."""
    folder = Path(__file__).parent
    paths = sorted([folder / "formulas.toml", *(folder / language).glob("*.toml")])
    return dict(entry for path in paths for entry in _entries(tomllib.loads(path.read_text(encoding="utf-8"))))


def _entries(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, content in table.items():
        yield from _entries(content, f"{prefix}{name}.") if isinstance(content, dict) else [(prefix + name, content)]


@cache
def environment() -> Environment:
    found = Environment(undefined=StrictUndefined)
    found.filters |= {"plural": plural, "figure": "{:.4g}".format, "count": "{:,}".format, "number": numbers.figure}
    found.filters |= {"whole": numbers.whole, "hundredths": numbers.hundredths, "p": numbers.p_value}
    found.filters["capital"] = lambda text: text[:1].upper() + text[1:]
    found.filters["texts"] = lambda options: {key: as_typed(value) for key, value in options.items()}
    for method in (
        Words.label,
        Words.labels,
        Words.name,
        Words.named,
        Words.listing,
        Words.score,
        Words.setting,
        Words.value,
    ):
        found.filters[method.__name__] = pass_context(lambda context, *given, of=method: of(context["words"], *given))
    return found


@cache
def _template(language: str, key: str) -> Template:
    return environment().from_string(catalogue(language)[key])
