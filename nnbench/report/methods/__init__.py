"""This package writes the sections on the data, the methods and the set-up from what the runs recorded.

Start with `Methods`, which names the module of each section.
"""

from nnbench.analysis.analyse import Analysis
from nnbench.report.methods.algorithms import algorithms
from nnbench.report.methods.citing import Citing
from nnbench.report.methods.problems import problems
from nnbench.report.methods.setup import setup
from nnbench.report.wording import Words


class Methods:
    """The blocks of the three sections, and the sources that they cite in the order of their first citation."""

    def __init__(self, analysis: Analysis, words: Words) -> None:
        """Word the sections `data`, `algorithms` and `setup`, and collect the `sources` that they cite."""
        citing = Citing(words)
        self.data = list(problems(analysis, citing))
        self.algorithms = list(algorithms(analysis.study, citing))
        self.setup = list(setup(analysis, citing))
        self.sources = citing.sources
