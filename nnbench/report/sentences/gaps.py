"""This module words the gap between two algorithms: as a line for each pair, or as prose for the chapter."""

from collections.abc import Iterator, Sequence

from nnbench.analysis.findings import Gap
from nnbench.analysis.standing import Standing
from nnbench.analysis.statistics.paired import ALPHA
from nnbench.analysis.verdict import MOST_PAIRS_IN_FULL
from nnbench.report.numbers import compared_figure, figure, hundredths, p_value
from nnbench.report.wording import Words

_GROUPED = ("better", "equal", "undecided")  # the chapter names all rivals with one such outcome in one sentence


def gap_line(gap: Gap, words: Words) -> str:
    """Return the sentences on two algorithms' difference: their figures, the test's outcome, and any remedy."""
    score = words.typical(gap.score, by_mean=gap.by_mean)
    decided = [gap.values] if gap.winner else []
    first, second = (compared_figure(gap.score.measure, value, decided) for value in gap.values)
    figures = words("gap.figures", score=score, first=first, second=second)
    runs = words("gap.runs_with_ties" if gap.tied else "gap.runs", gap=gap) if gap.is_paired else ""
    facts = {"gap": gap, "typical": score, "figures": figures, "gain": _gain(gap, words), "runs": runs}
    # The test also weighs the failures, so it need not lean to the better figure of the other runs.
    is_mixed = gap.outcome == "undecided" and gap.failures[0] != gap.failures[1]
    sentences = [words("gap.with_failures" if is_mixed else f"gap.{gap.outcome}", **facts, test=_test(gap, words))]
    if gap.has_unshared_seeds:
        sentences.append(words("gap.shared_seeds", gap=gap))
    if gap.outcome == "undecided" and gap.uncorrected_p < ALPHA <= gap.p:
        sentences.append(words("gap.before_correction", gap=gap))
    if gap.remedy and gap.remedy != "usual_seeds" and words.advises:
        sentences.append(words(f"gap.remedy.{gap.remedy}", gap=gap))
    return words.join(sentences)


def gaps_as_prose(standing: Standing, gaps: Sequence[Gap], words: Words, *, is_named: bool) -> Iterator[str]:
    """Say how the focus stands to all its rivals. `is_named` says that the sentence before has it as its subject."""
    focus = standing.focus
    # A group's sentence does not name its figures, so they must be those of the standing.
    grouped = [gap for gap in gaps if gap.by_mean == standing.by_mean and not gap.has_unshared_seeds]
    grouped = [gap for gap in grouped if gap.outcome in _GROUPED]
    groups = {
        "beats": [gap for gap in grouped if gap.winner == focus],
        "loses_to": [gap for gap in grouped if gap.winner not in ("", focus)],
        "equals": [gap for gap in grouped if gap.outcome == "equal"],
        "undecided": [gap for gap in grouped if gap.outcome == "undecided"],
    }
    for kind, group in groups.items():
        if group:
            in_full = group if len(group) <= MOST_PAIRS_IN_FULL else group[:1]
            rivals = [_rival_in_full(standing, gap, words) for gap in in_full]
            rivals += [words.label(gap.rival(focus)) for gap in group[len(in_full) :]]
            subject = words("prose.pronoun") if is_named else words.label(focus)
            yield words(f"prose.{kind}", subject=subject, rivals=rivals)
            is_named = True
    yield from (gap_line(gap, words) for gap in gaps if gap not in grouped)


def _rival_in_full(standing: Standing, gap: Gap, words: Words) -> str:
    """Return a phrase with the rival's name, figure and p-value, and the gain if the pair has a winner."""
    rival = gap.rival(standing.focus)
    value = compared_figure(gap.score.measure, gap.values[rival == gap.second], standing.decided)
    facts = {"rival": rival, "value": value, "p": gap.p}
    if not gap.winner:
        return words("prose.rival", **facts)
    kind = "beaten" if gap.winner == standing.focus else "beating"
    return words(f"prose.{kind}_rival", **facts, gain=_gain(gap, words), test=_test(gap, words))


def _amount(gap: Gap, value: float) -> str:
    """Format a gain or an end of its interval: as it is for the unit "plain", and else times 100."""
    return figure(value, 3) if gap.unit == "plain" else hundredths(value)


def _gain(gap: Gap, words: Words) -> str:
    """Return the gap's gain as text with its unit: percent, points or none."""
    return words(f"gap.unit.{gap.unit}", amount=_amount(gap, gap.gain))


def _test(gap: Gap, words: Words) -> str:
    """Word the p-value with the gain's interval, or alone where the two would seem to disagree.

    They can, since the interval is for one pair and p is corrected for many.
    """
    if not gap.interval or (gap.interval[0] > 0) != (gap.p < ALPHA):
        return p_value(gap.p)
    low, high = (_amount(gap, end) for end in gap.interval)
    return p_value(gap.p) if low == high else words(f"gap.interval.{gap.unit}", low=low, high=high, p=gap.p)
