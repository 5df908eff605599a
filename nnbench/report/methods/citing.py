"""`Citing` words the sentences that cite, and keeps the list of their sources."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files

from nnbench.report.document import Block, NumberedEquation, Paragraph
from nnbench.report.wording import Words, catalogue

SOURCES: dict[str, list[str]] = tomllib.loads(
    files("nnbench.report.wording").joinpath("sources.toml").read_text("utf-8")
)


class Citing:
    def __init__(self, words: Words) -> None:
        """Start with an empty list of cited sources."""
        self.words = words
        self.sources: list[str] = []  # in the order of their first citation

    def __call__(self, key: str, /, **facts: object) -> str:
        """Return the catalogue's entry `methods.<key>`, filled in. The entry may `cite` a topic."""
        return self.words(f"methods.{key}", cite=self.topic, **facts)

    def topic(self, name: str) -> str:
        """Cite the sources that sources.toml lists under this name."""
        return self.cite(SOURCES.get(name, []))

    def cite(self, sources: Sequence[str]) -> str:
        """Add any new sources to the list, and return their citation, such as [1, 2]. It is empty without sources."""
        sources = [source if self.words.language == "zh" else without_type_mark(source) for source in sources]
        self.sources += [source for source in sources if source not in self.sources]
        numbers = sorted(self.sources.index(source) + 1 for source in sources)
        return self.words("methods.citation", numbers=numbers) if sources else ""

    def blocks(self, text: str) -> Iterator[Block]:
        """Yield the text as paragraphs, with a numbered equation in place of each `<<name>>`."""
        for k, piece in enumerate(re.split(r"<<(\w+)>>", text)):
            if k % 2 and self.words.has(f"formula.{piece}"):
                yield NumberedEquation(catalogue(self.words.language)[f"formula.{piece}"])
            elif piece.strip():
                yield Paragraph(piece.strip())


def without_type_mark(source: str) -> str:
    """Remove a source's type mark, such as [J]. Chinese theses have it, by GB/T 7714, and English ones do not."""
    return re.sub(r"\[[A-Z/]+\](//)?", lambda mark: ". " if mark[1] else "", source)
