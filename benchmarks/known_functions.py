"""Made-up tables whose truth is known, for benchmarks/settings.py.

Each function takes points (rows, inputs) of the unit box, and is to be maximised. The constants of the search were
chosen on TUNING. The figures in the docs are those of HELD_OUT.
"""

from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import pandas as pd


def stretched(x, lows, highs):
    return (np.array(lows) + x * (np.array(highs) - np.array(lows))).T


def tilted_bowl(x):
    centred = x - [0.6, 0.35, 0.7, 0.45, 0.3, 0.55]
    return -(centred**2 @ [3, 2, 1.5, 1, 0.5, 0.2]) - 1.5 * centred[:, 0] * centred[:, 1]


def two_peaks(x):
    higher, lower = ((x - centre) ** 2 for centre in ([0.7, 0.3, 0.6, 0.4], [0.25, 0.7, 0.3, 0.6]))
    return np.exp(-4 * higher.sum(axis=1)) + 0.7 * np.exp(-6 * lower.sum(axis=1))


def friedman(x):
    return 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]


def rosenbrock(x):
    z = 3 * x - 1.5
    return -np.log1p((100 * (z[:, 1:] - z[:, :-1] ** 2) ** 2 + (1 - z[:, :-1]) ** 2).sum(axis=1) / 100)


def waves(x):
    return np.sin(4 * x[:, 0] + 2 * x[:, 1]) + np.cos(3 * x[:, 2] - 2 * x[:, 3]) + x[:, 4] * (1 - x[:, 5])


def reaction(x):
    """The yield of an intermediate product, which heat and time first form and then destroy."""
    forming, time = np.exp(2 * x[:, 0] + x[:, 2] - 1), 0.2 + 2 * x[:, 1]
    return 100 * (1 - np.exp(-forming * time)) * np.exp(-0.05 * np.exp(3 * x[:, 0]) * time * (1.3 - x[:, 3]))


def branin(x):
    a, b = stretched(x, [-5, 0], [10, 15])
    return -((b - 5.1 / (4 * np.pi**2) * a**2 + 5 / np.pi * a - 6) ** 2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a))


def dome(x):
    return np.cos(2.5 * (x - [0.35, 0.6, 0.5])).prod(axis=1)


def camel(x):
    a, b = stretched(x, [-1.5, -1], [1.5, 1])
    return -((4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + (4 * b**2 - 4) * b**2)


def ishigami(x):
    a, b, c = (2 * np.pi * x - np.pi).T
    return np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)


def hartmann(x):
    steepness = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    centres = [
        [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886],
        [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991],
        [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650],
        [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381],
    ]
    return np.exp(-(steepness * (x[:, None] - centres) ** 2).sum(axis=2)) @ [1, 1.2, 3, 3.2]


def styblinski_tang(x):
    z = 8 * x - 4
    return -(z**4 - 16 * z**2 + 5 * z).sum(axis=1) / 2


def dette_pepelyshev(x):
    curved = 4 * (x[:, 0] - 2 + 8 * x[:, 1] - 8 * x[:, 1] ** 2) ** 2 + (3 - 4 * x[:, 1]) ** 2
    logs = np.log1p(np.cumsum(x[:, 2:], axis=1)[:, 1:]) @ np.arange(4, 9)
    return -(curved + 16 * np.sqrt(x[:, 2] + 1) * (2 * x[:, 2] - 1) ** 2 + logs)


def wing_weight(x):
    lows, highs = [150, 6, -10, 16, 0.08, 2.5, 1700], [200, 10, 10, 45, 0.18, 6, 2500]
    area, aspect, sweep, pressure, thickness, load, weight = stretched(x, lows, highs)
    cosine = np.cos(np.radians(sweep))
    shape = area**0.758 * (aspect / cosine**2) ** 0.6 * (100 * thickness / cosine) ** -0.3
    return -(0.043 * shape * pressure**0.006 * (load * weight) ** 0.49 + 0.05 * area)


def ackley(x):
    z = 2 * (x - [0.65, 0.4, 0.55, 0.3, 0.6])
    return 20 * np.exp(-0.2 * np.sqrt((z**2).mean(axis=1))) + 0.3 * np.exp(np.cos(2 * np.pi * z).mean(axis=1))


def zakharov(x):
    z = 2 * x - 0.8
    weighted = z @ (0.5 * np.arange(1, 7)) / 3
    return -((z**2).sum(axis=1) + weighted**2 + weighted**4 / 4)


def borehole(x):
    lows, highs = [0.05, 100, 63070, 990, 63.1, 700, 1120, 9855], [0.15, 50000, 115600, 1110, 116, 820, 1680, 12045]
    radius, reach, upper, upper_head, lower, lower_head, length, conductivity = stretched(x, lows, highs)
    log = np.log(reach / radius)
    resistance = log * (1 + 2 * length * upper / (log * radius**2 * conductivity) + upper / lower)
    return 2 * np.pi * upper * (upper_head - lower_head) / resistance


def piston(x):
    """The time of a cycle, which is to be short."""
    lows, highs = [30, 0.005, 0.002, 1000, 90000, 290, 340], [60, 0.02, 0.01, 5000, 110000, 296, 360]
    mass, area, start, spring, pressure, outside, gas = stretched(x, lows, highs)
    force, energy = pressure * area + 19.62 * mass - spring * start / area, pressure * start * outside / gas
    volume = area / (2 * spring) * (np.sqrt(force**2 + 4 * spring * energy) - force)
    return -2 * np.pi * np.sqrt(mass / (spring + area**2 * energy / volume**2))


def dixon_price(x):
    z = 3 * x - 1
    return -((z[:, 0] - 1) ** 2 + (2 * z[:, 1:] ** 2 - z[:, :-1]) ** 2 @ np.arange(2, 7))


def levy(x):
    w = 1 + (6 * x - 3) / 4
    middle = ((w[:, :-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * w[:, :-1] + 1) ** 2)).sum(axis=1)
    return -(np.sin(np.pi * w[:, 0]) ** 2 + middle + (w[:, -1] - 1) ** 2 * (1 + np.sin(2 * np.pi * w[:, -1]) ** 2))


def alpine(x):
    z = 1 + 4 * x
    return (np.sqrt(z) * np.sin(z)).sum(axis=1) + np.sin(z[:, 0]) * np.sin(z[:, 1])


def shekel(x):
    """With three peaks, wider than the usual ones."""
    centres = [[0.4, 0.4, 0.4, 0.4], [0.8, 0.8, 0.8, 0.8], [0.3, 0.7, 0.3, 0.7]]
    return (1 / (((x[:, None] - centres) ** 2).sum(axis=2) + np.array([0.05, 0.1, 0.15]))).sum(axis=1)


def michalewicz(x):
    """With the steepness 1."""
    z = np.pi * x
    return (np.sin(z) * np.sin(np.arange(1, 4) * z**2 / np.pi) ** 2).sum(axis=1)


def goldstein_price(x):
    a, b = (4 * x - 2).T
    first = 1 + (a + b + 1) ** 2 * (19 - 14 * a + 3 * a**2 - 14 * b + 6 * a * b + 3 * b**2)
    return -np.log(first * (30 + (2 * a - 3 * b) ** 2 * (18 - 32 * a + 12 * a**2 + 48 * b - 36 * a * b + 27 * b**2)))


# Each with its number of inputs.
TUNING = {tilted_bowl: 6, two_peaks: 4, friedman: 6, rosenbrock: 5, waves: 8, reaction: 5, branin: 2, dome: 3}
TUNING |= {hartmann: 6, styblinski_tang: 4, dette_pepelyshev: 8, wing_weight: 7, ackley: 5, zakharov: 6}
TUNING |= {camel: 2, ishigami: 3}
HELD_OUT = {borehole: 8, piston: 7, dixon_price: 6, levy: 5, alpine: 6, shekel: 4, michalewicz: 3, goldstein_price: 2}
DESIGNS = ("independent", "linked", "mixture")
ROWS = (100, 50, 200)
NOISES = (0.1, 0.05, 0.25)  # as a share of the function's standard deviation over the rows


@dataclass(frozen=True)
class MadeUp:
    name: str
    table: pd.DataFrame  # the inputs, then y
    truth: Callable  # from a table with the inputs to y without noise
    spread: float  # the standard deviation of the truth over the rows
    noise: float


def made_up(function, design, draw):
    """Nine draws in a row give each number of rows with each noise."""
    name, inputs = f"{function.__name__}-{design}-{draw}", (TUNING | HELD_OUT)[function]
    rng, rows, unit = np.random.default_rng(crc32(name.encode())), ROWS[draw % 3], 100
    if design == "independent":
        x = rng.random((rows, inputs))
    elif design == "linked":  # near a plane of at most three dimensions
        causes = min(3, inputs - 1)
        x = rng.random((rows, causes)) @ rng.normal(size=(causes, inputs))
        x = (x - x.min(axis=0)) / np.ptp(x, axis=0) + rng.normal(0, 0.02, x.shape)
        x = (x - x.min(axis=0)) / np.ptp(x, axis=0)
    else:  # percentages; an equal share lies near the middle of the function's box
        x, unit = rng.dirichlet(np.full(inputs, 4.0), rows), 250 / inputs
    table = pd.DataFrame(100 * x).add_prefix("x").round(2)
    names = list(table)

    def truth(settings):
        return function(settings[names].to_numpy(float) / unit)

    spread = float(truth(table).std())
    noise = spread * NOISES[(draw + draw // 3) % 3]
    return MadeUp(name, table.assign(y=truth(table) + rng.normal(0, noise, rows)), truth, spread, noise)
