"""Each class here is one fact that a verdict or the audit can state. The report words them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from nnbench.analysis.claims import Judged
from nnbench.analysis.standing import Standing
from nnbench.data.scores import Score
from nnbench.notes import Note

if TYPE_CHECKING:
    from nnbench.analysis.kinds.functions import SuiteResults

Labels = tuple[str, ...]
LeadKind = Literal["clear", "open", "untested", "shared", "linear_predictor", "alone"]
Unit = Literal["percent", "points", "plain"]
GapOutcome = Literal[
    "better",
    "better_in_most_runs",  # by the test, although its figure is not the better one
    "fails_less",
    "not_comparable",
    "same_figure",
    "below_floor",  # both figures are below the target, under which errors tie
    "too_few_runs",
    "equal",  # the gain and its whole interval lie within the margin
    "undecided",
]
Remedy = Literal["usual_seeds", "more_seeds", "more_rows", "nothing"]


@dataclass(frozen=True)
class NoResult:
    """No algorithm has a result on the problem."""


@dataclass(frozen=True)
class Unrivalled:
    """Only one algorithm ran on the study's functions, so there is nothing to compare."""

    algorithm: str
    functions: int


@dataclass(frozen=True)
class ReferenceHolds:
    """A model that is no network is ahead of this network or, on a series, not clearly behind it."""

    reference: str
    network: str
    kind: Literal["wins", "ahead", "level"]


@dataclass(frozen=True)
class Lead:
    """The leaders of `standing` have the best figure on one problem. `kind` says how sure that lead is."""

    standing: Standing
    kind: LeadKind
    is_only_algorithm: bool


@dataclass(frozen=True)
class Gap:
    """The difference between two algorithms on one problem, and the outcome of its test.

    The first is the winner or, without one, the algorithm with the better figure.
    """

    first: str
    second: str
    outcome: GapOutcome
    score: Score
    by_mean: bool
    values: tuple[float, float]
    gain: float  # of the first value over the second
    interval: tuple[float, float] | None
    unit: Unit  # of the gain and its interval; a percentage is of the second value
    is_paired: bool  # by seed, as all tests are but the rank-sum test
    won: int
    tied: int
    seeds: int
    failures: tuple[int, int]
    p: float
    uncorrected_p: float
    tests: int  # that were corrected together
    margin: float
    floor: float
    remedy: Remedy | None  # if it is undecided
    needed_seeds: int
    has_unshared_seeds: bool  # one ran under seeds that the other did not, and those are left out of the values

    @property
    def winner(self) -> str:
        """The label of the significantly better algorithm, or an empty text if there is none."""
        return self.first if self.outcome in ("better", "better_in_most_runs", "fails_less") else ""

    def rival(self, label: str) -> str:
        """Return the label of the pair's other algorithm."""
        return self.second if label == self.first else self.first


@dataclass(frozen=True)
class MoreSeeds:
    """Some pair is undecided, and the study has fewer seeds than is usual."""

    needed: int


@dataclass(frozen=True)
class Outcomes:
    """The many rivals of the proposed algorithm, or else of the best one, grouped by the outcome of their tests."""

    algorithm: str
    beats: Labels
    loses_to: Labels
    equals: Labels
    undecided: Labels


@dataclass(frozen=True)
class OtherWins:
    """The significant wins among the algorithms other than the standing's focus."""

    beaten: dict[str, list[str]]  # by the winner


@dataclass(frozen=True)
class Tuned:
    """A sweep chose these settings, by this criterion."""

    settings: dict[str, dict[str, str]]  # for each method that a sweep has varied, the values that were chosen
    criterion: Score
    has_failures: bool = False  # some runs of some setting have no result


@dataclass(frozen=True)
class Reached:
    """The number of each algorithm's runs that met the target."""

    runs: dict[str, tuple[int, int]]  # those that met the target, and all


@dataclass(frozen=True)
class Sooner:
    """The cost to reach the target, for two algorithms. If the test has a winner, that is the first."""

    first: str
    second: str
    evaluations: tuple[float, float]  # expected
    outcome: Literal["sooner", "sooner_by_ranks", "not_sooner"]  # by ranks: although it is expected to cost more
    p: float


@dataclass(frozen=True)
class Sizes:
    """The median number of hidden units that each algorithm kept, for those that choose their network's size."""

    units: dict[str, tuple[float, int]]  # kept, and given


@dataclass(frozen=True)
class WildRuns:
    """A few outlying runs move these algorithms' means by much."""

    algorithms: Labels


@dataclass(frozen=True)
class Setbacks:
    """The runs that failed or found no feasible design, as (such runs, all runs) for each algorithm that has any."""

    failed: dict[str, tuple[int, int]]
    infeasible: dict[str, tuple[int, int]]


@dataclass(frozen=True)
class Starved:
    """These algorithms have a stage that got hardly any steps in most runs."""

    algorithms: Labels
    places: Labels = ()  # the problems, unless it holds on all on which they ran


@dataclass(frozen=True)
class Claims:
    """The counts of the published figures that our runs agree with, beat, fall short of, or cannot judge."""

    source: str | None
    consistent: int
    better: int
    worse: int
    unjudged: int


@dataclass(frozen=True)
class Ranks:
    """The mean ranks over several problems, and the test of whether they differ."""

    standing: Standing
    problems: int
    functions: bool
    shifted: bool  # twins stand in for their originals
    friedman: bool  # else the sign test
    p: float
    differ: bool
    critical_difference: float
    standing_in: Labels  # problems that count in place of their other variants


@dataclass(frozen=True)
class Unranked:
    """The algorithms that the ranks before this finding leave out, because they did not run on all those problems."""

    algorithms: Labels


@dataclass(frozen=True)
class Tallies:
    """One algorithm's record against each rival in the tests on the single problems."""

    algorithm: str
    problems: int
    against: dict[str, tuple[int, int, int]]  # its wins, undecided pairs and losses


@dataclass(frozen=True)
class CentreBias:
    """The algorithms, grouped by whether they do much worse once the optimum leaves the centre of the box."""

    biased: dict[str, float]
    doubtful: Labels  # by their means or by their medians, but not by both
    unbiased: Labels
    has_smaller_budgets: bool = False  # which were left out


@dataclass(frozen=True)
class LeaderAfterShift:
    """The leader with the optimum at the centre, and the leaders once it has moved."""

    before: str
    after: Labels
    place: int  # of the first, after the shift
    without_variants: bool = False  # the study has some, and they are not counted


Finding = (
    NoResult | ReferenceHolds | Lead | Gap | Outcomes | OtherWins | Tuned | Reached | Sooner | Sizes | WildRuns
    | Setbacks | Starved | Claims | Judged | Ranks | Tallies | CentreBias | LeaderAfterShift | Unrivalled | MoreSeeds
    | Unranked
)  # fmt: skip


@dataclass(frozen=True)
class Verdict:
    """The findings on one problem, or over several, in the order in which they are reported."""

    about: Literal["problem", "tables", "suite", "functions"]
    findings: list[Finding]
    label: str = ""  # of the problem
    suite: "SuiteResults | None" = None
    standing: Standing | None = None
    gaps: list[Gap] = field(default_factory=list)  # between the standing's focus and each rival, the best rival first


@dataclass(frozen=True)
class Concern:
    """One thing that a referee would hold against the comparison."""

    kind: str  # its entry under `audit` in the catalogues
    algorithms: dict[str, float] = field(default_factory=dict)  # each with its amount, where the kind has one
    names: tuple[str, ...] = ()
    count: int = 0
    score: Score | None = None
    doubt: Note | None = None
    places: tuple[str, ...] = ()  # the problems that it concerns, unless it concerns all
    elsewhere: tuple[str, ...] = ()  # further problems on which it holds, with other figures
