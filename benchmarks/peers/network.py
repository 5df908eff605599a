"""The network that the peers train. Their scripts are called with SEEDS DATA.csv HIDDEN."""

import sys

import numpy as np

PARTICLES, STEPS = 25, 200

table = np.loadtxt(sys.argv[2], delimiter=",", skiprows=1)
table = 2 * (table - table.min(axis=0)) / np.ptp(table, axis=0) - 1
x, y = np.ascontiguousarray(table[:, :-1]), np.ascontiguousarray(table[:, -1])
hidden = int(sys.argv[3])
first_layer = (x.shape[1] + 1) * hidden
dim = first_layer + hidden + 1
x_and_ones = np.ascontiguousarray(np.column_stack([x, np.ones(len(x))]).T)


def loss(weights):
    units = weights[:first_layer].reshape(hidden, -1) @ x_and_ones
    error = weights[first_layer:-1] @ np.tanh(units, out=units) + weights[-1] - y
    return error @ error / len(y)


def population_loss(population):
    """One matrix product for the whole swarm; but one a particle where the swarm's would not fit the cache."""
    if len(population) * hidden * len(y) > 1_000_000:
        return np.array([loss(weights) for weights in population])
    units = population[:, :first_layer].reshape(len(population) * hidden, -1) @ x_and_ones
    units = np.tanh(units, out=units).reshape(len(population), hidden, -1)
    error = (population[:, None, first_layer:-1] @ units)[:, 0] + population[:, -1:] - y
    return np.einsum("pr,pr->p", error, error) / len(y)
