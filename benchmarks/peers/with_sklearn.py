import warnings

from network import STEPS, hidden, x, y
from sklearn.neural_network import MLPRegressor
from timing import measure

warnings.simplefilter("ignore")  # that it has not converged


def run(seed):
    network = MLPRegressor(
        hidden_layer_sizes=(hidden,),
        activation="tanh",
        solver="lbfgs",
        alpha=0,
        tol=0,
        max_iter=STEPS,
        random_state=seed,
    ).fit(x, y)
    return network.n_iter_, 2 * network.loss_


measure(run)
