"""Writes the formulas that lead from a row's inputs through each network to the answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.steps import Steps, apply
from nnbench.export.about import ModelDescription
from nnbench.export.formulas import EXCEL
from nnbench.export.workbook.constants import CLASS_NAME, DECISION_WEIGHT, Constants, feed_name, terms_of
from nnbench.export.workbook.listing import SheetRange
from nnbench.export.workbook.working import Cell, Working, address, span
from nnbench.network.forward import signals
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.problems.table.reference_predictors import KernelPredictor
from nnbench.table_files.column import Column


@dataclass(frozen=True)
class Networks:
    """Adds the cells of the model's members to the working columns.

    Each cell gets the value that the model itself gives for the example row.
    """

    model: TableModel
    about: ModelDescription
    constants: Constants
    working: Working
    example: Sequence[Column]

    def answers(self, values: list[str]) -> list[Cell]:
        """Return a cell for each target, or for the class and each probability. `values` are the inputs' addresses."""
        about, plain, working = self.about, self.about.plain, self.working
        formulas = [self._member(k, values) for k in range(len(plain.members))]
        member_estimates, joint = self.model.opinions(self.example)[:, 0].tolist(), self.model.estimates(self.example)
        answers = []
        for k, name in enumerate(map(about.name, plain.classes or plain.targets)):
            # The members' answers stand side by side, so that one range holds them.
            cells = span(
                [
                    self._add(m, name, member_formulas[k], member_estimates[m][k])
                    for m, member_formulas in enumerate(formulas)
                ]
            )
            title, function = ("probability", "AVERAGE") if plain.classes else ("predicted", "MEDIAN")
            formula = working.when_ready(f"{function}({cells})")
            answers.append(Cell(about.say(title, name=name), formula, joint[0, k].item(), bool(plain.classes)))
        return [self._decision(joint), *answers] if plain.classes else answers

    def _add(self, member: int, title: str, formula: str, example: float) -> str:
        """Add a working cell under the member's name, and return its address."""
        return self.working.add(f"{self.about.member_name(member + 1)}: {title}", formula, example)

    def _member(self, k: int, values: list[str]) -> list[str]:
        """Add the cells of member `k`, and return its formula for each of the model's targets or classes."""
        member, predictor, steps = self.about.plain.members[k], self.model.members[k], self.constants.steps[k]
        inputs = predictor.encoding.encode_inputs(self.example, np.arange(1))
        cells = [
            self._add(k, feed_name(self.about, feed), _written(feed.steps, values[feed.column - 1], constants), example)
            for feed, constants, example in zip(member.feeds, steps, inputs[0].tolist(), strict=False)
        ]
        if isinstance(predictor, NetworkPredictor):
            _, *hidden, sums = signals(predictor.network, np.array(predictor.weights), inputs)
            cells = self._hidden_units(k, cells, hidden)
        else:
            sums = predictor.sums(inputs) + predictor.intercepts
            is_kernel = isinstance(predictor, KernelPredictor)
            cells = self._bumps(k, cells, inputs[0]) if is_kernel else self._terms(k, cells, inputs[0])
        last = self.constants.layers[k][-1]
        outputs = [
            self._add(k, self.about.say("output", name=unit + 1), _sum_of_column(last, unit + 1, cells), example)
            for unit, example in enumerate(sums[0].tolist())
        ]
        if member.classes:
            return self._probabilities(k, outputs, sums[0])
        return [_written(*each) for each in zip(member.targets, outputs, steps[len(member.feeds) :], strict=True)]

    def _hidden_units(self, k: int, cells: list[str], examples: list[Floats]) -> list[str]:
        """Add the hidden layers that follow the input `cells`, and return the cells of the last one."""
        activation = self.about.plain.curves[str(self.about.plain.members[k].activation)]
        for depth, (table, example) in enumerate(zip(self.constants.layers[k], examples, strict=False), start=1):
            units = [EXCEL.write(activation, f"({_sum_of_row(table, unit, cells)})") for unit in range(table.height)]
            cells = [self._add(k, f"h{depth}.{n + 1}", unit, example[0, n].item()) for n, unit in enumerate(units)]
        return cells

    def _terms(self, k: int, cells: list[str], inputs: Floats) -> list[str]:
        """Add a cell for each term of a polynomial in the input `cells`, and return their addresses."""
        basis, examples = self.about.plain.members[k].basis, dict(zip(cells, inputs.tolist(), strict=True))
        assert basis
        return [
            self._add(k, self.about.say("term", number=n), "*".join(term), prod(map(examples.__getitem__, term)))
            for n, term in enumerate(terms_of(basis, cells), start=1)
        ]

    def _bumps(self, k: int, cells: list[str], inputs: Floats) -> list[str]:
        """Add the squared distance to each of a kernel's points, and the kernel of each. Return the kernels' cells."""
        say, basis, table = self.about.say, self.about.plain.members[k].basis, self.constants.layers[k][0]
        assert basis and basis.kernel
        kernel, lengths = self.about.plain.curves[basis.kernel], table.at(table.height - 1, 1, 1, len(cells))
        squares = (((inputs - basis.constants["points"]) / basis.constants["lengths"]) ** 2).sum(axis=1).tolist()
        gaps = [f"({span(cells)}-{table.at(row, 1, 1, len(cells))})/{lengths}" for row in range(len(squares))]
        distances = [
            self._add(k, say("distance", number=n + 1), f"SUMPRODUCT(({gap})^2)", squares[n])
            for n, gap in enumerate(gaps)
        ]
        return [
            self._add(k, say("point", number=n + 1), EXCEL.write(kernel, cell), float(kernel(squares[n])))
            for n, cell in enumerate(distances)
        ]

    def _probabilities(self, k: int, outputs: list[str], example_outputs: Floats) -> list[str]:
        """Add the cells that normalise member `k`'s outputs, and return a formula for each class's probability.

        `example_outputs` are the values of the `outputs` in the example row.
        """
        member, say = self.about.plain.members[k], self.about.say
        if member.softmax:
            formulas, examples = (
                [f"EXP({output}-MAX({span(outputs)}))" for output in outputs],
                np.exp(example_outputs - example_outputs.max()),
            )
        else:
            # With the n largest outputs kept, each must fall by this excess for their sum to be 1.
            excess = (np.sort(example_outputs)[::-1].cumsum() - 1) / np.arange(1, len(outputs) + 1)
            cells: list[str] = []
            for n, example in enumerate(excess.tolist(), start=1):
                before = f"{cells[-1]}*{n - 1}" if cells else "-1"
                cells.append(
                    self._add(k, say("excess", number=n), f"({before}+LARGE({span(outputs)},{n}))/{n}", example)
                )
            formulas = [f"MAX({output}-MAX({span(cells)}),0)" for output in outputs]
            examples = np.maximum(example_outputs - excess.max(), 0.0)
        if member.class_weights:
            formulas = [f"{each}/{self.constants.class_weights[k].at(row, 1)}" for row, each in enumerate(formulas)]
            examples = examples / member.class_weights
        shares = [
            self._add(k, say("share", number=n), formula, example)
            for n, (formula, example) in enumerate(zip(formulas, examples.tolist(), strict=True), start=1)
        ]
        by_place = {place: f"{share}/SUM({span(shares)})" for place, share in zip(member.classes, shares, strict=True)}
        return [by_place.get(place, "0") for place in range(1, len(self.about.plain.classes) + 1)]

    def _decision(self, probabilities: Floats) -> Cell:
        """Add a cell for each probability times its decision weight, and return the cell that names the class."""
        about, plain, table = self.about, self.about.plain, self.constants.classes
        weighed = probabilities[0] * plain.decision_weights
        cells = [
            self.working.add(
                about.say("weighed", name=about.name(label)),
                f"{address(len(plain.inputs) + 1 + k)}*{table.at(k, DECISION_WEIGHT)}",
                weighed[k].item(),
            )
            for k, label in enumerate(plain.classes)
        ]
        formula = f"INDEX({table.column(CLASS_NAME)},MATCH(MAX({span(cells)}),{span(cells)},0))"
        # XlsxWriter does not escape control characters in a formula's value.
        name = about.name(plain.classes[weighed.argmax()])
        shown = re.sub("[\x00-\x08\x0b-\x1f]", lambda control: f"_x{ord(control[0]):04X}_", name)
        return Cell(about.say("predicted", name=about.name(plain.targets[0])), self.working.when_ready(formula), shown)


def _written(steps: Steps, cell: str, constants: dict[str, str]) -> str:
    """Return one formula that applies all the steps to `cell`, and reads their constants from the given addresses."""
    return apply((EXCEL.with_symbols(step, constants) for step in steps), EXCEL.symbol(cell)).text


def _sum_of_row(weights: SheetRange, row: int, sources: list[str]) -> str:
    """Return the formula of a weighted sum of the `sources`, whose weights and bias are a row of the table."""
    bias = weights.at(row, len(sources) + 1)
    return f"SUMPRODUCT({span(sources)},{weights.at(row, 1, 1, len(sources))})+{bias}" if sources else bias


def _sum_of_column(weights: SheetRange, column: int, sources: list[str]) -> str:
    """Return the formula of a weighted sum of the `sources`, whose weights and bias are a column of the table."""
    bias = weights.at(len(sources), column)
    return f"SUMPRODUCT(MMULT({span(sources)},{weights.at(0, column, len(sources))}))+{bias}" if sources else bias
