"""What a referee would hold against the comparison."""

from collections import defaultdict
from collections.abc import Iterator

from nnbench.analysis.frames import median
from nnbench.analysis.paired import ALPHA
from nnbench.analysis.stored import Entry, Problem, Study
from nnbench.errors import listing, plural
from nnbench.report.wording import Words
from nnbench.search.chain import FEW_STEPS

_STRONG = ("lm", "lbfgs", "rprop")
_FEW_SEEDS = 10


def audit(study: Study, tests: int) -> list[str]:
    """One line for each finding, with the data sets that it concerns if it does not concern all."""
    places: dict[str, list[str]] = defaultdict(list)
    for problem in study.problems:
        if entries := [entry for entry in problem.entries if entry.ok]:
            for finding in (
                *_fairness(entries),
                *_evidence(problem, entries, tests),
                *_worth(problem, entries),
            ):
                places[finding].append(problem.label)
    return [
        text if len(where) == len(study.problems) else f"{text} ({listing(where, 6)})" for text, where in places.items()
    ]


def _names(entries: list[Entry]) -> str:
    return listing((entry.label for entry in entries), most=8)


def _fairness(entries: list[Entry]) -> Iterator[str]:
    budgets = {(entry.cell.spec.budget.iterations, entry.cell.spec.budget.evaluations) for entry in entries}
    spent = {entry.label: median([run.evaluations for run in entry.ok]) for entry in entries}
    dearest = max(spent, key=spent.__getitem__)
    cheaper = [label for label in spent if spent[dearest] > 1.1 * spent[label]]
    if cheaper and (len(budgets) > 1 or min(budgets)[0]):
        ratios = listing(
            (f"{_times(spent[dearest] / spent[label])} times those of {label}" for label in cheaper), most=4
        )
        cost = f"{dearest} spent {spent[dearest]:,.0f} evaluations, {ratios}"
        yield f"Unequal cost: {cost}. Give all one budget of evaluations."
    if borrowers := [entry for entry in entries if entry.cell.borrowed_from]:
        lenders = listing(dict.fromkeys(entry.cell.borrowed_from for entry in borrowers))
        yield f"Borrowed structure: {_names(borrowers)} used the size that {lenders} found, and paid nothing for it."
    networks = [
        entry.cell.spec.network.model_dump(exclude={"hidden"} if entry.cell.borrowed_from else None)
        for entry in entries
    ]
    aspects = {"hidden": "size", "activation": "activation", "init": "start", "bounds": "bounds"}
    if differing := [word for key, word in aspects.items() if len({str(n[key]) for n in networks if key in n}) > 1]:
        yield f"Unlike networks: they differ in {' and '.join(differing)}, so a difference need not be the optimizer's."
    starved = [
        entry.label if len(entry.stages) == 1 else f"{' and '.join(entry.starved)} in {entry.label}"
        for entry in entries
        if entry.starved
    ]
    if starved:
        yield f"Starved: the budget paid for fewer than {FEW_STEPS} steps of {listing(starved, most=8)}. Raise it."
    if len({str(run.versions) for entry in entries for run in entry.ok}) > 1:
        yield "Mixed software: the runs were made with different library versions. Run them anew into another --out."


def _times(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.1f}"


def _evidence(problem: Problem, entries: list[Entry], tests: int) -> Iterator[str]:
    if problem.measure.name == "loss":
        yield "Training scores only: the verdict is about fitting the training rows, not about new data."
    elif not problem.resampled:
        yield "One test set: the verdict holds for these test rows; others might give another."
    yield from (f"Doubtful data: {Words().note(doubt)}" for doubt in entries[0].cell.doubts)
    seeds = len(set.intersection(*({run.seed for run in entry.runs} for entry in entries)))
    if seeds < max(len(entry.runs) for entry in entries):
        yield f"Unlike seeds: a pair is tested on the seeds that both have, and all have {seeds} in common."
    if tests and not problem.resampled and tests * 2.0 ** (1 - seeds) >= ALPHA:
        yield f"Too few seeds: with {plural(seeds, 'seed')} no difference can be significant. Use 30."
    elif seeds < _FEW_SEEDS:
        yield f"Too few seeds: little can be said from {plural(seeds, 'seed')}. Use 30."
    if (folds := problem.spec.split.folds) and seeds % folds:
        yield f"Unfinished folds: rows are tested unequally often. Make the seeds a multiple of {folds}."
    if not any(entry.stages[0] in _STRONG for entry in entries if entry.stages):
        yield "No strong baseline: add lm, lbfgs or rprop, with `restarts: true`."


def _worth(problem: Problem, entries: list[Entry]) -> Iterator[str]:
    if overfitted := [entry for entry in entries if _overfits(problem, entry)]:
        yield f"Overfitting: the test rows fit much worse than the training rows for {_names(overfitted)}."
    name, sign = problem.measure.name, problem.measure.sign
    linear = problem.baseline("linear", name)
    no_gain = [
        e
        for e in entries
        if len(linear) and len(e.values(name)) and sign * e.values(name).mean() >= sign * linear.mean()
    ]
    if no_gain:
        who = "any algorithm" if len(no_gain) == len(entries) > 1 else _names(no_gain)
        yield f"No gain over the linear predictor, in mean {problem.measure.title}, for {who}."


def _overfits(problem: Problem, entry: Entry) -> bool:
    if problem.task == "classification":
        return median(entry.values("train_accuracy")) - median(entry.values("test_accuracy")) > 0.05
    test, train = median(entry.values("test_loss")), median(entry.values("loss"))
    return test > 2 * train and test - train > 0.02 * median(problem.baseline("constant", "loss"))
