"""How often the crossed test finds a true difference, and how often its 95% interval misses the true difference.

Every table is a fresh draw of Friedman's first function, and every run is trained and scored as in a study.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import ceil
from multiprocessing import get_context

import numpy as np
from scipy.special import ndtr, ndtri

from nnbench.analysis.statistics import paired
from nnbench.data.builtin import Friedman
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Preparing
from nnbench.data.split import Split
from nnbench.network.options import NetworkOptions
from nnbench.optimizers import registry
from nnbench.problems.methods import NetworkChain
from nnbench.problems.problem import Attempt
from nnbench.problems.table.data_spec import DataSpec
from nnbench.problems.table.spec import TableSpec
from nnbench.search.budget import Budget
from nnbench.search.chain import Stage
from nnbench.study.run import one_thread
from nnbench.table_files.column import Column

NOISE = 0.2  # Friedman's σ = 1
NEW_ROWS = 3_000
HIDDEN = 4
GROUP_ROWS = 5
FIRST_TABLE = 1_000  # the test's two constants were chosen on the tables below 300


@dataclass(frozen=True)
class Design:
    name: str
    split: dict = field(default_factory=dict)
    test_file: int = 0  # its rows
    alike: float = 0.0  # the correlation of each input and of the error: in a group, or from one day to the next


@dataclass(frozen=True)
class Contest:
    rows: int
    algorithms: tuple[str, ...]
    evaluations: int | None  # None: `algorithms` names inputs, and a linear model sees each one alone
    tables: dict[int, int]  # how many are trained with each number of seeds


RANDOM = Design("random splits")
DESIGNS = (
    RANDOM,
    Design("10 folds", {"folds": 10, "validation": 0.1}),
    Design("groups, correlation 0.5", {"group": "subject"}, alike=0.5),
    Design("file order", {"shuffle": False}),
    Design("stretches, correlation 0.7", {"shuffle": False, "folds": 5}, alike=0.7),
    Design("test file, 40 rows", test_file=40),
    Design("test file, 600 rows", test_file=600),
    Design("by time, correlation 0.7", {"by_time": True, "test": 0.15}, alike=0.7),
    Design("rolling origin, correlation 0.7", {"by_time": True, "folds": 5}, alike=0.7),
)
SIX = Contest(120, ("lm", "rprop", "adam", "pso", "de", "ga"), 1_000, {30: 50})
THREE = Contest(120, ("lm", "rprop", "pso"), 300, {30: 50})
# One algorithm from two streams of random numbers, so that only the luck of the search tells them apart.
TWINS = Contest(120, ("rprop", "rprop"), 150, {30: 200})
# The function is symmetric in x1 and x2, so only the luck of the table tells the two models apart.
NULL = Contest(100, ("x1", "x2"), None, {30: 300})
NULL_ONLY = (
    Design("by time, correlation 0.9", {"by_time": True, "test": 0.15}, alike=0.9),
    Design("rolling origin, correlation 0.9", {"by_time": True, "folds": 5}, alike=0.9),
    Design("leave-one-out", {"folds": NULL.rows, "validation": 0}),
)


@dataclass(frozen=True)
class Run:
    score: float
    on_new_rows: float
    blocks: list[int]
    rows: list[int]
    shares: np.ndarray
    training_rows: int


def friedman(rows, draw):
    return Friedman.parse({"rows": rows, "noise": NOISE, "draw": draw}).load()


def draw_table(design, rows, draw):
    data = replace(friedman(rows + design.test_file, draw), fixed_test=design.test_file)
    row = np.arange(data.rows)
    if design.alike and "group" not in design.split:
        data = made_alike(data, design.alike ** abs(row - row[:, None]))
    if design.split.get("by_time"):
        return replace(data, time=Column("day", 86_400.0 * row))
    if name := design.split.get("group"):
        group = row // GROUP_ROWS
        data = made_alike(data, np.maximum(np.eye(data.rows), design.alike * (group == group[:, None])))
        return replace(data, group=Column.of_labels(name, list(map(str, group))))
    return data


def made_alike(data, correlation):
    """Errors and inputs become correlated between rows, and each row alone keeps its distribution.

    With independent inputs, errors that are alike would cancel in the difference between two models.
    """
    mix, formula = np.linalg.cholesky(correlation).T, Friedman.parse({}).formula
    inputs = np.array([column.values for column in data.inputs])
    errors = data.targets[0].values - formula(inputs)
    inputs = ndtr(ndtri(inputs) @ mix)
    columns = tuple(Column(column.name, values) for column, values in zip(data.inputs, inputs, strict=True))
    return Dataset(columns, (Column("y", formula(inputs) + errors @ mix),))


NETWORK = NetworkChain(stages=(), network=NetworkOptions.parse({"hidden": HIDDEN}))


def train(contest, design, draw, seeds):
    """On one table: for each algorithm, a run for each seed."""
    data = draw_table(design, contest.rows, 2 * draw)
    spec = TableSpec(
        data=DataSpec.of(data), preparing=Preparing.parse({}), split=Split.parse(design.split).resolved(data)
    )
    if contest.evaluations is None:
        by_seed = linear_runs(data, spec, contest.algorithms, seeds)
    else:
        new = friedman(NEW_ROWS, 2 * draw + 1)
        by_seed = (list(network_runs(data, new, spec, contest, seed)) for seed in range(seeds))
    return list(zip(*by_seed, strict=True))


def network_runs(data, new, spec, contest, seed):
    rows, budget = spec.prepare(data, NETWORK, seed), Budget.parse({"evaluations": contest.evaluations})
    new_inputs = rows.encoding.encode_inputs(new.inputs, np.arange(new.rows))
    for k, name in enumerate(contest.algorithms):
        stream = seed + 10**6 * (data_number(data) * (k + 1) if len(set(contest.algorithms)) == 1 else 0)
        predictor, _ = rows.train_network(
            Attempt(NETWORK, budget, [Stage(name, registry.find(name).parse({}))], stream)
        )
        errors = rows.encoding.decode(predictor.outputs(new_inputs))[:, 0] - new.targets[0].values
        yield scored(rows, rows.answerer(predictor), spec, np.sqrt((errors**2).mean()))


def data_number(data):
    """A number that differs between tables, so that twins do not meet the same two starts on all of them."""
    return 1 + int(data.digest[:6], 16)


def linear_runs(data, spec, inputs, seeds):
    """Their true difference is zero by symmetry, so no new rows are scored. The same split gives the same runs."""
    columns = [k for k, column in enumerate(data.inputs) if column.name in inputs]
    known = {}
    for seed in range(seeds):
        split = tuple(part.tobytes() for part in spec.split.rows(data, seed))
        if split not in known:
            rows, known[split] = spec.prepare(data, NETWORK, seed), []
            encoded = rows.encoded
            for k in columns:
                rows.encoded = {part: (given[:, [k]], targets) for part, (given, targets) in encoded.items()}
                known[split].append(scored(rows, rows.fit_reference("linear", seed)[0], spec, 0.0))
        yield known[split]


def scored(rows, answerer, spec, on_new_rows):
    assessment = rows.assess(answerer)
    scores, shares = assessment.scores, assessment.shares
    key, training_rows = spec.judged_by(None).key, len(rows.rows["train"])
    return Run(scores[key], on_new_rows, shares.blocks, shares.rows, np.array(shares.of_score[key]), training_rows)


def differences(first, second):
    return np.array([a.score - b.score for a, b in zip(first, second, strict=True)])


def share_tested(runs):
    return sum(runs[0].rows) / runs[0].training_rows


def crossed(first, second):
    parts = [
        (np.full(len(a.blocks), seed), a.blocks, a.rows, a.shares - b.shares)
        for seed, (a, b) in enumerate(zip(first, second, strict=True))
    ]
    return paired.crossed(
        differences(first, second), share_tested(first), *map(np.concatenate, zip(*parts, strict=True))
    )


def corrected_t(first, second):
    return paired.corrected_t(differences(first, second), share_tested(first))


def plain_t(first, second):
    return paired.corrected_t(differences(first, second), 0.0)


def simulate(contest, design, size=1.0, apply=map):
    seeds = [count for count, tables in contest.tables.items() for _ in range(max(2, ceil(size * tables)))]
    return list(
        apply(train, [contest] * len(seeds), [design] * len(seeds), range(FIRST_TABLE, FIRST_TABLE + len(seeds)), seeds)
    )


def rates(tables, seeds, test):
    """The shares found and missed (2, tables), over every pair and every disjoint set of so many seeds.

    The true difference is that on new rows, averaged over all tables. Tables with too few seeds are not tested.
    """
    truth = np.mean([[np.mean([run.on_new_rows for run in runs]) for runs in table] for table in tables], axis=0)

    def outcomes(table):
        for a, b in combinations(range(len(table)), 2):
            true = truth[a] - truth[b]
            for start in range(0, len(table[a]) - seeds + 1, seeds):
                result = test(table[a][start : start + seeds], table[b][start : start + seeds])
                winner, right = result.p < paired.ALPHA, result.difference * true > 0
                # Runs that are all the same give a winner but no interval.
                yield winner and right, (winner and not right) or result.low > true or result.high < true

    return np.array([np.mean(list(outcomes(table)), axis=0) for table in tables if len(table[0]) >= seeds]).T


def with_error(of_tables):
    """Only tables are independent of each other, so the standard error is taken over them."""
    return f"{100 * of_tables.mean():.1f} ± {100 * of_tables.std(ddof=1) / np.sqrt(len(of_tables)):.1f}"


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_head(title, *columns):
    print(f"\n{title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def describe(contest):
    return f"{contest.rows} rows; {', '.join(contest.algorithms)}; {HIDDEN} units, {contest.evaluations:,} evaluations"


def print_tests(size, apply):
    tables = simulate(SIX, RANDOM, size, apply)
    print_head(f"{describe(SIX)}; random splits, 30 seeds, {len(tables)} tables.", "test", "found", "missed")
    for name, test in (("crossed", crossed), ("corrected t", corrected_t), ("plain t", plain_t)):
        print_row(name, *map(with_error, rates(tables, 30, test)))


def print_designs(size, apply):
    columns = "found", "missed", "false winners, by the table", "by the search", "of a plain t-test, by the table"
    print_head(f"{describe(THREE)}. Each cell is for 10 / 30 seeds.", "design", *columns)
    for design in (*DESIGNS, *NULL_ONLY):
        null = simulate(NULL, design, size, apply)
        cells = ["", "", at_both_counts(null, crossed, 1), "", at_both_counts(null, plain_t, 1)]
        if design in DESIGNS:
            tables, twins = (simulate(contest, design, size, apply) for contest in (THREE, TWINS))
            twins = [[[replace(run, on_new_rows=0.0) for run in runs] for runs in table] for table in twins]
            cells[:2] = (at_both_counts(tables, crossed, k) for k in (0, 1))
            cells[3] = at_both_counts(twins, crossed, 1)
        print_row(design.name, *cells)


def at_both_counts(tables, test, which):
    return " / ".join(f"{100 * rates(tables, seeds, test)[which].mean():.1f}" for seeds in (10, 30))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1, help="processes; the rates do not depend on it")
    parser.add_argument("--size", type=float, default=1.0, help="multiplies the number of tables")
    options, started = parser.parse_args(), time.perf_counter()
    with one_thread(), ProcessPoolExecutor(options.jobs, get_context("spawn"), one_thread) as pool:
        print("Rates are in percent, ± the simulation's standard error over tables.")
        for print_table in (print_tests, print_designs):
            print_table(options.size, pool.map if options.jobs > 1 else map)
    print(f"\nThis took {time.perf_counter() - started:.0f} s.")


if __name__ == "__main__":
    main()
