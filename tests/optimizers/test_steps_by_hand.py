"""Update rules against steps worked by hand, on the loss Σw² with scripted random numbers."""

from itertools import repeat
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from nnbench.optimizers import evolution
from nnbench.optimizers.pso import split_mix
from nnbench.optimizers.registry import BY_NAME
from nnbench.optimizers.swarm import compiled
from tests.helpers import trained


class Scripted:
    """Each call to `random` is filled with the next value, and with the last one from then on."""

    def __init__(self, *values):
        self.values = list(values)

    def random(self, size=None):
        value = self.values.pop(0) if len(self.values) > 1 else self.values[0]
        return value if size is None else np.broadcast_to(value, size).astype(float)

    @property
    def bit_generator(self):
        return self

    def random_raw(self, size):
        return (self.random(2 * size) * 2**32).astype(np.uint32).view(np.uint64)

    def uniform(self, low, high, size):
        return low + (high - low) * self.random(size)

    def standard_normal(self, size):
        return np.full(size, 2.0)

    def integers(self, high, size):
        return np.zeros(size, int)

    def permutation(self, count):
        return np.arange(count)


class Bowl:
    bounds, bounded, continues, hidden, mask = (-10.0, 10.0), False, False, 1, np.ones(1, bool)

    def __init__(self, start, progress):
        self.start, self.progress, self.asked = np.array(start, float), progress, []
        self.dim = self.start.shape[1]

    def initial(self, count):
        return self.start[:count].copy()

    def steps(self):
        return iter(self.progress)

    def loss(self, weights, masks=None):
        self.asked.append(np.array(weights))
        return (np.array(weights) ** 2).sum(axis=-1)

    def absolute_error(self, weights):
        self.asked.append(np.array(weights))
        return np.abs(weights).sum(axis=-1)

    def gradient(self, weights):
        return self.loss(weights), 2 * weights

    def solve(self, curvature, added, slope):
        return np.linalg.solve(curvature + added * np.eye(self.dim), slope)

    def normal_equations(self, weights, mask):
        return np.eye(self.dim), weights

    @property
    def best(self):
        seen = np.vstack(self.asked)
        return SimpleNamespace(weights=seen[(seen**2).sum(axis=1).argmin()])


def asked(name, start, progress, rng=None, **options):
    """The weights of each request, flattened."""
    task = Bowl(start, progress)
    BY_NAME[name].parse(options).train(task, rng)
    return [weights.ravel().tolist() for weights in task.asked]


def test_bp_accepts_and_speeds_up():
    # d = −0.2; d = 0.9·(−0.2) + 0.1·0.1·(−2) = −0.2; rate 0.105; d = −0.18 + 0.1·0.105·(−1.6) = −0.1968
    assert np.ravel(asked("bp", [[1]], [0, 0], learning_rate=0.1)) == approx([1, 0.8, 0.6032])


def test_bp_rejects_a_step_that_raises_the_error_by_more_than_4_percent():
    # 1 − 2.4 = −1.4 is rejected; rate 0.84 and d = −1.68, again from 1
    assert np.ravel(asked("bp", [[1]], [0, 0], learning_rate=1.2)) == approx([1, -1.4, -0.68])
    # −1.01 is 2% worse: accepted, rate unchanged; d = 0.9·(−2.01) + 0.1·1.005·2.02
    assert np.ravel(asked("bp", [[1]], [0, 0], learning_rate=1.005)) == approx([1, -1.01, -2.61599])


def test_plain_gradient_descent():
    assert np.ravel(asked("bp", [[1]], [0, 0], learning_rate=0.1, momentum=0, adaptive=False)) == approx([1, 0.8, 0.64])


def test_basic_pso():
    # v = 0.9·0.5 + 2.05·0.5·(gbest − x): 0.45 and −1.6. Then the first is pulled back to 1 by both bests.
    steps = asked("basic-pso", [[1], [3]], [0, 0], Scripted(0.5), particles=2, velocity_limit=10, c1=1)
    assert steps[1] == approx([1.45, 1.4])
    assert steps[2] == approx([1.45 + 0.405 - 0.5 * 0.45 - 1.025 * 0.45, 1.4 - 1.44 - 1.025 * 0.4])
    assert asked("basic-pso", [[1], [3]], [0], Scripted(0.5), particles=2)[1] == approx([1.45, 2.5])
    assert asked("basic-pso", [[1], [3]], [0], Scripted(0.5), particles=2, move_by="old")[1] == approx([1.5, 3.5])


def test_pso(monkeypatch):
    # From rest, v = 1.494·0.5·(gbest − x) = −0.747. The second is then its own best, and 0.253 from the first.
    monkeypatch.setattr(BY_NAME["pso"], "random_bits", BY_NAME["basic-pso"].random_bits)
    steps = asked("pso", [[1], [2]], [0, 0], Scripted(0.5), particles=2)
    assert steps[1:] == [approx([1, 1.253]), approx([1, 1.253 - 0.729 * 0.747 - 0.747 * 0.253])]


def test_split_mix_gives_the_known_sequence():
    assert compiled(split_mix)(np.uint64(0), 2).tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@pytest.mark.parametrize("name", ["pso", "basic-pso"])
def test_a_swarms_draws_are_uniform_and_independent(name):
    draws = BY_NAME[name]().draws((5, 7), np.random.Generator(np.random.SFC64(0)))
    own, shared = np.array([next(draws) for _ in range(600)]).swapaxes(0, 1).reshape(2, -1) / 2**32
    assert min(stats.kstest(r, "uniform").pvalue for r in (own, shared)) > 0.001
    assert np.corrcoef([own[1:], own[:-1], shared[1:]]) == approx(np.eye(3), abs=0.03)


def test_ipso_inertia_and_mutation_of_the_worst():
    ipso = BY_NAME["ipso"].parse({})
    assert [ipso.inertia(0), ipso.inertia(0.5)] == approx([0.9, 0.2 + 0.7 / np.e])
    # Without pulls: v = 0.9·0.25 for both; the worst's becomes −0.25·v; then ω = 0.2 + 0.7/e.
    options = {"particles": 2, "c1": 0, "c2": 0, "control_genes": False, "mutation_interval": 1}
    steps, inertia = asked("ipso", [[1], [3]], [0, 0.5], Scripted(0.25), **options), 0.2 + 0.7 / np.e
    assert steps[2] == approx([1.225 + inertia * 0.225, 3.225 - inertia * 0.05625])


@pytest.mark.parametrize(
    ("pheromone", "trails", "stay"),
    [
        # Fits 0.5 and 0.25 lay 2 and 4 on trails that have decayed to 0.5.
        ("shared", [[[4.5, 0.5]], [[2.5, 6.5]]], [[5 / 9.5, 13 / 15], [18 / 43, 26 / 26.25]]),
        (
            "own",
            [[[0.5, 0.5], [4.5, 0.5]], [[2.5, 2.5], [0.5, 4.5]]],
            [[5 / 5.5, 5 / 7], [18 / 23, 18 / 18.25]],
        ),
    ],
)
def test_ipso_trails_and_gene_update(pheromone, trails, stay):
    ipso, genes = BY_NAME["ipso"].parse({"pheromone": pheromone}), np.array([[True, True], [False, True]])
    for nudge, expected in ((-1e-9, genes), (1e-9, ~genes)):
        laid = np.ones(np.shape(trails))
        draws = Scripted(np.array(stay) + nudge)
        assert (
            ipso.update_genes(genes, laid, np.array([0.5, 0.25]), np.array([[1, 0.25], [0.1, 2]]), draws) == expected
        ).all()
        assert laid == approx(np.array(trails))


@pytest.mark.parametrize(("flips", "price"), [("calls", 25 * 22), ("arithmetic", 50 + 38)])  # 25·(1 + 40/81) = 37.3
def test_an_ipso_step_scores_each_particle_twice_and_tries_its_flips(flips, price):
    assert trained("ipso", {"iterations": 3, "flips": flips}, {"hidden": 20}).evaluations == 25 + 3 * price


def test_roulette_and_metropolis_have_the_right_sign():
    rng = np.random.default_rng(0)
    assert (evolution.roulette(np.tile([0.1, 10], 5000), rng) % 2 == 0).mean() == approx(100 / 101, abs=0.005)
    assert (evolution.tolerated_rise(2.0, 100_000, rng) > 1.0).mean() == approx(np.exp(-0.5), abs=0.005)


def test_crossover_and_non_uniform_mutation():
    ga = BY_NAME["ga"].parse({})
    children = ga.offspring(np.array([[1.0], [3.0], [7.0]]), 0, (-10, 10), Scripted(0.25))
    assert children.ravel() == approx([1.5, 2.5, 7])
    # At t/T = 0.5 the share is 1 − 0.0625^0.25 = 0.5 of the way to a bound.
    assert ga.mutated(np.array([2.0, 2.0]), 0.5, (-10, 10), Scripted([[0.1, 0.9], [0.0625, 0.0625]])) == approx([-4, 6])


@pytest.mark.parametrize(("acceptance", "survivors"), [("greedy", [1, 2.5]), ("metropolis", [1.5, 1])])
def test_gsa_generation(acceptance, survivors):
    # The wheel has 3/4 for the first. Children 1.5 and 2.5: the first is worse than its parent by 0.5, which passes
    # at T = 1 with a draw of 0.5 (0.5 < ln 2); the elite then takes the worst place. The second generation shows them.
    second_draws = [0.1, 0.99], 0.9, 0.9, 0.9, 0.5
    rng = Scripted([0.1, 0.9], 0.25, 0.9, 0.9, 0.5, *second_draws)
    steps = asked("gsa", [[1], [3]], [0, 0], rng, population=2, temperature=1, acceptance=acceptance)
    assert steps[1] == approx([1.5, 2.5])
    assert steps[2] == approx(survivors)


def test_sa_moves_on_from_a_worse_network_only_while_it_is_hot():
    draws = [[0.9], [0.75]], 0.5, [[0.9], [1.0]], 0.5  # a quarter of the way to 10, then no move
    assert np.ravel(asked("sa", [[2]], [0, 0], Scripted(*draws), temperature=5)) == approx([2, 4, 4])  # 12 < 20·ln 2
    assert np.ravel(asked("sa", [[2]], [0, 0], Scripted(*draws), temperature=4)) == approx([2, 4, 2])


def test_gwo():
    # a = 1, A = 0.5, C = 1.5; leaders 1, 2, 4. The wolf at 8: D = 6.5, 5, 2, so (7 − 0.5·13.5) / 3.
    assert asked("gwo", [[1], [2], [4], [8]], [0.5], Scripted(0.75), population=4)[1][3] == approx(0.25 / 3)


def test_rprop():
    assert np.ravel(asked("rprop", [[0.1]], [0, 0, 0])) == approx([0.1, 0.03, 0.03 - 0.084, -0.054 + 0.042])


def test_adam():
    mean, square = 0.9 * 0.2 + 0.1 * 1.98, 0.999 * 0.004 + 0.001 * 1.98**2
    second = 0.99 - 0.01 * (mean / 0.19) / np.sqrt(square / (1 - 0.999**2))
    assert np.ravel(asked("adam", [[1]], [0, 0])) == approx([1, 0.99, second])


def test_lm():
    assert np.ravel(asked("lm", [[1]], [0, 0], mu=1)) == approx([1, 0.5, 0.5 - 0.5 / 1.1])


def test_each_pull_of_a_swarm_has_its_own_random_number(monkeypatch):
    def draws(self, shape, rng):
        return repeat((np.full(shape, 2**30, np.uint32), np.full(shape, 2**31, np.uint32)))  # r1 = ¼ and r2 = ½

    monkeypatch.setattr(BY_NAME["basic-pso"], "draws", draws)
    # The one particle starts with v = 0.5, and so moves from its best, 1, to 1.5. Then v = 0.5 − 1·¼·0.5 − 3·½·0.5.
    options = {"particles": 1, "inertia": 1, "c1": 1, "c2": 3, "velocity_limit": 10}
    assert asked("basic-pso", [[1]], [0, 0], Scripted(0.5), **options)[2] == approx([1.5 - 0.375])


def test_an_inertia_can_fall_in_a_line():
    options = {"particles": 1, "inertia": [1, 0.2], "c1": 0, "c2": 0}
    assert asked("basic-pso", [[1]], [0, 0.5], Scripted(0.5), **options)[1:] == [approx([1.5]), approx([1.8])]
