"""This suite holds five constrained design problems. A constraint is met where it is at most 0.

Most constraints are divided by their limit, so that no unit outweighs the others in the sum of violations.
"""

from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats
from nnbench.problems.function.function import Formula, Function
from nnbench.problems.function.spec import ROUNDING, FunctionSpec


def vessel_cost(x: Floats) -> Floats:
    """Return each pressure vessel's cost, from the thickness of shell and head, the radius and the length."""
    shell, head, radius, length = x.T
    material = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return material + 3.1661 * shell**2 * length + 19.84 * shell**2 * radius


def vessel_constraints(x: Floats) -> Floats:
    """Return each pressure vessel's four constraints: two thicknesses, volume and length. At most 0 is met."""
    shell, head, radius, length = x.T
    volume = np.pi * radius**2 * length + 4 / 3 * np.pi * radius**3
    return np.column_stack([0.0193 * radius - shell, 0.00954 * radius - head, 1 - volume / 1_296_000, length / 240 - 1])


def beam_cost(x: Floats) -> Floats:
    """Return each welded beam's cost, from the weld's thickness and length and the bar's height and width."""
    weld, length, height, width = x.T
    return 1.10471 * weld**2 * length + 0.04811 * height * width * (14 + length)


def beam_constraints(x: Floats) -> Floats:
    """Return the welded beam's seven constraints, in the form of Coello (2000)."""
    weld, length, height, width = x.T
    load, overhang, young, rigidity = 6000, 14, 30e6, 12e6
    radius = np.hypot(length, weld + height) / 2
    polar_moment = 2 * np.sqrt(2) * weld * length * (length**2 / 12 + (weld + height) ** 2 / 4)
    direct = load / (np.sqrt(2) * weld * length)
    torsion = load * (overhang + length / 2) * radius / polar_moment
    shear = np.sqrt(direct**2 + direct * torsion * length / radius + torsion**2)
    bending = 6 * load * overhang / (width * height**2)
    deflection = 4 * load * overhang**3 / (young * height**3 * width)
    buckling = 4.013 * young * height * width**3 / (6 * overhang**2)
    buckling *= 1 - height / (2 * overhang) * np.sqrt(young / (4 * rigidity))
    return np.column_stack(
        [
            shear / 13_600 - 1,
            bending / 30_000 - 1,
            weld - width,
            (0.10471 * weld**2 + 0.04811 * height * width * (14 + length)) / 5 - 1,
            0.125 - weld,
            deflection / 0.25 - 1,
            1 - buckling / load,
        ]
    )


def spring_cost(x: Floats) -> Floats:
    """Return each spring's weight, from the diameters of its wire and its coil and the number of turns."""
    wire, coil, turns = x.T
    return (turns + 2) * coil * wire**2


def spring_constraints(x: Floats) -> Floats:
    """Return each spring's four constraints: deflection, shear, surge and diameter. At most 0 is met."""
    wire, coil, turns = x.T
    deflection = 1 - coil**3 * turns / (71_785 * wire**4)
    shear = (4 * coil**2 - wire * coil) / (12_566 * (coil * wire**3 - wire**4)) + 1 / (5108 * wire**2) - 1
    surge = 1 - 140.45 * wire / (coil**2 * turns)
    return np.column_stack([deflection, shear, surge, (wire + coil) / 1.5 - 1])


def reducer_cost(x: Floats) -> Floats:
    """Return the weight of each speed reducer, a gearbox with seven design variables."""
    face, module, teeth, length_1, length_2, shaft_1, shaft_2 = x.T
    return (
        0.7854 * face * module**2 * (3.3333 * teeth**2 + 14.9334 * teeth - 43.0934)
        - 1.508 * face * (shaft_1**2 + shaft_2**2)
        + 7.4777 * (shaft_1**3 + shaft_2**3)
        + 0.7854 * (length_1 * shaft_1**2 + length_2 * shaft_2**2)
    )


def reducer_constraints(x: Floats) -> Floats:
    """Return each speed reducer's eleven constraints, as the share of the limit less 1. At most 0 is met."""
    face, module, teeth, length_1, length_2, shaft_1, shaft_2 = x.T
    pinion = module * teeth
    shares_of_limits = [
        27 / (face * module * pinion),
        397.5 / (face * pinion**2),
        1.93 * length_1**3 / (pinion * shaft_1**4),
        1.93 * length_2**3 / (pinion * shaft_2**4),
        np.sqrt((745 * length_1 / pinion) ** 2 + 16.9e6) / (110 * shaft_1**3),
        np.sqrt((745 * length_2 / pinion) ** 2 + 157.5e6) / (85 * shaft_2**3),
        pinion / 40,
        5 * module / face,
        face / (12 * module),
        (1.5 * shaft_1 + 1.9) / length_1,
        (1.1 * shaft_2 + 1.9) / length_2,
    ]
    return np.column_stack(shares_of_limits) - 1


def truss_cost(x: Floats) -> Floats:
    """Return each three-bar truss's volume, from the cross-sections of its outer and its middle bars."""
    outer, middle = x.T
    return 100 * (2 * np.sqrt(2) * outer + middle)


def truss_constraints(x: Floats) -> Floats:
    """Return the truss's three stress constraints. The load and the allowed stress are both 2, and cancel."""
    outer, middle = x.T
    stiffness = np.sqrt(2) * outer**2 + 2 * outer * middle
    stresses = [(np.sqrt(2) * outer + middle) / stiffness, middle / stiffness, 1 / (outer + np.sqrt(2) * middle)]
    return np.column_stack(stresses) - 1


@dataclass(frozen=True)
class _Design:
    name: str
    cost: Formula
    constraints: Formula
    low: tuple[float, ...]
    high: tuple[float, ...]
    minimum: float


_DESIGNS = {
    1: _Design(
        "pressure-vessel", vessel_cost, vessel_constraints, (0, 0, 10, 10), (99, 99, 200, 200), 5885.332773616459
    ),
    2: _Design("welded-beam", beam_cost, beam_constraints, (0.1, 0.1, 0.1, 0.1), (2, 10, 10, 2), 1.724852308597365),
    3: _Design("spring", spring_cost, spring_constraints, (0.05, 0.25, 2), (2, 1.3, 15), 0.01266523278831941),
    4: _Design(
        "speed-reducer",
        reducer_cost,
        reducer_constraints,
        (2.6, 0.7, 17, 7.3, 7.3, 2.9, 5),
        (3.6, 0.8, 28, 8.3, 8.3, 3.9, 5.5),
        2994.47106614682,
    ),
    5: _Design("three-bar-truss", truss_cost, truss_constraints, (0, 0), (1, 1), 263.8958433764684),
}
NAMES = {number: design.name for number, design in _DESIGNS.items()}
_BY_NAME = {design.name: design for design in _DESIGNS.values()}


def describe(number: int, dimensions: int | None) -> FunctionSpec:
    """Return the specification of the design problem with this number. Its size is fixed: `dimensions` is ignored."""
    design = _DESIGNS[number]
    return FunctionSpec(
        name=design.name,
        suite="engineering",
        number=number,
        dimensions=len(design.low),
        minimum=design.minimum,
        tolerance=ROUNDING * design.minimum,
        constrained=True,
        low=design.low,
        high=design.high,
    )


def build(spec: FunctionSpec) -> Function:
    """Return the design problem of this specification as a function with its cost and its constraints."""
    design = _BY_NAME[spec.name]
    return Function(*spec.box(), spec.minimum, design.cost, design.constraints)
