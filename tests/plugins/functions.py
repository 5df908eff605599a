"""One small optimizer as a plain function, in MATLAB and in Python, and ways to run it."""

from pathlib import Path

import numpy as np
import pytest

from nnbench.config.algorithms import AlgorithmReader, build
from nnbench.problems.function.objective import BoxObjective
from nnbench.search.budget import Budget
from nnbench.search.chain import minimise
from tests.helpers import needs_octave, write

# The lines FIRST and EACH, before the loop and in it, are for tests to fill.
MATLAB = """\
function [score, best] = Shrink(N, T, lb, ub, dim, fobj)
FIRST
best = lb + (ub - lb) .* rand(1, dim);
score = fobj(best);
for t = 1:T
    X = min(max(best + (ub - lb) .* randn(N, dim) * 0.3 * (1 - t / T), lb), ub);
    EACH
    for i = 1:N
        value = fobj(X(i, :));
        if value < score, score = value; best = X(i, :); end
    end
end
"""
PYTHON = """\
def Shrink(N, T, lb, ub, dim, fobj):
    FIRST
    best = lb + (ub - lb) * np.random.rand(dim)
    score = fobj(best)
    for t in range(1, T + 1):
        X = np.clip(best + (ub - lb) * np.random.randn(N, dim) * 0.3 * (1 - t / T), lb, ub)
        EACH
        for x in X:
            if (value := fobj(x)) < score:
                score, best = value, x
import numpy as np
"""


class Language:
    def __init__(self, suffix, template, nothing):
        self.suffix, self._template, self._nothing = suffix, template, nothing

    def pick(self, matlab, python):
        return matlab if self.suffix == ".m" else python

    def write(self, first=None, each=None, header="N, T, lb, ub, dim, fobj", name="Shrink"):
        """`first` and `each` are pairs of a line in MATLAB and one in Python."""
        source = self._template.replace("N, T, lb, ub, dim, fobj", header)
        for mark, lines in (("FIRST", first), ("EACH", each)):
            source = source.replace(mark, self.pick(*lines) if lines else self._nothing)
        return str(write(name + self.suffix, source))


IN_MATLAB, IN_PYTHON = Language(".m", MATLAB, ""), Language(".py", PYTHON, "pass")
in_both_languages = pytest.mark.parametrize(
    "language", [pytest.param(IN_MATLAB, marks=needs_octave, id="matlab"), pytest.param(IN_PYTHON, id="python")]
)


class Run:
    """A config's entry on a bowl that keeps every point that it is asked about."""

    def __init__(self, entry, seed=0, low=(-4.0,) * 3, high=(4.0,) * 3, **budget):
        reader = AlgorithmReader(Path())
        algorithm = reader.read({"file": entry} if isinstance(entry, str) else entry)
        stages = [build(stage, reader.plugins) for stage in algorithm.stages]
        asked = []

        def bowl(points):
            asked.extend(points.copy())
            return ((points - 1) ** 2).sum(axis=1)

        limits = Budget.parse(budget or {"evaluations": 91})
        self.found = minimise(BoxObjective(bowl, low, high), stages, limits, seed, algorithm.keys.restarts)
        self.points = np.array(asked)
        self.spent = self.found.iterations, self.found.evaluations, self.found.stop
