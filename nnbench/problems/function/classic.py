"""These are the 23 functions of Yao, Liu and Lin (1999), in the form that Mirjalili, Mirjalili and Lewis (2014) use.

That form has become the usual one.

Each formula takes a population (count, dimensions) and returns its values (count,).
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from nnbench.arrays import Floats
from nnbench.errors import UserError
from nnbench.problems.function.function import Formula, Function
from nnbench.problems.function.spec import ROUNDING, FunctionSpec

USUAL_DIMENSIONS = 30


def sphere(x: Floats) -> Floats:
    """Return Σxᵢ² for each row of `x` (points, dimensions)."""
    return (x * x).sum(axis=1)


def schwefel_2_22(x: Floats) -> Floats:
    """Return Σ|xᵢ| + Π|xᵢ| for each row of `x`."""
    size = np.abs(x)
    return size.sum(axis=1) + size.prod(axis=1)


def schwefel_1_2(x: Floats) -> Floats:
    """Return the sum of the squared running sums, Σ(x₁ + ... + xᵢ)², for each row of `x`."""
    return sphere(x.cumsum(axis=1))


def schwefel_2_21(x: Floats) -> Floats:
    """Return the largest |xᵢ| of each row of `x`."""
    return np.abs(x).max(axis=1)


def rosenbrock(x: Floats) -> Floats:
    return 100 * sphere(x[:, 1:] - x[:, :-1] ** 2) + sphere(x[:, :-1] - 1)


def step(x: Floats) -> Floats:
    """Return the step function without the floor of 1999, as in the grey wolf paper and most tables since."""
    return sphere(x + 0.5)


def quartic(x: Floats) -> Floats:
    """Return Σi·xᵢ⁴ for each row of `x`. The benchmark's noise is not added here."""
    return (_ranks(x) * (x * x) ** 2).sum(axis=1)


def schwefel_2_26(x: Floats) -> Floats:
    """Return −Σxᵢ·sin(√|xᵢ|) for each row of `x`, with no constant added."""
    return -(x * np.sin(np.sqrt(np.abs(x)))).sum(axis=1)


def rastrigin(x: Floats) -> Floats:
    return (x * x - 10 * np.cos(2 * np.pi * x)).sum(axis=1) + 10 * x.shape[1]


def ackley(x: Floats) -> Floats:
    radius = np.sqrt(sphere(x) / x.shape[1])
    ripple = np.cos(2 * np.pi * x).sum(axis=1) / x.shape[1]
    return -20 * np.exp(-0.2 * radius) - np.exp(ripple) + 20 + np.e


def griewank(x: Floats) -> Floats:
    return sphere(x) / 4000 - np.cos(x / np.sqrt(_ranks(x))).prod(axis=1) + 1


def penalized_1(x: Floats) -> Floats:
    """Return the first penalized function of each row: sine waves in 1 + (x + 1)/4, and a penalty beyond ±10."""
    y = 1 + (x + 1) / 4
    waves, gaps = 10 * np.sin(np.pi * y) ** 2, (y - 1) ** 2
    inner = waves[:, 0] + (gaps[:, :-1] * (1 + waves[:, 1:])).sum(axis=1) + gaps[:, -1]
    return np.pi / x.shape[1] * inner + _wall(x, 10)


def penalized_2(x: Floats) -> Floats:
    """Return the second penalized function of each row: sine waves in 3πx, and a penalty beyond ±5."""
    waves, gaps = np.sin(3 * np.pi * x) ** 2, (x - 1) ** 2
    last = gaps[:, -1] * (1 + np.sin(2 * np.pi * x[:, -1]) ** 2)
    return 0.1 * (waves[:, 0] + (gaps[:, :-1] * (1 + waves[:, 1:])).sum(axis=1) + last) + _wall(x, 5)


def _ranks(x: Floats) -> Floats:
    """Return the numbers of the dimensions, from 1."""
    return np.arange(1.0, x.shape[1] + 1)


def _wall(x: Floats, edge: float) -> Floats:
    """Return the paper's penalty u(x, edge, 100, 4), summed over the dimensions."""
    return 100 * sphere(np.maximum(np.abs(x) - edge, 0) ** 2)


_HOLES = np.array([(across, up) for up in range(-32, 33, 16) for across in range(-32, 33, 16)], dtype=float)


def foxholes(x: Floats) -> Floats:
    """Return Shekel's foxholes function, with its 25 holes, for each row of `x` (points, 2)."""
    squares = (x[:, None] - _HOLES) ** 2
    depths = np.arange(1, 26) + (squares * squares * squares).sum(axis=2)
    return 1 / (1 / 500 + (1 / depths).sum(axis=1))


_RATES = np.array([0.1957, 0.1947, 0.1735, 0.16, 0.0844, 0.0627, 0.0456, 0.0342, 0.0323, 0.0235, 0.0246])
_DOSES = 1 / np.array([0.25, 0.5, 1, 2, 4, 6, 8, 10, 12, 14, 16])


def kowalik(x: Floats) -> Floats:
    """Return the sum of squared errors of Kowalik's enzyme model, for each row of its four parameters."""
    x1, x2, x3, x4 = x.T[:, :, None]
    return sphere(_RATES - x1 * (_DOSES**2 + _DOSES * x2) / (_DOSES**2 + _DOSES * x3 + x4))


def six_hump_camel(x: Floats) -> Floats:
    x1, x2 = x.T
    return 4 * x1**2 - 2.1 * x1**4 + x1**6 / 3 + x1 * x2 - 4 * x2**2 + 4 * x2**4


def branin(x: Floats) -> Floats:
    x1, x2 = x.T
    valley = x2 - 5.1 / (4 * np.pi**2) * x1**2 + 5 / np.pi * x1 - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x1) + 10


def goldstein_price(x: Floats) -> Floats:
    x1, x2 = x.T
    first = 1 + (x1 + x2 + 1) ** 2 * (19 - 14 * x1 + 3 * x1**2 - 14 * x2 + 6 * x1 * x2 + 3 * x2**2)
    second = 30 + (2 * x1 - 3 * x2) ** 2 * (18 - 32 * x1 + 12 * x1**2 + 48 * x2 - 36 * x1 * x2 + 27 * x2**2)
    return first * second


_HARTMANN_DEPTHS = np.array([1, 1.2, 3, 3.2])
_HARTMANN_STEEPNESS = {
    3: np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]]),
    6: np.array(
        [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]]
    ),
}
_HARTMANN_CENTRES = {
    3: np.array(
        [[0.3689, 0.117, 0.2673], [0.4699, 0.4387, 0.747], [0.1091, 0.8732, 0.5547], [0.03815, 0.5743, 0.8828]]
    ),
    6: np.array(
        [
            [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886],
            [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991],
            [0.2348, 0.1415, 0.3522, 0.2883, 0.3047, 0.6650],  # 0.1451 outside this suite
            [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381],
        ]
    ),
}


def hartmann(x: Floats) -> Floats:
    """Return Hartmann's function of each row, in the form for 3 or for 6 dimensions as the width of `x` says."""
    steepness, centres = _HARTMANN_STEEPNESS[x.shape[1]], _HARTMANN_CENTRES[x.shape[1]]
    distances = (steepness * (x[:, None] - centres) ** 2).sum(axis=2)
    return -(_HARTMANN_DEPTHS * np.exp(-distances)).sum(axis=1)


_SHEKEL_WIDTHS = np.array([0.1, 0.2, 0.2, 0.4, 0.4, 0.6, 0.3, 0.7, 0.5, 0.5])
_SHEKEL_CENTRES = np.array(
    [
        [4, 1, 8, 6, 3, 2, 5, 8, 6, 7],
        [4, 1, 8, 6, 7, 9, 5, 1, 2, 3.6],
        [4, 1, 8, 6, 3, 2, 3, 8, 6, 7],
        [4, 1, 8, 6, 7, 9, 3, 1, 2, 3.6],
    ]
).T


def shekel(x: Floats, wells: int) -> Floats:
    """Return Shekel's function with its first so many `wells`, for each row of `x` (points, 4)."""
    distances = ((x[:, None] - _SHEKEL_CENTRES[:wells]) ** 2).sum(axis=2)
    return -(1 / (distances + _SHEKEL_WIDTHS[:wells])).sum(axis=1)


@dataclass(frozen=True)
class _Classic:
    name: str
    formula: Formula
    low: tuple[float, ...]
    high: tuple[float, ...]
    minimum: float = 0.0  # for each dimension, where their number is free
    dimensions: int | None = None
    central: bool = False  # the optimum is within a twentieth of the range from the centre, in every dimension


_FUNCTIONS = {
    1: _Classic("sphere", sphere, (-100,), (100,), central=True),
    2: _Classic("schwefel-2.22", schwefel_2_22, (-10,), (10,), central=True),
    3: _Classic("schwefel-1.2", schwefel_1_2, (-100,), (100,), central=True),
    4: _Classic("schwefel-2.21", schwefel_2_21, (-100,), (100,), central=True),
    5: _Classic("rosenbrock", rosenbrock, (-30,), (30,), central=True),
    6: _Classic("step", step, (-100,), (100,), central=True),
    7: _Classic("quartic", quartic, (-1.28,), (1.28,), central=True),
    8: _Classic("schwefel-2.26", schwefel_2_26, (-500,), (500,), -418.9828872724337),
    9: _Classic("rastrigin", rastrigin, (-5.12,), (5.12,), central=True),
    10: _Classic("ackley", ackley, (-32,), (32,), central=True),
    11: _Classic("griewank", griewank, (-600,), (600,), central=True),
    12: _Classic("penalized-1", penalized_1, (-50,), (50,), central=True),
    13: _Classic("penalized-2", penalized_2, (-50,), (50,), central=True),
    14: _Classic("foxholes", foxholes, (-65.536,), (65.536,), 0.99800383779445, 2),
    15: _Classic("kowalik", kowalik, (-5,), (5,), 3.07485987805606e-4, 4, central=True),
    16: _Classic("six-hump-camel", six_hump_camel, (-5,), (5,), -1.0316284534898774, 2),
    17: _Classic("branin", branin, (-5, 0), (10, 15), 5 / (4 * np.pi), 2),
    18: _Classic("goldstein-price", goldstein_price, (-2,), (2,), 3.0, 2),
    19: _Classic("hartmann-3", hartmann, (0,), (1,), -3.862782147820755, 3),
    20: _Classic("hartmann-6", hartmann, (0,), (1,), -3.321995171584242, 6),
    21: _Classic("shekel-5", partial(shekel, wells=5), (0,), (10,), -10.153199679058229, 4),
    22: _Classic("shekel-7", partial(shekel, wells=7), (0,), (10,), -10.402940566818662, 4),
    23: _Classic("shekel-10", partial(shekel, wells=10), (0,), (10,), -10.536409816692045, 4),
}
NAMES = {number: function.name for number, function in _FUNCTIONS.items()}
CENTRAL = {function.name for function in _FUNCTIONS.values() if function.central}
_BY_NAME = {function.name: function for function in _FUNCTIONS.values()}


def describe(number: int, dimensions: int | None) -> FunctionSpec:
    """Return the specification of the function with this number. One of fixed size ignores `dimensions`."""
    function = _FUNCTIONS[number]
    dimensions = function.dimensions or dimensions or USUAL_DIMENSIONS
    if function.formula is rosenbrock and dimensions < 2:
        raise UserError("rosenbrock needs at least 2 dimensions. Give it more.")
    minimum = function.minimum * (1 if function.dimensions else dimensions)
    return FunctionSpec(
        name=function.name,
        suite="classic",
        number=number,
        dimensions=dimensions,
        minimum=minimum,
        tolerance=ROUNDING * abs(minimum),
        low=function.low,
        high=function.high,
    )


def build(spec: FunctionSpec) -> Function:
    """Return the classic function of this specification, moved if it is a shifted twin. The quartic gets noise."""
    formula = _BY_NAME[spec.name].formula
    low, high = spec.box()
    offset = shift(low, high)
    moved = (lambda x: formula(x - offset)) if spec.shifted else formula
    return Function(low, high, spec.minimum, moved, noisy=formula is quartic)


def shift(low: Floats, high: Floats) -> Floats:
    """Return how far a shifted twin's optimum is moved: a tenth of the range in each dimension (Kudela 2023).

    With one sign for all dimensions the optimum would stay on the diagonal of the box, and some methods are drawn to
    that line as they are to the centre. The Thue-Morse signs + − − + − + + − are balanced and have no period.
    """
    signs = np.array([(-1) ** index.bit_count() for index in range(len(low))])
    return signs * (high - low) / 10
