"""Pairs, gaps and standings name the better algorithm, whichever way the score runs and whoever is listed first."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from nnbench.analysis import findings
from nnbench.analysis.gaps import gaps_frame
from nnbench.analysis.standing import LINEAR_PREDICTOR, standing_on
from nnbench.analysis.statistics.pairs import TO_TARGET, tally
from nnbench.analysis.target import expected_running_time
from nnbench.data.split import Split
from nnbench.problems.result import Shares
from nnbench.search.budget import Budget, Spent
from tests.analysis.made_up import FOREST, made_up_function, with_spec
from tests.analysis.sides import (
    ERRORS,
    either_order,
    either_score,
    found,
    judged_with,
    pairs_on,
    shown,
    verdict_of,
    with_errors,
)

LEADS = np.array([0.09, 0.12, 0.08, 0.11, -0.01, 0.13, 0.1, 0.07, 0.14])
ZIGZAG = np.tile([1.0, -1.0], 15)


def gap_of(errors, *arguments, **options):
    [gap] = verdict_of(with_errors(errors, *arguments, **options)).gaps
    return gap


def in_unit(lead, of, score):
    """A gain is a share of the rival's error, or a number of points of accuracy."""
    return lead / of if score == "test_rmse" else lead


@either_score
@either_order
def test_a_pair_gives_the_first_less_the_second_in_the_scores_own_direction(score, order):
    errors = {"good": ERRORS, "poor": ERRORS + LEADS}
    [pair] = pairs_on(with_errors(errors, score, order, resampled=True))
    first, second = (shown(errors[label], score) for label in (pair.first, pair.second))
    error = np.sqrt((1 / 9 + 15 / 70) * LEADS.var(ddof=1))
    assert (pair.first, pair.second) == ("good", "poor")[::order]
    assert pair.difference == approx((first - second).mean())
    assert (pair.low, pair.high) == approx(stats.t.interval(0.95, 8, pair.difference, error))
    assert (pair.winner, pair.won, pair.tied, pair.lost) == ("good", *(8, 0, 1)[::order])
    assert (pair.effect > 0.5) == (pair.first == "good")
    assert (tally([pair], "good"), tally([pair], "poor")) == ((1, 0, 0), (0, 0, 1))


@either_score
@either_order
def test_a_seed_is_lost_by_whoever_fails_alone_on_it(score, order):
    errors = {"steady": [None, None, *[0.3] * 14], "shaky": [None, 0.1, 0.1, 0.3, *[None] * 12]}
    [pair] = pairs_on(with_errors(errors, score, order))
    assert (pair.won, pair.tied, pair.lost) == (12, 2, 2)[::order]
    assert (pair.failed_first, pair.failed_second) == (2, 13)[::order]
    gap = gap_of(errors, score, order)
    assert (gap.winner, gap.outcome, gap.won, gap.failures) == ("steady", "fails_less", 12, (2, 13))


@either_score
@either_order
def test_the_blocks_of_test_rows_enter_the_crossed_test_on_the_side_of_their_seed(score, order):
    """Each seed tests two of four blocks. A block's lead is the same in every seed, so all its luck lasts."""
    leads, tested = np.array([0.1, 0.2, 0.3, 0.4]), [[0, 1], [2, 3], [0, 2], [1, 3], [0, 3], [1, 2]]
    problem = with_errors({"good": [0.1] * 6, "poor": 0.1 + leads[tested].mean(axis=1)}, score, order, resampled=True)
    for entry in problem.tried:
        for run, blocks in zip(entry.runs, tested, strict=True):
            own = shown(0.1 + leads[blocks] * (entry.label == "poor"), score)
            run.__dict__["shares"] = Shares(blocks=blocks, rows=[2, 2], of_score={score: list((own - own.mean()) / 2)})
    [pair] = pairs_on(problem)
    assert (pair.test, pair.result.row_variance) == ("crossed", approx(2.5 * stats.sem(leads) ** 2))


@either_score
@either_order
def test_the_gain_and_its_interval_are_the_winners_lead(score, order):
    gap = gap_of({"good": ERRORS, "poor": ERRORS + LEADS}, score, order, resampled=True)
    lead, error = LEADS.mean(), np.sqrt((1 / 9 + 15 / 70) * LEADS.var(ddof=1))
    assert (gap.first, gap.second, gap.outcome, gap.won) == ("good", "poor", "better", 8)
    assert gap.values == approx((shown(0.15, score), shown(0.15 + lead, score)))
    assert gap.gain == approx(in_unit(lead, 0.15 + lead, score))
    assert gap.interval == approx(in_unit(np.array(stats.t.interval(0.95, 8, lead, error)), 0.15 + lead, score))


@either_score
@either_order
def test_the_resampled_interval_of_a_gain_in_the_median_agrees_with_scipys(score, order):
    good = np.linspace(0.1, 0.2, 30)
    poor = good + np.random.default_rng(0).uniform(0.05, 0.15, 30)

    def gain(first, second, axis=-1):
        return in_unit(np.median(second, axis) - np.median(first, axis), np.median(second, axis), score)

    gap = gap_of({"good": good, "poor": poor}, score, order)
    ends = stats.bootstrap((good, poor), gain, paired=True, method="percentile", n_resamples=2000, random_state=1)
    assert gap.gain == approx(gain(good, poor))
    assert gap.interval == approx(tuple(ends.confidence_interval), rel=0.05)


@either_order
@pytest.mark.parametrize("resampled", [False, True])
@pytest.mark.parametrize("failing", ["good", "poor"])
def test_figures_of_different_seeds_get_no_interval(order, resampled, failing):
    errors = {"good": list(ERRORS), "poor": list(ERRORS + LEADS)}
    errors[failing][4] = None
    assert gap_of(errors, order=order, resampled=resampled).interval is None


@either_order
def test_no_gain_in_an_error_exceeds_the_whole_error(order):
    gap = gap_of({"good": ERRORS / 100, "poor": ERRORS}, order=order, resampled=True)
    assert gap.interval[0] < gap.gain < gap.interval[1] == 1


@either_score
@either_order
def test_without_a_winner_the_better_figure_comes_first(score, order):
    gap = gap_of({"ahead": 0.3 + 0.1 * ZIGZAG, "behind": 0.31 - 0.1 * ZIGZAG}, score, order, resampled=True)
    assert (gap.first, gap.winner, gap.outcome) == ("ahead", "", "undecided")
    assert gap.interval[0] < 0 < gap.gain < gap.interval[1]


@either_score
@either_order
def test_a_winner_whom_the_median_hides_is_shown_by_the_mean(score, order):
    good = np.array([0.1] * 14 + [0.5] * 2 + [0.6] * 14)
    gap = gap_of({"good": good, "poor": good + np.repeat([0.1, -0.01, 0.1], [14, 2, 14])}, score, order)
    assert (gap.winner, gap.outcome, gap.by_mean) == ("good", "better", True)
    assert gap.values[0] == approx(shown(good.mean(), score))


@either_score
@either_order
def test_a_winner_whom_neither_figure_shows_is_only_better_in_most_runs(score, order):
    good = np.array([0.1] * 14 + [0.5] * 2 + [0.6] * 14)
    gap = gap_of({"good": good, "poor": good + np.repeat([0.01, -0.2, 0.01], [14, 2, 14])}, score, order)
    assert (gap.winner, gap.outcome, gap.by_mean) == ("good", "better_in_most_runs", False)
    assert gap.gain < 0


@either_score
@either_order
def test_a_winner_whom_the_median_shows_keeps_the_median(score, order):
    assert not gap_of({"good": ERRORS, "poor": 2 * ERRORS}, score, order).by_mean


@either_score
@pytest.mark.parametrize(("reach", "outcome"), [(0.01999, "equal"), (0.02001, "undecided")])
def test_two_algorithms_are_equal_only_if_the_whole_interval_is_within_the_margin(score, reach, outcome):
    half_width = stats.t.ppf(0.975, 29) * np.sqrt((1 / 30 + 15 / 70) * ZIGZAG.var(ddof=1))
    leads = reach * shown(0.2, score) * (0.1 + 0.9 * ZIGZAG / half_width)
    assert gap_of({"a": 0.2 - leads, "b": [0.2] * 30}, score, resampled=True).outcome == outcome


@pytest.mark.parametrize(("poor", "outcome"), [(0.009, "below_floor"), (0.011, "too_few_runs")])
def test_errors_tie_only_if_both_are_below_the_target(poor, outcome):
    assert gap_of({"a": [0.001] * 4, "b": [poor] * 4}, "loss", target=0.01).outcome == outcome


def test_an_undecided_pair_is_told_what_would_decide_it():
    def remedy(lead, seeds=30, **options):
        zigzag = ZIGZAG[:seeds] * np.linspace(0.05, 0.1, seeds // 2).repeat(2)
        gap = gap_of({"a": 0.3 - lead + zigzag, "b": [0.3] * seeds}, **options)
        return gap.remedy, gap.needed_seeds

    assert remedy(0.01, seeds=10) == ("usual_seeds", 30)
    assert remedy(0.01, resampled=True) == ("more_rows", 0)
    assert remedy(0.003) == ("nothing", 0)
    kind, seeds = remedy(0.01)
    assert kind == "more_seeds"
    assert 60 <= seeds <= 1000


@either_order
def test_the_rank_sum_test_on_a_function_names_the_lower_error(order):
    errors = dict([("good", ERRORS), ("poor", 3 * ERRORS)][::order])
    [gap] = verdict_of(judged_with(made_up_function("f", errors, minimum=-10), test="rank-sum")).gaps
    assert (gap.winner, gap.is_paired, gap.gain) == ("good", False, approx(2 / 3))
    assert gap.interval[0] < 0.65 < 0.68 < gap.interval[1]


def test_on_a_function_only_the_errors_below_the_tolerance_count_as_zero():
    problem = made_up_function("f", {"b": [0.3] * 5, "a": [0.001] * 5}, tolerance=0.01)
    assert standing_on(problem).values == {"a": 0, "b": approx(0.3)}


@either_score
@either_order
def test_a_standing_has_the_best_first_and_knows_who_beats_whom(score, order):
    errors = {"twin": 2 * ERRORS[::-1] + 0.01, "good": ERRORS / 2, "poor": 5 * ERRORS, "mid": 2 * ERRORS}
    standing = verdict_of(with_errors(errors, score, order)).standing
    assert (standing.algorithms, standing.leaders) == (["good", "mid", "twin", "poor"], ("good",))
    assert (standing.beaten_by("mid"), standing.beating("mid")) == (["poor"], ["good"])
    assert (standing.undecided("mid"), standing.passed_over) == (["twin"], [])


@either_score
def test_a_better_figure_from_fewer_runs_does_not_lead(score):
    standing = standing_on(with_errors({"poor": [0.5] * 3, "lucky": [0.1, None, 0.1], "sound": [0.2] * 3}, score))
    assert (standing.algorithms, standing.leaders) == (["sound", "lucky", "poor"], ("sound",))
    assert (standing.passed_over, standing.with_failures) == (["lucky"], ("lucky",))


@either_score
@pytest.mark.parametrize(("linear", "leader"), [(0.1, LINEAR_PREDICTOR), (0.2, "a")])
def test_the_linear_predictor_leads_only_with_the_better_figure(score, linear, leader):
    problem = with_errors({"a": ERRORS}, score)
    for run in problem.tried[0].runs:
        run.__dict__["baselines"] = {"linear": {score: shown(linear, score)}}
    assert standing_on(problem).leaders == (leader,)


@either_score
def test_a_lead_is_clear_only_if_every_rival_was_tested_and_beaten(score):
    def kind(third, **judging):
        problem = with_errors({"poor": 3 * ERRORS, "good": ERRORS, "third": third}, score)
        return found(findings.Lead, judged_with(problem, **judging))[0].kind

    assert kind(2 * ERRORS) == "clear"
    assert kind(ERRORS[::-1] + 0.001) == "open"
    assert kind(2 * ERRORS, proposed="poor") == "untested"


@either_score
@either_order
def test_many_rivals_are_grouped_by_how_the_proposed_algorithm_fares_against_them(score, order):
    own = np.linspace(0.2, 0.3, 12)
    errors = {"own": own, "best": own / 2, "twin": own[::-1] + 0.001, "poor": 2 * own, "worst": 3 * own}
    errors["same"] = own + 0.0001 * np.roll(ZIGZAG[:12], 1) + 0.00001
    problem = with_errors(errors, score, order, resampled=True)
    proposing = judged_with(problem, proposed="own")
    [outcomes] = found(findings.Outcomes, proposing)
    assert outcomes == findings.Outcomes("own", ("poor", "worst"), ("best",), ("same",), ("twin",))
    assert [(gap.first, gap.second) for gap in found(findings.Gap, proposing)] == [("best", "own"), ("own", "poor")]


@either_score
def test_the_wins_among_the_others_leave_out_the_leader(score):
    problem = with_errors({"poor": 3 * ERRORS, "good": ERRORS, "mid": 2 * ERRORS}, score)
    assert found(findings.OtherWins, problem) == [findings.OtherWins({"mid": ["poor"]})]


@either_score
@either_order
@pytest.mark.parametrize(
    ("forest", "kinds"),
    [(ERRORS / 2, ["wins"]), (ERRORS[::-1] - 0.001, ["ahead"]), (ERRORS[::-1] + 0.001, []), (2 * ERRORS, [])],
)
def test_a_reference_model_holds_its_own_only_if_it_is_not_behind(score, order, forest, kinds):
    problem = with_spec(with_errors({"net": ERRORS, "forest": forest}, score, order), "forest", **FOREST)
    assert found(findings.ReferenceHolds, problem) == [findings.ReferenceHolds("forest", "net", k) for k in kinds]


@either_score
def test_only_runs_far_out_on_the_poor_side_are_wild(score):
    usual = list(np.linspace(0.4, 0.44, 5))  # with a sixth above them, the quartiles are 0.4125 and 0.4375
    errors = {"wild": [*usual, 0.9], "lucky": [*usual, 0.0], "mild": [*usual, 0.52]}
    errors |= {"made up for": [0.0, 0.0, *[0.4] * 7, 0.9]}
    errors |= {"within": [0.1, 0.1, 0.1, 0.2, 0.2, 0.49], "beyond": [0.1, 0.1, 0.1, 0.2, 0.2, 0.51]}
    assert found(findings.WildRuns, with_errors(errors, score)) == [findings.WildRuns(("wild", "beyond"))]


def reaching(costs, order=1):
    """From each algorithm's evaluations to the target by seed; None is a miss, after all 1,000 of them."""
    errors = {label: [0.1 if cost else 0.9 for cost in own] for label, own in costs.items()}
    problem = with_errors(errors, "loss", order, target=0.5)
    for entry in problem.tried:
        for run, cost in zip(entry.runs, costs[entry.label], strict=True):
            run.__dict__["reached"] = cost and Spent(1, cost)
    return problem


@either_order
@pytest.mark.parametrize(("slow", "cost"), [([900] * 8, 900), ([900, None] * 4, 1900), ([None] * 8, np.inf)])
def test_whoever_reaches_the_target_at_less_cost_is_sooner_and_a_miss_is_latest(order, slow, cost):
    problem = reaching({"quick": [800] * 8, "slow": slow}, order)
    [sooner] = found(findings.Sooner, problem)
    assert replace(sooner, p=0) == findings.Sooner("quick", "slow", (800, cost), "sooner", 0)
    [pair] = (pair for pair in pairs_on(problem) if pair.score == TO_TARGET)
    assert (pair.won, pair.lost) == (8, 0)[::order]


def test_without_a_limit_on_evaluations_a_failed_run_costs_as_much_as_the_longest():
    problem = with_spec(with_errors({"a": [0.1, None]}, "loss"), budget=Budget(iterations=9, target=0.5))
    problem.tried[0].runs[0].__dict__["reached"] = Spent(1, 300)
    assert expected_running_time(problem.tried[0]) == 300 + 1000


def test_holms_correction_counts_only_the_pairs_with_enough_seeds():
    pairs = pairs_on(with_errors({"a": ERRORS, "b": 2 * ERRORS, "c": 3 * ERRORS, "few": ERRORS[:4] / 2}))
    assert [pair.p_holm for pair in pairs if not pair.rival("few")] == approx([3 * 2 / 2**9] * 3)
    assert tally(pairs, "b") == (1, 1, 1)


@either_order
def test_a_difference_in_the_last_digits_is_no_win(order):
    [pair] = pairs_on(with_errors({"a": ERRORS, "b": ERRORS * (1 + 1e-12)}, order=order))
    assert (pair.winner, pair.tied) == ("", 9)


@either_order
def test_running_on_past_the_target_that_stops_a_rival_is_no_win(order):
    problem = with_errors({"free": ERRORS / 10, "stopped": ERRORS}, "loss", order)
    [gap] = verdict_of(with_spec(problem, "stopped", budget=Budget(evaluations=1000, target=0.5))).gaps
    assert (gap.winner, gap.outcome, gap.floor) == ("", "below_floor", 0.5)


@either_order
def test_a_gap_is_over_the_seeds_that_both_have(order):
    gap = gap_of({"good": [*ERRORS, *[0.9] * 10], "poor": 2 * ERRORS}, order=order)
    assert (gap.winner, gap.values) == ("good", approx((0.15, 0.3)))
    assert gap.has_unshared_seeds
    [pair] = pairs_on(with_errors({"long": [*ERRORS, None], "short": ERRORS[:5]}, order=order))
    assert (pair.failed_first, pair.failed_second) == (1, 0)[::order]


@either_order
def test_an_error_of_zero_is_a_gain_of_the_whole_error(order):
    assert gap_of({"good": [0.0] * 9, "poor": ERRORS}, order=order).gain == 1


def test_the_file_of_gaps_has_each_figure_beside_its_algorithm():
    row = gaps_frame([verdict_of(with_errors({"poor": ERRORS + LEADS, "good": ERRORS}, resampled=True))]).iloc[0]
    assert (row["first"], row["of_first"]) == ("good", approx(0.15))
    assert (row["second"], row["of_second"]) == ("poor", approx(0.15 + LEADS.mean()))
    assert row["low"] < row["gain"] < row["high"]


def test_under_a_split_by_time_one_seed_for_each_fold_does_not_show_that_seeds_cannot_decide():
    problem = with_errors({"a": 0.29 + 0.1 * ZIGZAG[:10], "b": [0.3] * 10})
    problem = with_spec(problem, problem=problem.spec.model_copy(update={"split": Split(by_time=True, folds=10)}))
    assert verdict_of(problem).gaps[0].remedy == "usual_seeds"
    assert found(findings.MoreSeeds, problem)


def test_a_run_is_wild_although_the_others_are_below_the_target():
    problem = with_errors({"a": [0.001] * 8 + [0.9]}, "loss", target=0.01)
    assert found(findings.WildRuns, problem) == [findings.WildRuns(("a",))]


def test_only_an_algorithm_that_dropped_units_in_some_run_has_its_size_told():
    problem = with_errors({"whole": [0.1] * 3, "pruned": [0.2] * 3})
    given = sum(problem.tried[0].network.hidden)
    for entry, sizes in zip(problem.tried, ([given] * 3, [given, 2, 1]), strict=True):
        for run, size in zip(entry.runs, sizes, strict=True):
            run.__dict__["layers"] = [size]
    assert found(findings.Sizes, problem) == [findings.Sizes({"pruned": (2, given)})]


@either_order
@pytest.mark.parametrize("with_target", ["good", "poor"])
def test_where_one_has_a_target_the_interval_is_that_of_the_figures_shown(order, with_target):
    problem = with_errors({"good": ERRORS / 10, "poor": ERRORS + 0.5}, "loss", order, resampled=True)
    [gap] = verdict_of(with_spec(problem, with_target, budget=Budget(evaluations=1000, target=0.5))).gaps
    assert gap.interval[0] < gap.gain < gap.interval[1]


def test_the_advice_to_run_more_seeds_at_least_doubles_them():
    leads = np.linspace(0.012, 0.03, 10)
    gaps = [gap_of({"a": 0.3 - lead + np.linspace(-0.1, 0.1, 30), "b": [0.3] * 30}) for lead in leads]
    advised = [gap.needed_seeds for gap in gaps if gap.remedy == "more_seeds"]
    assert advised == sorted(advised, reverse=True)
    assert advised[0] > 200 > advised[-1] >= 60


@either_order
def test_costs_to_different_targets_are_not_compared(order):
    problem = reaching({"easy": [100] * 8, "hard": [900] * 8}, order)
    assert found(findings.Sooner, with_spec(problem, "hard", budget=Budget(evaluations=1000, target=0.2))) == []


@either_order
def test_algorithms_without_a_seed_in_common_keep_their_figures_and_have_no_winner(order):
    problem = with_errors({"good": ERRORS, "poor": 2 * ERRORS}, order=order)
    for run in problem.tried[0].runs:
        run.__dict__["seed"] += 100
    [gap] = verdict_of(problem).gaps
    assert (gap.outcome, gap.values) == ("not_comparable", approx((0.15, 0.3)))


@either_order
def test_the_mean_takes_the_medians_place_only_if_it_is_ahead_of_the_rivals_mean(order):
    good = np.array([0.1] * 14 + [0.5] * 2 + [0.9] * 14)  # its median is 0.5, and so is its mean
    for shift in (np.repeat([-0.05, 0], [14, 16]), np.repeat([0, 0.05], [16, 14])):
        for loss, by_mean in ((0.1, True), (0.2, False)):
            poor = good + shift + np.repeat([0.01, -loss, 0.01], [14, 2, 14])
            gap = gap_of({"good": good + shift, "poor": poor}, order=order)
            assert (gap.winner, gap.by_mean) == ("good", by_mean)
