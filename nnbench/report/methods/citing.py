"""Sentences that cite, and the list of their sources."""

import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files

from nnbench.report.document import (
    Block,
    Formula,
    Paragraph,
)
from nnbench.report.wording import Words

SOURCES: dict[str, list[str]] = tomllib.loads(
    files("nnbench.report.wording").joinpath("sources.toml").read_text("utf-8")
)


class Citing:
    def __init__(self, words: Words) -> None:
        self.words = words
        self.sources: list[str] = []  # in the order of their first citation

    def __call__(self, key: str, /, **facts: object) -> str:
        """The entry `methods.key`, which may `cite` a topic."""
        return self.words(f"methods.{key}", cite=self.topic, **facts)

    def topic(self, name: str) -> str:
        return self.cite(SOURCES.get(name, []))

    def cite(self, sources: Sequence[str]) -> str:
        self.sources += [source for source in sources if source not in self.sources]
        numbers = sorted(self.sources.index(source) + 1 for source in sources)
        return self.words("methods.citation", numbers=numbers) if sources else ""

    def blocks(self, text: str, /, **facts: object) -> Iterator[Block]:
        """A line that starts with `$` names a formula, and every other line is a paragraph."""
        for line in filter(None, map(str.strip, text.splitlines())):
            is_formula = line.startswith("$") and self.words.has(f"formula.{line[1:]}")
            yield Formula(self.words(f"formula.{line[1:]}", **facts)) if is_formula else Paragraph(line)
