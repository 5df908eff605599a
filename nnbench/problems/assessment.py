"""These types describe a handed-over model for the report: its held-out scores, inputs, equations and forecast."""

from nnbench.frozen import Frozen


class Influence(Frozen):
    """How much one input matters to the best model, and how the model responds to it."""

    name: str
    importance: float  # how much worse the score gets on held-out rows when this input is shuffled
    spread: float  # its standard deviation over the seeds
    grid: list[float] | list[str] = []  # for the leading inputs: some of its values,
    response: list[list[float]] = []  # and for each the mean estimate of each target or class


class FutureForecast(Frozen):
    """The best model's forecast past the end of its series, with the last values before it."""

    past_times: list[float]  # in seconds since 1970 if `dated`, else row numbers
    past: list[float]
    times: list[float]
    values: list[float]
    low: list[float]
    high: list[float]
    level: float
    dated: bool


class Factor(Frozen):
    """A column as it appears in an equation: plain, transformed, or as the indicator of one label."""

    name: str
    label: str | None = None  # it is 1 in rows with this label, and else 0; on the left, the score of this class
    power: float | None = None  # of the value plus `shift`; 0 stands for the logarithm
    shift: float = 0.0


class Term(Frozen):
    coefficient: float
    factors: list[Factor]  # none for the intercept


class Equation(Frozen):
    left: Factor
    terms: list[Term]
    digits: int  # that the coefficients need, since large terms may nearly cancel
    is_floored: bool = False  # the model gives 0 where the equation is negative


class ModelAssessment(Frozen):
    """What the report tells of a model: how it scores on held-out rows, what it relies on, and how it was made."""

    members: int  # the runs that were sound enough for it
    rows: int = 0  # that have an out-of-sample prediction
    scores: dict[str, float] = {}  # by Score.key, from the members that never saw each row
    confusion: list[list[int]] = []  # of those rows, for classes: the counts of (true, predicted)
    equations: list[Equation] = []  # of a linear model or a response surface
    drifts: bool = False  # later rows drift away from earlier ones
    drift_growth: float | None = 1.0  # by which that drift will raise the judging error after the table's end, if known
    influence_score: str | None = None  # the Score.key that importances count in
    influences: list[Influence] = []  # most important first
    refitted: int = 0  # the file holds this many networks trained again on all rows, in place of the scored members
    tuning_rows: int = 0  # of a reference's final fit: those that only tuned it or stopped it
    trust: float | None = None  # of a forecast: the share of the networks' correction that is added to the linear part
    smoothing: float = 0.0  # of a forecast: the weight of exponential smoothing beside the linear part
    lost_smoothing: bool = False  # of a forecast: it was scored with smoothers, which would miss its last fit's cycle
    outlook: FutureForecast | None = None  # of a forecast

    @property
    def members_in_file(self) -> int:
        """The number of members that the model's file holds."""
        return self.refitted or self.members
