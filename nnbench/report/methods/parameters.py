"""This module makes the table of the optimizers' parameters."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nnbench.optimizers import registry
from nnbench.options import as_typed
from nnbench.problems.methods import StageSpec
from nnbench.report.document import ReportTable
from nnbench.report.methods.algorithms import by_method, is_on_network, settings_in_effect, short_name
from nnbench.report.wording import Words
from nnbench.study.entry import MethodRuns
from nnbench.study.results import Study


def parameters_table(study: Study, words: Words) -> Iterator[ReportTable]:
    """Give a row to each optimizer, and one more wherever a method or a kind of problem gives it other values."""
    users: dict[tuple[str, str], list[str]] = defaultdict(list)
    for label, entries in by_method(study).items():
        kinds = {kind: [each for each in entries if _kind(each) == kind] for kind in map(_kind, entries)}
        for kind, own in kinds.items():
            for stages in zip(*(entry.spec.every_stage for entry in own), strict=False):
                if text := _options(stages, own[0], words):
                    user = words(f"text.on_{kind}", label=label) if len(kinds) > 1 else words.label(label)
                    users[short_name(stages[0]), text].append(user)
    variants = Counter(name for name, _ in users)
    rows = [
        [name if variants[name] == 1 else words("text.used_in", name=name, users=own), text]
        for (name, text), own in users.items()
    ]
    if rows:
        yield words.table("parameters", None, words.columns("algorithm", "parameters"), rows, labels=2)


def _kind(entry: MethodRuns) -> str:
    """Return "networks" for an entry on a data set, and "functions" for one on a benchmark function."""
    return "networks" if is_on_network(entry) else "functions"


def _options(stages: Sequence[StageSpec], entry: MethodRuns, words: Words) -> str:
    """Word the options of one stage, under all the settings of a sweep."""
    first, about = stages[0], registry.described(stages[0]).about
    options = []
    for key in dict.fromkeys(key for stage in stages for key in settings_in_effect(stage, entry)):
        typed = dict.fromkeys(as_typed(stage.options.get(key)) for stage in stages)
        values = " / ".join(_value(key, each, first, _kind(entry), words) for each in typed)
        name, symbol = (
            (words.setting(key, first.name), about.symbols.get(key)) if about else (key.replace("_", " "), None)
        )
        options.append(words("text.symbol" if symbol else "text.parameter", name=name, symbol=symbol, values=values))
    return words.series(options, "semicolon")


def _value(key: str, typed: str, stage: StageSpec, kind: str, words: Words) -> str:
    """Word an option's value.

    An empty one is given as what it came to, and a unit is added where the catalogue has one.
    """
    if not stage.built_in:
        return words.value(typed)
    if typed == "null" and words.has(automatic := f"automatic.{kind}.{stage.name}_{key}"):
        return words(automatic)
    return words(f"unit.{kind}.{key}", value=typed) if words.has(f"unit.{kind}.{key}") else words.value(typed)
