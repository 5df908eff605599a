"""Chooses a transform for a column. A transform is a power, where 0 stands for the logarithm, or None."""

import numpy as np

from nnbench.arrays import Floats

MOST_ROWS = 300  # these settle a target's power

_SKEWED = 1.0
_FEW_VALUES = 6  # a few levels gain nothing from a transform
_LOGARITHMIC_STEP = 4
_WIDE = 20  # the ratio of high to low values from which a power is considered


def shift_for(values: Floats) -> float:
    """Return what to add before a transform: 0 if all values are positive, and else half of a small positive value.

    Zeros need a shift, and this one keeps them close to the other values.
    """
    return 0.0 if values.min() > 0 else float(np.quantile(values[values > 0], 0.05)) / 2


def for_input(values: Floats) -> float | None:
    """Return 0 (the log) or 0.5 (the square root), whichever leaves less skew, if the values have a long upper tail.

    Return None if they have none, or if neither transform takes out enough of the skew. Levels that were planned on a
    logarithmic scale, such as 1, 10 and 100, get the log, also beside a control at 0.
    """
    values = values[~np.isnan(values)]
    levels = np.unique(values)
    doses = levels[levels != 0]
    if len(doses) > 2 and doses[0] > 0 and (doses[1:] >= _LOGARITHMIC_STEP * doses[:-1]).all():
        return 0.0
    if values.min() < 0 or _skewness(values) < _SKEWED or len(levels) < _FEW_VALUES:
        return None
    shifted = values + shift_for(values)
    skew_after = {0.0: abs(_skewness(np.log(shifted))), 0.5: abs(_skewness(np.sqrt(shifted)))}
    power = min(skew_after, key=skew_after.__getitem__)
    return power if skew_after[power] < 0.6 * _skewness(values) else None


def spans_decades(values: Floats) -> bool:
    """Return whether the values are positive and skewed, and the high ones are over 20 times the low ones."""
    low, high = np.quantile(values, [0.02, 0.98])
    return bool(values.min() > 0 and high > _WIDE * low and _skewness(values) > _SKEWED)


def for_target(values: Floats, inputs: Floats) -> float | None:
    """Return the power with the highest Box-Cox likelihood, or None if no transform is best.

    Skew alone cannot tell: a log helps where the noise grows with the target, and harms where it does not. The
    residuals are the leave-one-out errors of a kernel ridge regression, a quick stand-in for the network.
    """
    candidates = (None, 0.5, 0.25, 0.0)
    relative = values / np.exp(np.log(values).mean())  # then the likelihood needs no Jacobian
    targets = np.column_stack([np.log(relative) if p == 0 else relative ** (p or 1) / (p or 1) for p in candidates])
    targets -= targets.mean(axis=0)
    inputs = (inputs - inputs.mean(axis=0)) / (inputs.std(axis=0) + 1e-12)
    # Inputs count by how much they bear on the target.
    inputs *= np.sqrt(np.abs(inputs.T @ targets[:, 2]) / len(values) / (targets[:, 2].std() + 1e-300) + 0.02)
    products = inputs @ inputs.T / max((inputs**2).mean(axis=0).sum(), 1e-12)
    squares = products.diagonal() + products.diagonal()[:, None] - 2 * products
    spectrum, basis = np.linalg.eigh(1 + products + np.exp(-squares / 2))
    errors = []
    for ridge in np.logspace(-5, 1, 7):
        inverse = basis / (spectrum + ridge) @ basis.T
        errors.append(((inverse @ targets / inverse.diagonal()[:, None]) ** 2).mean(axis=0))
    return candidates[int(np.min(errors, axis=0).argmin())]


def _skewness(values: Floats) -> float:
    centred = (values - values.mean()) / (values.std() or 1.0)
    return float((centred * centred * centred).mean())
