"""This module words the concerns of the audit."""

from nnbench.analysis.findings import Concern
from nnbench.analysis.kinds.fit import OVERFITTING_POINTS, OVERFITTING_RATIO
from nnbench.report.wording import Words

_MOST_AMOUNTS = 4


def concern_line(concern: Concern, words: Words) -> str:
    """Return a concern of the audit as text, naming the problems that it holds for unless it holds for all."""
    facts = vars(concern) | {"ratio": OVERFITTING_RATIO, "points": OVERFITTING_POINTS}
    if words.has(key := f"amount.{concern.kind}"):
        amounts = [words(key, label=label, amount=amount) for label, amount in concern.algorithms.items()]
        facts["amounts"] = words.listing(amounts, _MOST_AMOUNTS)
    if concern.doubt:
        facts["doubt"] = words.note(concern.doubt)
    kind = "starved_stages" if concern.kind == "starved" and concern.names else concern.kind
    line = at_places(words(f"audit.{kind}", **facts), concern.places, words)
    return words.join([line, words("audit.elsewhere", places=concern.elsewhere)]) if concern.elsewhere else line


def at_places(text: str, places: tuple[str, ...], words: Words) -> str:
    """Name the problems that a sentence holds for, unless it holds for all."""
    return words("audit.at_places", text=text, places=places) if places else text
