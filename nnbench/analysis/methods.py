"""A methods section, written from what the runs recorded."""

from collections import defaultdict

from nnbench.analysis.stored import Entry, Problem, Study
from nnbench.errors import listing, plural
from nnbench.models.network.initial import default_bounds
from nnbench.models.network.layout import Network
from nnbench.options import as_typed
from nnbench.report.wording import Words
from nnbench.search.budget import LEAST_GAIN
from nnbench.search.chain import PATIENCE

_TESTS = {
    False: "Where only the start differs between seeds, algorithms were compared by Wilcoxon's signed-rank test "
    "(zero differences split), with the Hodges-Lehmann difference.",
    True: "Where seeds use overlapping splits of one table, algorithms were compared by the corrected resampled "
    "t-test (Nadeau and Bengio 2003).",
}
_FAILURES = (
    " Scores were compared on the seeds where both runs succeeded, and failures by the exact sign test, each at half "
    "the level; a winner with more failures also had to pass the sign test with each failure as a lost seed."
)


def methods(study: Study) -> list[str]:
    paragraphs = [" ".join([_data(problem), *_setups(problem)]) for problem in study.problems]
    paragraphs += dict.fromkeys(_algorithm(entry) for _, entry in study.entries())
    paragraphs.append(
        "The loss was the mean squared error on the scaled targets; classes were one-hot. "
        "One evaluation is one forward pass over the training rows. "
        "Each seed fixes the split and the starting weights for all algorithms, so runs are paired. "
    )
    if designs := sorted({problem.resampled for problem in study.problems if len(problem.entries) > 1}):
        paragraphs.append(
            " ".join(_TESTS[design] for design in designs)
            + " Tests are two-sided at 5%, with Holm's correction over all pairs and data sets; intervals are "
            "for one pair, uncorrected. The effect size is Vargha and Delaney's A12. Training errors below the "
            "target count as equal." + _FAILURES * any(entry.failed for _, entry in study.entries())
        )
    versions = {
        (name, number): None
        for _, entry in study.entries()
        for run in entry.ok
        for name, number in run.versions.items()
    }
    return [
        *paragraphs,
        f"Software: {listing(f'{name} {number}' for name, number in versions) or 'no run finished'}.",
    ]


def _data(problem: Problem) -> str:
    spec, rows, cell = problem.spec, problem.rows, problem.entries[0].cell
    data, split = spec.data.model_dump(), spec.split.model_dump()
    words = {"train": "training", "validation": "validation", "test": "test"}
    sizes = ", ".join(f"{rows[part]:,} {word}" for part, word in words.items() if part in rows)
    if data["whole"]:
        how = "the same for every seed"
    else:
        stratified = " and stratified by class" if problem.task == "classification" else ""
        how = f"drawn at random for each seed{stratified}" if split["shuffle"] else "in file order"
        if split.get("folds"):
            how = f"by {split['folds']}-fold cross-validation with one fold a seed, {how.replace('seed', 'round')}"
        if data["fixed_test"]:
            how = f"the test rows from a separate table and the others {how}"
    kept = (
        "least validation error among the best-so-far networks after each iteration"
        if "validation" in rows
        else "least training error"
    )
    names = f" ({listing(data['input_names'])})" if len(data["input_names"]) == data["inputs"] else ""
    # Without the mend that follows a note's semicolon.
    notes = "".join(f"{note[0].upper()}{note[1:].partition('; to use')[0]}. " for note in map(Words().note, cell.notes))
    return (
        f"{problem.label}: {cell.origin.name}, {plural(data['rows'], 'row')}, {plural(data['inputs'], 'input')}{names}"
        ", "
        f"{problem.task} of {listing(data['targets'])}. {notes}"
        f"The split was {sizes} rows, {how}. Inputs (labels one-hot) and numeric targets were scaled "
        f"to {list(spec.preparing.scale)} from the training rows, "
        "whose median or commonest label filled any missing input. "
        f"A run kept the network that met the target, if one was set, else the one of {kept}."
    )


def _setups(problem: Problem) -> list[str]:
    users: dict[str, list[str]] = defaultdict(list)
    for entry in problem.entries:
        users[_setup(entry)].append(entry.label)
    return [
        f"For {'all algorithms' if len(users) == 1 else listing(labels, 200)}: {text}."
        for text, labels in users.items()
    ]


def _setup(entry: Entry) -> str:
    spec = entry.cell.spec
    network, seeds = spec.network.model_dump(mode="json"), [run.seed for run in entry.runs]
    if not entry.cell.borrowed_from:
        size = f"{' + '.join(map(str, network['hidden']))} {network['activation']} hidden units"
    else:
        size = f"as many {network['activation']} hidden units as {entry.cell.borrowed_from} kept for that seed"
    start = (
        "Nguyen-Widrow (output layer within ±1/√units)"
        if network["init"] == "nguyen-widrow"
        else f"uniform in {network['init']}"
    )
    return (
        f"{size} and a linear output layer; starting weights {start}; {_bounds(entry)}; a budget of "
        f"{spec.budget}; {plural(len(seeds), 'seed')} from {seeds[0]} to {seeds[-1]}"
    )


def _bounds(entry: Entry) -> str:
    network = entry.cell.spec.network.model_dump(mode="json")
    if network["bounds"]:
        return f"population methods kept within {network['bounds']}"
    if "hidden" not in network or not entry.ok:
        return "a box of ±5, or as wide as the start, for the methods that need one"
    shape = Network(entry.ok[0].inputs, tuple(network["hidden"]), 1, network["activation"])
    return f"a box of ±{default_bounds(shape, network['init'])[1]:.3g} for the methods that need one"


def _algorithm(entry: Entry) -> str:
    spec, parts = entry.cell.spec, []
    for stage in map(vars, spec.stages):
        options = (
            ", ".join(
                f"{key} {'automatic' if value is None else as_typed(value)}" for key, value in stage["options"].items()
            )
            or "no options"
        )
        share = f" for {100 * stage['share']:.3g}% of the budget" if len(spec.stages) > 1 else ""
        source = f", from the source with digest {stage['source']}" if stage["source"] else ""
        parts.append(f"{stage['name']} ({options}){source}{share}{_restarts(stage['restarts'])}")
    return f"{entry.label}: {', then '.join(parts)}{_restarts(spec.restarts)}."


def _restarts(restarts: bool | int) -> str:
    if restarts is True:
        return f", started afresh whenever it ended or gained less than {LEAST_GAIN:.0%} in {PATIENCE} iterations"
    return (
        f", started afresh after each of {restarts + 1} equal parts of the budget, and whenever it ended in the last"
        if restarts
        else ""
    )
