"""What a verdict can say, as facts. Each class has an entry of its name in the report's catalogues."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from nnbench.analysis.claims import Judged
from nnbench.data.scores import Score
from nnbench.notes import Note

if TYPE_CHECKING:
    from nnbench.analysis.kinds.functions import Suite

Labels = tuple[str, ...]
# Why a pair has no winner: under five seeds, within the margin, under the usual 30 seeds, more seeds would tell, more
# rows would, or hardly anything.
Case = Literal["few", "equal", "unusual", "seeds", "rows", "close"]


@dataclass(frozen=True)
class NoResult:
    pass


@dataclass(frozen=True)
class Unrivalled:
    algorithm: str
    functions: int


@dataclass(frozen=True)
class ReferenceHolds:
    """A model that is no network is ahead of this network or, on a series, not clearly behind it."""

    reference: str
    network: str
    standing: Literal["wins", "ahead", "level"]


@dataclass(frozen=True)
class Lead:
    best: str
    score: Score
    by_mean: bool
    value: float
    level: Labels  # those with the same score
    standing: Literal["clear", "open", "untested", "alone"]


@dataclass(frozen=True)
class Gap:
    """Between two algorithms. The gain is a share of the second's score or, with `points`, a plain difference."""

    first: str
    second: str
    score: Score
    by_mean: bool
    values: tuple[float, float]
    gain: float
    interval: tuple[float, float] | None
    points: bool
    is_paired: bool  # by seed, as all tests are but the rank-sum test
    won: int
    tied: int
    seeds: int
    p: float
    case: Case | None  # none where the first wins
    needed: int  # seeds, in that case
    margin: float
    tests: int  # that were corrected together
    floor: float | None  # errors below it tie; given if both algorithms are mostly there


@dataclass(frozen=True)
class MoreSeeds:
    """Some pair is undecided, and the study has fewer seeds than is usual."""

    needed: int


@dataclass(frozen=True)
class FailsLess:
    first: str
    second: str
    failures: tuple[int, int]
    p: float


@dataclass(frozen=True)
class Standing:
    algorithm: str
    beats: Labels
    loses_to: Labels = ()
    equals: Labels = ()
    undecided: Labels = ()
    is_focus: bool = False  # it is the proposed algorithm, or else the best


@dataclass(frozen=True)
class Tuned:
    settings: dict[str, dict[str, str]]  # for each method that a sweep has varied, the values that were chosen
    criterion: Score


@dataclass(frozen=True)
class Reached:
    runs: dict[str, tuple[int, int]]  # those that met the target, and all


@dataclass(frozen=True)
class Sooner:
    first: str
    second: str
    evaluations: tuple[float, float]  # expected
    decided: bool
    p: float


@dataclass(frozen=True)
class Sizes:
    units: dict[str, tuple[float, int]]  # kept, and given


@dataclass(frozen=True)
class WildRuns:
    """A few runs make much of these algorithms' means."""

    algorithms: Labels


@dataclass(frozen=True)
class Setbacks:
    """For each algorithm that has any: such runs, and all its runs."""

    failed: dict[str, tuple[int, int]]
    infeasible: dict[str, tuple[int, int]]


@dataclass(frozen=True)
class Starved:
    algorithms: Labels


@dataclass(frozen=True)
class Claims:
    source: str | None
    consistent: int
    better: int
    worse: int
    unjudged: int


@dataclass(frozen=True)
class Ranks:
    best: Labels
    mean_rank: float
    problems: int
    functions: bool
    shifted: bool  # twins stand in for their originals
    friedman: bool  # else the sign test
    p: float
    differ: bool
    critical_difference: float
    behind: Labels
    standing_in: Labels  # problems that count in place of their other variants


@dataclass(frozen=True)
class Tallies:
    algorithm: str
    problems: int
    against: dict[str, tuple[int, int, int]]  # its wins, undecided pairs and losses


@dataclass(frozen=True)
class CentreBias:
    biased: dict[str, float]
    doubtful: Labels  # by their means, but not by their medians
    unbiased: Labels


@dataclass(frozen=True)
class Shift:
    """Who leads with the optimum at the centre, and who leads once it has moved."""

    before: str
    after: str
    place: int  # of the first, after the shift


Finding = (
    NoResult | ReferenceHolds | Lead | Gap | FailsLess | Standing | Tuned | Reached | Sooner | Sizes | WildRuns
    | Setbacks | Starved | Claims | Judged | Ranks | Tallies | CentreBias | Shift | Unrivalled | MoreSeeds
)  # fmt: skip


@dataclass(frozen=True)
class Upshot:
    """A verdict without its figures: how the proposed algorithm, or else the best, stands to the others."""

    algorithm: str
    is_proposed: bool
    leader: str
    score: Score | None  # none over several problems, where mean ranks and Nemenyi's critical difference decide
    beats: Labels
    loses_to: Labels
    undecided: Labels


@dataclass(frozen=True)
class Verdict:
    about: Literal["problem", "tables", "suite", "functions"]
    findings: list[Finding]
    label: str = ""  # of the problem
    suite: "Suite | None" = None
    upshot: Upshot | None = None


@dataclass(frozen=True)
class Concern:
    """What a referee would hold against the comparison."""

    kind: str  # its entry under `audit` in the catalogues
    algorithms: dict[str, float] = field(default_factory=dict)  # each with its amount, where the kind has one
    names: tuple[str, ...] = ()
    count: int = 0
    score: Score | None = None
    doubt: Note | None = None
    places: tuple[str, ...] = ()  # the problems that it concerns, unless it concerns all of their sort
