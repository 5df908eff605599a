"""Defines the data sets that need no file. The docstring of each is its description in `nnbench list` and the docs."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field

from nnbench.arrays import Floats
from nnbench.data.dataset import Dataset
from nnbench.options import Options
from nnbench.table_files.column import Column
from nnbench.table_files.keys import Layout


class BuiltIn(Options):
    name: ClassVar[str]
    lags: ClassVar[int | None] = None  # of a series, unless the config gives others

    @abstractmethod
    def load(self) -> Dataset:
        """Generate or load the data set that these options describe."""


class TwoSines(BuiltIn):
    """y = sin(10πx) + sin(20πx), from Ning et al. 2008. Trained on all samples and tested between them."""

    name = "two-sines"

    start: float = Field(0.0, ge=-1e6, le=1e6, description="the lowest x")
    span: float = Field(0.1, ge=1e-6, le=1e6, description="the length of the range of x")
    points: int = Field(51, ge=3, le=5_000_000, description="evenly spaced samples")

    def load(self) -> Dataset:
        """Return evenly spaced samples as the training rows, and the midpoints between them as fixed test rows."""
        samples = np.linspace(self.start, self.start + self.span, self.points)
        x = np.concatenate([samples, (samples[1:] + samples[:-1]) / 2])
        y = np.sin(10 * np.pi * x) + np.sin(20 * np.pi * x)
        return Dataset((Column("x", x),), (Column("y", y),), fixed_test=self.points - 1, whole=True)


class Parity(BuiltIn):
    """Is the number of ones odd? Trained on all patterns; there are no test rows."""

    name = "parity"

    bits: int = Field(4, ge=2, le=20, description="inputs")

    def load(self) -> Dataset:
        """Return all patterns of so many bits, each with the class 1 if its number of ones is odd."""
        bits = (np.arange(2**self.bits) >> np.arange(self.bits)[:, None] & 1).astype(float)
        inputs = tuple(Column(f"bit {n}", values) for n, values in enumerate(bits, start=1))
        return Dataset(inputs, (Column("odd", bits.sum(axis=0) % 2, ("0", "1")),), whole=True)


class Xor(BuiltIn):
    """Parity of two bits."""

    name = "xor"

    def load(self) -> Dataset:
        return Parity.parse({"bits": 2}).load()


class _FromFormula(BuiltIn):
    """A regression data set from a formula plus noise, whose inputs are uniform in their ranges."""

    ranges: ClassVar[dict[str, tuple[float, float]]]

    rows: int = Field(400, ge=10, le=2_000_000, description="samples")
    noise: float = Field(0.05, ge=0, le=100, description="Gaussian, as a share of the target's standard deviation")
    draw: int = Field(0, ge=0, description="another number gives another table")

    @abstractmethod
    def formula(self, inputs: Floats) -> Floats:
        """Return the target without noise (rows,), from `inputs` (inputs, rows)."""

    def load(self) -> Dataset:
        """Draw the inputs with the seed `draw`, and add normal noise of `noise` times the formula's SD."""
        rng = np.random.default_rng(self.draw)
        low, high = np.array(list(self.ranges.values())).T
        inputs = rng.uniform(low, high, (self.rows, len(low))).T.copy()
        exact = self.formula(inputs)
        target = exact + self.noise * exact.std() * rng.standard_normal(self.rows)
        return Dataset(tuple(map(Column, self.ranges, inputs)), (Column("y", _rounded(target)),))


def _rounded(values: Floats) -> Floats:
    """Round to single precision, because the last digits of NumPy's sines and powers depend on the processor."""
    return values.astype(np.float32).astype(float)


class Friedman(_FromFormula):
    """Friedman 1991: 10 sin(πx₁x₂) + 20(x₃ − ½)² + 10x₄ + 5x₅, with five more inputs that have no effect."""

    name = "friedman"
    ranges: ClassVar = {f"x{k}": (0.0, 1.0) for k in range(1, 11)}

    def formula(self, inputs: Floats) -> Floats:
        """Return 10 sin(πx₁x₂) + 20(x₃ − ½)² + 10x₄ + 5x₅ for each row, from `inputs` (inputs, rows)."""
        a, b, c, d, e = inputs[:5]
        return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e


class Impedance(_FromFormula):
    """Friedman's second function: the impedance of a series circuit, from 4 inputs."""

    name = "impedance"
    ranges: ClassVar = {
        "resistance": (0, 100),
        "frequency": (40 * np.pi, 560 * np.pi),
        "inductance": (0, 1),
        "capacitance": (1, 11),
    }

    def formula(self, inputs: Floats) -> Floats:
        """Return √(R² + (ωL − 1/(ωC))²) for each row, from the inputs R, ω, L and C."""
        resistance, frequency, inductance, capacitance = inputs
        return np.hypot(resistance, frequency * inductance - 1 / (frequency * capacitance))


class Borehole(_FromFormula):
    """The flow of water through a borehole (Harper and Gupta 1983), from 8 inputs."""

    name = "borehole"
    ranges: ClassVar = {
        "radius": (0.05, 0.15),
        "reach": (100, 50_000),
        "upper transmissivity": (63_070, 115_600),
        "upper head": (990, 1110),
        "lower transmissivity": (63.1, 116),
        "lower head": (700, 820),
        "length": (1120, 1680),
        "conductivity": (9855, 12_045),
    }

    def formula(self, inputs: Floats) -> Floats:
        """Return the flow of water through the borehole for each row, without noise."""
        radius, reach, upper, upper_head, lower, lower_head, length, conductivity = inputs
        spread = np.log(reach / radius)
        resistance = 1 + 2 * length * upper / (spread * radius**2 * conductivity) + upper / lower
        return 2 * np.pi * upper * (upper_head - lower_head) / (spread * resistance)


class RobotArm(_FromFormula):
    """How far the tip of a flat arm of three segments is from its shoulder (after An and Owen 2001), from 5 inputs."""

    name = "robot-arm"
    ranges: ClassVar = {
        **{f"length {k}": (0.0, 1.0) for k in (1, 2, 3)},
        **{f"angle {k}": (0.0, 2 * np.pi) for k in (2, 3)},
    }

    def formula(self, inputs: Floats) -> Floats:
        """Return the distance from shoulder to tip, from three lengths and two angles in radians."""
        first, second, third, elbow, wrist = inputs
        return np.abs(first + second * np.exp(1j * elbow) + third * np.exp(1j * (elbow + wrist)))


class TwoSpirals(BuiltIn):
    """Two classes that wind around each other (after Lang and Witbrock 1988)."""

    name = "two-spirals"

    rows: int = Field(400, ge=10, le=2_000_000, description="samples")
    noise: float = Field(0.1, ge=0, le=100, description="Gaussian, as a share of the gap between the spirals")
    turns: float = Field(1.5, gt=0, le=100, description="of each spiral")
    draw: int = Field(0, ge=0, description="another number gives another table")

    def load(self) -> Dataset:
        """Draw noisy points (x, y) that lie in turn on the spirals A and B, with the seed `draw`."""
        rng, spiral = np.random.default_rng(self.draw), np.arange(self.rows) % 2
        angle = 2 * np.pi * self.turns * np.sqrt(rng.random(self.rows))  # evenly along the curve
        points = (1 - 2 * spiral) * (0.5 + angle / np.pi) * np.array([np.cos(angle), np.sin(angle)])
        x, y = _rounded(points + self.noise * rng.standard_normal(points.shape))
        return Dataset((Column("x", x), Column("y", y)), (Column("spiral", spiral.astype(float), ("A", "B")),))


class MackeyGlass(BuiltIn):
    """Mackey and Glass's chaotic series (1977). By default x(t + 6) is forecast from x(t), x(t − 6), ..., x(t − 18)."""

    name = "mackey-glass"
    lags = 4

    rows: int = Field(1000, ge=20, le=100_000, description="samples")
    every: int = Field(6, ge=1, le=20, description="units of time between samples")
    delay: int = Field(17, ge=1, le=100, description="τ in dx/dt = 0.2 x(t − τ) / (1 + x(t − τ)¹⁰) − 0.1 x(t)")

    def load(self) -> Dataset:
        """Integrate the equation by the trapezoidal rule from x = 1.2.

        Only + − × ÷ are used, so that every processor gives the same chaos.
        """
        fine, settling = 10, 300  # steps in a unit of time; units that are left out
        x, half = [1.2] * (self.delay * fine + 1), 0.5 / fine

        def inflow(value: float) -> float:
            fifth = value * value * value * value * value
            return 0.2 * value / (1 + fifth * fifth)

        for k in range((settling + self.rows * self.every) * fine):
            x.append((x[-1] * (1 - 0.1 * half) + half * (inflow(x[k]) + inflow(x[k + 1]))) / (1 + 0.1 * half))
        values = np.array(x[-self.rows * self.every * fine :: self.every * fine])
        return Dataset((), (Column("x", values, position=1),), layout=Layout(width=1, targets=(1,), series=True))


class _FromScikitLearn(BuiltIn):
    def load(self) -> Dataset:
        """Return the data set of this name that comes with scikit-learn, with its classes as labels if any."""
        from sklearn import datasets

        bunch = getattr(datasets, f"load_{self.name.replace('-', '_')}")()
        inputs = tuple(
            Column(str(name), values) for name, values in zip(bunch.feature_names, bunch.data.T.copy(), strict=True)
        )
        if "target_names" not in bunch:
            return Dataset(inputs, (Column("target", bunch.target.astype(float)),))
        return Dataset(inputs, (Column.of_labels("class", [str(bunch.target_names[k]) for k in bunch.target]),))


class Iris(_FromScikitLearn):
    """Fisher's irises: 150 rows, 4 inputs, 3 classes."""

    name = "iris"


class Wine(_FromScikitLearn):
    """Forina's wines (UCI): 178 rows, 13 inputs, 3 classes."""

    name = "wine"


class BreastCancer(_FromScikitLearn):
    """Wolberg, Street and Mangasarian's Wisconsin diagnoses (UCI): 569 rows, 30 inputs, 2 classes."""

    name = "breast-cancer"


class Diabetes(_FromScikitLearn):
    """Disease progression, from Efron et al. 2004: 442 rows, 10 inputs, a number to predict."""

    name = "diabetes"


class Digits(_FromScikitLearn):
    """Alpaydin and Kaynak's handwritten digits (UCI): 1,797 rows, 64 inputs, 10 classes."""

    name = "digits"


BUILT_IN: dict[str, type[BuiltIn]] = {
    kind.name: kind
    for kind in (
        TwoSines,
        Xor,
        Parity,
        Friedman,
        Impedance,
        Borehole,
        RobotArm,
        TwoSpirals,
        MackeyGlass,
        Iris,
        Wine,
        BreastCancer,
        Diabetes,
        Digits,
    )
}
