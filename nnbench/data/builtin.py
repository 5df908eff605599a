"""The data sets that need no file."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field

from nnbench.data.dataset import Column, Dataset
from nnbench.options import Options


class BuiltIn(Options):
    name: ClassVar[str]

    @abstractmethod
    def load(self) -> Dataset: ...


class TwoSines(BuiltIn):
    """y = sin(10πx) + sin(20πx), from Ning et al. 2008. Trained on all samples and tested between them."""

    name = "two-sines"

    start: float = Field(0.0, ge=-1e6, le=1e6, description="the lowest x")
    span: float = Field(0.1, ge=1e-6, le=1e6, description="the length of the range of x")
    points: int = Field(51, ge=3, le=5_000_000, description="evenly spaced samples")

    def load(self) -> Dataset:
        samples = np.linspace(self.start, self.start + self.span, self.points)
        x = np.concatenate([samples, (samples[1:] + samples[:-1]) / 2])
        y = np.sin(10 * np.pi * x) + np.sin(20 * np.pi * x)
        return Dataset((Column("x", x),), (Column("y", y),), fixed_test=self.points - 1, whole=True)


class Parity(BuiltIn):
    """Is the number of ones odd? Trained on all patterns; there are no test rows."""

    name = "parity"

    bits: int = Field(4, ge=2, le=20, description="inputs")

    def load(self) -> Dataset:
        bits = (np.arange(2**self.bits) >> np.arange(self.bits)[:, None] & 1).astype(float)
        inputs = tuple(Column(f"bit {n}", values) for n, values in enumerate(bits, start=1))
        return Dataset(inputs, (Column("odd", bits.sum(axis=0) % 2, ("0", "1")),), whole=True)


class Xor(BuiltIn):
    """Parity of two bits."""

    name = "xor"

    def load(self) -> Dataset:
        return Parity.parse({"bits": 2}).load()


class _FromScikitLearn(BuiltIn):
    def load(self) -> Dataset:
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
    kind.name: kind for kind in (TwoSines, Xor, Parity, Iris, Wine, BreastCancer, Diabetes, Digits)
}
