"""A methods section, written from what the runs recorded, with the sources that it cites."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.frames import median
from nnbench.analysis.significance import FEWEST_SEEDS
from nnbench.analysis.sweep import entry_named
from nnbench.network.initial import UNIT, default_bounds
from nnbench.network.layout import Network
from nnbench.optimizers import registry
from nnbench.options import as_typed
from nnbench.problems.methods import StageSpec
from nnbench.report.document import Block, Paragraph, ReportTable
from nnbench.report.tables import columns
from nnbench.report.wording import Words, catalogue
from nnbench.search.budget import LEAST_GAIN
from nnbench.search.chain import PATIENCE
from nnbench.study.entry import Entry
from nnbench.study.results import Problem

SOURCES: dict[str, list[str]] = tomllib.loads((Path(__file__).parent / "sources.toml").read_text(encoding="utf-8"))
_ON_SERIES = {"linear": "autoregression"}


class Methods:
    def __init__(self, analysis: Analysis, words: Words) -> None:
        self._analysis, self._study, self._words = analysis, analysis.study, words
        self._families: dict[str, list[Entry]] = defaultdict(list)
        for _, entry in self._study.entries():
            self._families[entry.experiment.family[1] if entry.experiment.point else entry.label].append(entry)
        self.sources: list[str] = []  # in the order of their first citation
        self._digests: set[str | None] = set()  # of the plug-ins that have been named
        paragraphs = [*map(self._data, self._study.tables), self._functions(), self._setups(), self._algorithms()]
        self.blocks: list[Block] = [Paragraph(text) for text in paragraphs if text]
        self.blocks += [*self._options(), Paragraph(words.join(self._statistics()))]

    def _cite(self, topic: str) -> str:
        return self._cite_all(SOURCES.get(topic, []))

    def _cite_all(self, own: Any) -> str:
        self.sources += [source for source in own if source not in self.sources]
        numbers = sorted(self.sources.index(source) + 1 for source in own)
        return self._words("methods.citation", numbers=numbers) if own else ""

    def _say(self, key: str, /, **facts: object) -> str:
        return self._words(f"methods.{key}", cite=self._cite, **facts)

    def _data(self, problem: Problem) -> str:
        spec, experiment = problem.spec, problem.entries[0].experiment
        series = getattr(spec, "series", None)
        return self._words.join(
            [
                self._say("data", label=problem.label, origin=experiment.origin, data=spec.data, series=series),
                self._say("series", series=series) if series else "",
                *map(self._words.note, experiment.notes),
                self._say("split", rows=problem.rows, split=spec.split, data=spec.data) if problem.rows else "",
                self._say(
                    "linear_part" if series else "preparing",
                    **dict(spec.preparing),
                    classes=bool(spec.data.classes),
                ),
            ]
        )

    def _functions(self) -> str:
        functions = [problem.spec for problem in self._study.functions]
        suites: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for function in functions:
            suites[function.suite][function.name].add(function.dimensions)
        sentences = [
            self._say("suite", suite=suite, names=list(own), dimensions=sorted(set().union(*own.values())))
            for suite, own in suites.items()
        ]
        if shifted := len({(function.suite, function.name) for function in functions if function.shifted}):
            sentences.append(self._say("shift", count=shifted, bias=len(self._analysis.bias) > 0))
        sentences += [self._say("constraints")] * any(function.constrained for function in functions)
        return self._words.join(sentences)

    def _setups(self) -> str:
        """What algorithms and problems share is said once."""
        sentences, tables = [], self._study.tables
        for describe, problems in ((self._network, tables), (self._box, tables), (self._budget, self._study.problems)):
            users: dict[str, list[tuple[str, str]]] = defaultdict(list)
            for problem in problems:
                for entry in (entry for entry in problem.entries if entry.stages):
                    users[describe(entry)].append((problem.label, entry.label))
            everyone = [{pair[k] for own in users.values() for pair in own} for k in (0, 1)]
            users.pop("", None)
            for text, own in users.items():
                places, labels = ([*dict.fromkeys(pair[k] for pair in own)] for k in (0, 1))
                places, labels = places * ({*places} != everyone[0]), labels * ({*labels} != everyone[1])
                sentences.append(self._say("setup", text=text, places=places, labels=labels))
        networks = [entry for problem in self._study.tables for entry in problem.entries if entry.stages]
        if networks:
            flips = {entry.budget.flips for entry in networks if "ipso" in entry.stages}
            validated = {"validation" in run.rows for entry in networks for run in entry.ok[:1]}
            sentences.append(
                self._say("training", flips=flips, validated=validated, target=any(e.target for e in networks))
            )
        return self._words.join(sentences)

    def _network(self, entry: Entry) -> str:
        return self._say("network", **dict(entry.network), lender=entry.experiment.borrowed_from)

    def _box(self, entry: Entry) -> str:
        spec, network = entry.spec, entry.network
        boxed = {traits.keeps_to_box for traits in entry.traits}
        if not entry.ok or not ("always" in boxed or (network.bounds and "if-bounded" in boxed)):
            return ""
        if network.bounds:
            return self._say("box", box=network.bounds, varies=False)
        problem: Any = spec.problem
        # The box is as wide as the start needs, which depends on the scale; in format 1 it did not.
        scale = (
            UNIT if problem.preparing.scale == "standard" or isinstance(spec.engine, str) else problem.preparing.scale
        )
        shapes = {(run.inputs, tuple(run.layers) if spec.lender else network.hidden) for run in entry.ok}
        boxes = {default_bounds(Network(*shape, 1, network.activation), network.init, scale) for shape in shapes}
        return self._say("box", box=min(boxes), varies=len(boxes) > 1)

    def _budget(self, entry: Entry) -> str:
        return self._say("budget", budget=entry.budget, seeds=[run.seed for run in entry.runs])

    def _algorithms(self) -> str:
        sentences = []
        for label, entries in self._families.items():
            spec, runs = entries[0].spec, [run for entry in entries for run in entry.ok]
            if reference := entries[0].reference:
                names = {(e.spec.problem.kind == "series" and _ON_SERIES.get(reference)) or reference for e in entries}
                sentences += [self._say("reference", label=label, method=self._method(name)) for name in sorted(names)]
                continue
            stages = [
                self._say(
                    "stage",
                    method=self._method(stage.name, stage),
                    stage=stage,
                    shared=len(spec.stages) > 1 and stage is not spec.stages[-1],
                    inside=stage.inside and self._method(stage.inside.name, stage.inside),
                    restarts=self._restarts(stage.restarts),
                )
                for stage in spec.stages
            ]
            sentences.append(
                self._say(
                    "algorithm",
                    label=label,
                    stages=stages,
                    restarts=self._restarts(getattr(spec.method, "restarts", False)),
                )
            )
            sentences += [self._say("own_start")] * any(run.own_start for run in runs)
            if any(run.sizes for run in runs):
                sentences.append(self._say("pruned", target=any(entry.target for entry in entries)))
            elif entries[0].stages[-1] == "br":
                supported = [
                    [r.facts["effective_weights"] for r in e.ok if "effective_weights" in r.facts] for e in entries
                ]
                sentences.append(
                    self._say(
                        "last_iterate",
                        target=entries[0].target,
                        weights=sorted({median(own) for own in supported if own}),
                    )
                )
        return self._words.join(sentences)

    def _method(self, name: str, stage: StageSpec | None = None) -> str:
        library, colon, own = name.partition(":")
        if colon:
            return self._say("library", name=own, library=library.replace("minion", "minionpy")) + self._cite(library)
        if stage and (about := registry.described(stage).about):
            return getattr(about.title, self._words.language) + self._cite_all(about.sources)
        if stage is None and f"method.{name}" in catalogue(self._words.language):
            return self._words(f"method.{name}") + self._cite(name)
        source = stage.source if stage and stage.source not in self._digests else None
        self._digests.add(source)
        return self._say("plugin", name=name, source=source)

    def _restarts(self, restarts: bool | int) -> str:
        return self._say("restarts", restarts=restarts, gain=LEAST_GAIN, patience=PATIENCE) if restarts else ""

    def _options(self) -> Iterator[ReportTable]:
        rows = []
        for label, entries in self._families.items():
            chains = [entry.spec.every_stage for entry in entries]
            names = [name for stage in entries[0].spec.stages for name in self._stage_names(stage)]
            for k, (name, *stages) in enumerate(zip(names, *chains, strict=False)):
                options = []
                for key in stages[0].options:
                    values = dict.fromkeys(as_typed(stage.options.get(key)) for stage in stages)
                    options.append(
                        f"{key} = " + " / ".join(self._say("automatic") if v == "null" else v for v in values)
                    )
                rows.append([self._words.label(label) * (not k), name, ", ".join(options)])
        if any(row[-1] for row in rows):
            yield ReportTable(
                self._words("table.options"), columns(self._words, "algorithm", "stage", "options"), rows, 3
            )

    def _stage_names(self, stage: StageSpec) -> Iterator[str]:
        yield stage.name
        if stage.inside:
            yield self._words("table.inside", inner=stage.inside.name, outer=stage.name)

    def _statistics(self) -> Iterator[str]:
        analysis, study = self._analysis, self._study
        if any(problem.tuned for problem in study.problems):
            yield self._say("tuning", validated=any("validation" in problem.rows for problem in study.problems))
        if analysis.tests:
            yield self._say("paired")
            many_tested = any(p.rows.get("test", 0) > p.rows.get("train", 0) for p in study.tables)
            for test in dict.fromkeys(pair.test for pair in analysis.tests if pair.pairs):
                yield self._say(test, many_tested=many_tested)
            everywhere = all(entry_named(problem, study.judging.proposed) for problem in study.problems)
            yield self._say(
                "correction",
                everywhere=everywhere,
                judging=study.judging,
                tables=study.tables,
                functions=study.functions,
                fewest=FEWEST_SEEDS,
            )
            if any(pair.failed_first or pair.failed_second for pair in analysis.tests):
                yield self._say("failures")
            if any(entry.target for _, entry in study.entries()):
                yield self._say("target")
        if analysis.ranking:
            yield self._say("ranks", friedman=len(analysis.ranking.frame) > 2)
        versions = {f"{k} {v}": 0 for _, entry in study.entries() for run in entry.ok for k, v in run.versions.items()}
        yield self._say("software", versions=list(versions))
