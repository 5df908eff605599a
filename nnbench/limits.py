"""Lists the sizes past which input is refused, before the memory is taken."""

from dataclasses import dataclass

from nnbench.errors import UserError


@dataclass(frozen=True)
class Limit:
    """The largest amount of something that is accepted, with the advice (`mend`) for a user who exceeds it."""

    most: int
    what: str
    mend: str

    def check(self, amount: int) -> None:
        """Raise UserError, with the advice, if the amount exceeds the limit."""
        if amount > self.most:
            raise UserError(f"{amount:,} {self.what} is past the limit of {self.most:,}. {self.mend}")


CONFIG_BYTES = Limit(1_000_000, "bytes in a config", "Is this a data file? A config names its data.")
CONFIG_VALUES = Limit(100_000, "values in a config with its aliases expanded", "Use fewer aliases.")
CONFIG_DEPTH = Limit(20, "levels of nesting in a config", "Does an alias refer to itself?")
TABLE_BYTES = Limit(2_000_000_000, "bytes in a table (unpacked)", "Keep fewer rows or columns.")
TABLE_CELLS = Limit(50_000_000, "cells in a table", "Keep fewer rows or columns; clear stray far-off cells.")
ENCODED_CELLS = Limit(100_000_000, "cells after one-hot coding", "Ignore the columns with most categories.")
CLASSES = Limit(1_000, "classes", "Is the target a number or free text?")
WEIGHTS = Limit(1_000_000, "weights in a network", "Use fewer hidden units or inputs.")
POPULATION = Limit(100_000, "individuals in a population", "Use a smaller population.")
POPULATION_WEIGHTS = Limit(50_000_000, "population × weights", "Use a smaller population or network.")
MATRIX_WEIGHTS = Limit(5_000, "weights for lm, prune or full-covariance cmaes", "Use lbfgs, or a smaller network.")
FOREST_ROWS = Limit(30_000, "rows for forest", "Use boosting, which is fast on long tables.")
SVR_ROWS = Limit(5_000, "rows for svr", "Use boosting, which is fast on long tables.")
GP_ROWS = Limit(2_000, "rows for gp", "Use boosting, which is fast on long tables.")
QUADRATIC_INPUTS = Limit(40, "inputs for quadratic", "Use linear, or fewer inputs.")
LAGS = Limit(1_000, "lags and inputs in a row of a series", "List fewer lags, as in [1, 2, 24, 168].")
LONGEST_LAG = Limit(20_000, "steps in a lag", "Use shorter lags; the dates already give the season.")
HORIZON = Limit(400, "steps in a horizon", "Use a shorter one; `forecast --steps` goes on past it.")
SERIES_CELLS = Limit(
    25_000_000,
    "steps × (60 + lags and inputs + 4 × horizon) of a series",
    "Use fewer lags, a shorter horizon, or only the later rows.",
)
FORECAST_STEPS = Limit(20_000, "steps in a forecast", "Ask for fewer, or train on longer steps.")
DIMENSIONS = Limit(10_000, "dimensions of a function", "Use fewer dimensions.")
SOURCE_BYTES = Limit(1_000_000, "bytes in a function's file", "Is this a data file?")
SHEET_COLUMNS = Limit(16_384, "columns in a sheet", "Export to .m or .py, or export a single network.")
WORKBOOK_WEIGHTS = Limit(500_000, "weights in a workbook", "Export to .m or .py, or export a single network.")
SWEEP_POINTS = Limit(1_000, "settings in a sweep", "Sweep fewer keys or values.")
RUNS = Limit(200_000, "runs in a study", "Use fewer seeds or a smaller sweep.")
