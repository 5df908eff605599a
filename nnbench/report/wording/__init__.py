"""This package holds all the words of a report. Start with `Words`, which looks them up and fills them in.

A language's catalogue is a folder of TOML files, whose entries are Jinja templates.

An entry words one fact, and holds no condition: Python chooses which entries to use. An entry `advice.<key>` is added
to the entry `<key>` wherever the reader can act on it, which is everywhere but in the chapter.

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

from nnbench.analysis.standing import LINEAR_PREDICTOR
from nnbench.data.scores import Score
from nnbench.errors import plural
from nnbench.notes import Note
from nnbench.optimizers import registry
from nnbench.options import as_typed as as_typed
from nnbench.problems.methods import in_capitals
from nnbench.report import numbers
from nnbench.report.document import REFERENCE, ReportTable

if TYPE_CHECKING:
    from nnbench.analysis.kinds.functions import FunctionResults

_SWEPT_KEY = re.compile(r"([\w.-]+)=")
_CODE = re.compile(r"[-+\d.]+")
_LAG = re.compile(r"(.+)(\(t(?:[+-]\d+)?\))")
_HAN, _PUNCTUATION = f"[\u4e00-\u9fff{REFERENCE}]", "[，。；：、（）“”～]"
_CITATION = r"\[\d+(?:,\d+)*\]"
_IDLE_SPACE = re.compile(f"(?<={_HAN}) +(?={_HAN})|(?<={_PUNCTUATION}) +| +(?={_PUNCTUATION}|{_CITATION})|(?<= ) +")


class ExhibitText(NamedTuple):
    """The words of a table or a figure."""

    caption: str
    note: str
    intro: str


@dataclass(frozen=True)
class Words:
    """The catalogue of one language, with the names that a config gives to its algorithms and columns."""

    language: str = "en"
    names: str | Mapping[str, str] = ""  # the config's key of that name
    advises: bool = True  # false in the chapter, which gives no advice and names no key, file or command
    names_datasets: bool = True  # in captions; there is no need where a chapter has only one
    foreign_keys: frozenset[str] = frozenset()  # swept options of others' code, whose meaning the catalogue cannot know

    def __call__(self, key: str, /, **facts: Any) -> str:
        """Return the catalogue's entry, filled in and followed by its advice."""
        text = self.tidy(_template(self.language, key).render(facts, words=self, ref=REFERENCE))
        return self.join([text, self(f"advice.{key}", **facts)]) if self.advises and self.has(f"advice.{key}") else text

    def tidy(self, text: str) -> str:
        """Remove the spaces that Chinese text should not have. Text in other languages is left as it is."""
        return _IDLE_SPACE.sub("", text) if self.language == "zh" else text

    def has(self, key: str) -> bool:
        """Return whether this language's catalogue has an entry under the dotted key."""
        return key in catalogue(self.language)

    def remarks(self, **facts: Any) -> list[str]:
        """Return the entry `remark.<name>` for each fact that is true or not empty. It gets that fact as `it`."""
        return [self(f"remark.{name}", it=fact) for name, fact in facts.items() if fact]

    def exhibit(
        self, key: str, dataset: str | None, /, notes: Sequence[str] = (), findings: Sequence[str] = (), **facts: Any
    ) -> ExhibitText:
        """Word a table or a figure. `notes` follow its own note, and `findings` the sentence that introduces it."""
        caption, note, intro = (
            self(f"{key}.{part}", **facts) if self.has(f"{key}.{part}") else "" for part in ExhibitText._fields
        )
        is_named = dataset and self.names_datasets
        caption = self("document.named_caption" if is_named else "document.caption", text=caption, dataset=dataset)
        return ExhibitText(caption, self.join([note, *notes]), self.join([intro, *findings]))

    def table(
        self,
        name: str,
        dataset: str | None,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        facts: Mapping[str, Any] | None = None,
        **shape: Any,
    ) -> ReportTable:
        """Return a table with the caption, note and introduction under `table.<name>`.

        `facts` fill those in, and `shape` holds further fields of the table.
        """
        text = self.exhibit(f"table.{name}", dataset, **(facts or {}))
        note = self("document.table_note", text=text.note) if text.note else ""
        return ReportTable(text.caption, header, rows, note=note, intro=text.intro, **shape)

    def columns(self, *names: str) -> list[str]:
        """Return the table headings under `column.<name>` for these names."""
        return [self(f"column.{name}") for name in names]

    def name(self, name: str) -> str:
        """Return the shown name of a data set, a column or a class. A lag, as y(t-1), or a sum follows its columns."""
        given = {} if isinstance(self.names, str) else self.names
        if name not in given and (lag := _LAG.fullmatch(name)):
            return given.get(lag[1], lag[1]) + lag[2]
        if name not in given and " + " in name:
            return " + ".join(given.get(term, term) for term in name.split(" + "))
        return given.get(name) or catalogue(self.language).get(f"name.{name}", name)

    def category(self, label: str) -> str:
        """Return the shown name of an input's label or an option's value. A number under `names` is only a class."""
        return label if _CODE.fullmatch(label) else self.name(label)

    def label(self, label: str) -> str:
        """Return the shown name of an algorithm. A tuned one goes by its plain name."""
        given = {} if isinstance(self.names, str) else self.names
        name, bracket, settings = label.removesuffix(" [tuned]").partition(" [")
        if label in given:
            return given[label]
        shown = given.get(name) or self._usual_name(name)
        return shown + bracket + _SWEPT_KEY.sub(lambda key: f"{self.setting(key[1])} = ", settings)

    def reference(self, name: str, *, has_classes: bool) -> str:
        """Describe a reference model. Some are another model for classes than for numbers."""
        for_classes = f"reference.{name}.for_classes"
        return self(for_classes if has_classes and self.has(for_classes) else f"reference.{name}.text")

    def _usual_name(self, name: str) -> str:
        """Return the shown name of an algorithm that the config does not rename.

        With any `names`, the built-in methods are written as in a paper.
        """
        if name == LINEAR_PREDICTOR:
            return self("text.linear")
        if self.has(f"reference.{name}.name") and (self.names or self.language != "en"):
            return self(f"reference.{name}.name")
        is_built_in = all(part in registry.BY_NAME for part in name.split("-"))
        return in_capitals(name) if self.names == "upper" or (self.names and is_built_in) else name

    def function(self, function: FunctionResults) -> str:
        """Name a function by its number in its suite, as papers do, unless the config has a label or a name for it."""
        spec, label = function.spec, function.label
        suffix = label.removeprefix(spec.name).removeprefix("-shifted")
        if self.name(label) != label or not label.startswith(spec.name) or spec.number is None:
            return self.name(label)
        if spec.suite == "engineering":
            return self(f"design.{spec.name}") + suffix
        kind = "shifted" if spec.shifted else "classic" if spec.suite == "classic" else "numbered"
        return self(f"function.{kind}", spec=spec) + suffix

    def suite(self, name: str) -> str:
        """Return the phrase that names a suite of benchmark functions."""
        return self(f"suite.{name}") if self.has(f"suite.{name}") else self("suite.competition", name=name)

    def setting(self, key: str, optimizer: str = "") -> str:
        """Word an option or a swept key. A plug-in's, and one that the catalogue lacks, keeps its name."""
        known = {} if key in self.foreign_keys else catalogue(self.language)
        *_, owner, name = f"{optimizer}.{key}".split(".")
        return known.get(f"setting.{owner}_{name}") or known.get(f"setting.{name}", name.replace("_", " "))

    def value(self, typed: str) -> str:
        """Word the value of an option or a swept key, given its spelling in a config."""
        if typed.startswith("[") and not re.fullmatch(r"[][\d\s,.e+-]+", typed):
            return self.listing(map(self.name, typed[1:-1].split(", ")))
        return catalogue(self.language).get(f"value.{typed}") or self.category(typed)

    def listing(self, items: Iterable[object], most: int = 30, total: int = 0) -> str:
        """Join the items as in "a, b and c". Those after the first `most`, and the rest of a `total`, are counted."""
        shown = list(map(str, items))
        if more := max(total, len(shown)) - len(shown[:most]):
            return self("list.cut", items=self.series(shown[:most]), more=more)
        return self("list.last", items=self.series(shown[:-1]), last=shown[-1]) if shown[1:] else "".join(shown)

    def series(self, items: Iterable[str], separator: str = "comma") -> str:
        """Join the items by the catalogue's entry `list.<separator>`."""
        return self.tidy(catalogue(self.language)[f"list.{separator}"].join(items))

    def assignments(self, typed: Mapping[str, str]) -> str:
        """Word some options or swept keys with their values, as in "hidden units = 4"."""
        return self.series(self("text.assignment", key=key, typed=value) for key, value in typed.items())

    def labels(self, labels: Iterable[str], most: int = 12) -> str:
        """Join the algorithms' shown names as in "a, b and c". Those after the first `most` are only counted."""
        return self.listing(map(self.label, labels), most)

    def named(self, names: Iterable[str], most: int = 30) -> str:
        """Join the shown names of data sets, columns or classes as in "a, b and c", counting those past `most`."""
        return self.listing(map(self.name, names), most)

    def join(self, sentences: Iterable[str]) -> str:
        """Join the sentences that are not empty into one text."""
        return self.tidy(" ".join(filter(None, sentences)))

    def score(self, score: Score) -> str:
        """Return a score's title, such as "test RMSE"."""
        measure = self(f"measure.{score.measure.title or score.measure.name}")
        if score.measure.task == "function":
            return measure
        title = self("score.title", part=self(f"part.{score.part}"), measure=measure)
        return self("score.of", score=title, name=score.of) if score.of else title

    def typical(self, score: Score, *, by_mean: bool) -> str:
        """Return a phrase such as "mean test RMSE"."""
        return self("score.mean" if by_mean else "score.median", score=score)

    def note(self, note: Note) -> str:
        """Return a note on the data or the study as text in this language."""
        if note.kind in ("kept_together", "split_apart", "up_to_test_table"):
            return self._on_dependence(note)
        rows = self("text.some_rows" if note.count > len(note.rows) else "text.rows", **vars(note))
        if note.ids:
            rows = self.listing(note.ids, total=note.count)
        return self(f"note.{note.kind}", **vars(note), which_rows=rows)

    def _on_dependence(self, note: Note) -> str:
        """Word a note on rows that belong together: what ties them, its effect on the error, and the split."""
        (tie, task, column, *targets), (known, new) = note.names, note.values
        rows, keys = (self(f"tie.{tie}.{part}", column=column) for part in ("rows", "keys"))
        errors = self(f"tie.errors.{task}", known=known, new=new, rows=rows, targets=targets)
        return self.join([self(f"tie.{tie}.found", column=column), errors, self(f"note.{note.kind}", keys=keys)])


@cache
def catalogue(language: str) -> dict[str, str]:
    """Return a language's entries by dotted key, together with the formulas that all languages share."""
    folder = Path(__file__).parent
    paths = sorted([folder / "formulas.toml", *(folder / language).glob("*.toml")])
    return dict(entry for path in paths for entry in _entries(tomllib.loads(path.read_text(encoding="utf-8"))))


def _entries(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield (dotted key, text) for each entry of a nested TOML table."""
    for name, content in table.items():
        yield from _entries(content, f"{prefix}{name}.") if isinstance(content, dict) else [(prefix + name, content)]


@cache
def environment() -> Environment:
    """Return the Jinja environment, with the filters that the catalogues may use."""
    jinja = Environment(undefined=StrictUndefined)
    jinja.filters |= {"plural": plural, "figure": "{:.4g}".format, "count": "{:,}".format, "number": numbers.figure}
    jinja.filters |= {"whole": numbers.whole, "hundredths": numbers.hundredths, "p": numbers.p_value}
    jinja.filters["decimals"] = "{:.2f}".format
    jinja.filters["capital"] = lambda text: text[:1].upper() + text[1:]
    jinja.filters["agree"] = lambda count, one, several: one if count == 1 else several  # English verbs and nouns
    for method in (
        Words.label,
        Words.labels,
        Words.name,
        Words.named,
        Words.listing,
        Words.score,
        Words.setting,
        Words.value,
        Words.suite,
    ):
        jinja.filters[method.__name__] = pass_context(lambda context, *given, of=method: of(context["words"], *given))
    return jinja


@cache
def _template(language: str, key: str) -> Template:
    """Return the compiled Jinja template of one entry of a language's catalogue."""
    return environment().from_string(catalogue(language)[key])
