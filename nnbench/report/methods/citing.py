"""Sentences that cite, and the list of their sources."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files

from nnbench.report.document import (
    Block,
    NumberedEquation,
    Paragraph,
)
from nnbench.report.wording import Words, catalogue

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
        sources = [source if self.words.language == "zh" else without_type_mark(source) for source in sources]
        self.sources += [source for source in sources if source not in self.sources]
        numbers = sorted(self.sources.index(source) + 1 for source in sources)
        return self.words("methods.citation", numbers=numbers) if sources else ""

    def blocks(self, text: str) -> Iterator[Block]:
        """Cut the text at each `<<name>>`, which stands for a formula."""
        for k, piece in enumerate(re.split(r"<<(\w+)>>", text)):
            if k % 2 and self.words.has(f"formula.{piece}"):
                yield NumberedEquation(catalogue(self.words.language)[f"formula.{piece}"])
            elif piece.strip():
                yield Paragraph(piece.strip())


def without_type_mark(source: str) -> str:
    """Chinese theses follow GB/T 7714, which marks a source's type, as in [J]. English ones do not."""
    return re.sub(r"\[[A-Z/]+\](//)?", lambda found: ". " if found[1] else "", source)
