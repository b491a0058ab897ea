"""Measure how often the inspection tools see shape in noise, and how often they find it.

Run ``python -m benchmarks.inspection [noise] [holes] [components] [voids] [time] [--trials N]``.
Each table has the percentage of samples, at alpha=0.05.
"""

import argparse
from functools import partial

import numpy as np
from sklearn.svm import SVC

from benchmarks.timing import best_time, rst_table
from skshape import persistence
from skshape.datasets import make_disk_and_ring
from skshape.inspection import class_topology, decision_topology, significant_holes
from skshape.inspection._components import count_components
from skshape.inspection._holes import hole_p_values

SIZES = (60, 240, 960)
SEED = 2027  # the tests' constants were chosen on other seeds


def clusters(rng, n, n_clusters, n_columns=2, spread=1.0):
    centers = rng.uniform(-10, 10, (n_clusters, n_columns))
    return centers[rng.integers(n_clusters, size=n)] + rng.normal(0, spread, (n, n_columns))


def ring(rng, n, noise, n_columns=2):
    angles = rng.uniform(0, 2 * np.pi, n)
    X = rng.normal(0, noise, (n, n_columns))
    X[:, :2] += np.column_stack([np.cos(angles), np.sin(angles)])
    return X


def sphere(rng, n, noise):
    X = rng.normal(size=(n, 3))
    return X / np.linalg.norm(X, axis=1, keepdims=True) + rng.normal(0, noise, (n, 3))


def rings(rng, n, n_rings):
    return np.vstack([ring(rng, n // n_rings, 0.08) + np.array([4 * k, 0]) for k in range(n_rings)])


def punctured_square(rng, n):
    X = rng.uniform(-1, 1, (2 * n, 2))
    return X[np.linalg.norm(X, axis=1) > 0.5][:n]


def disk_and_ring(rng, n):
    return make_disk_and_ring(n * 5 // 12, n * 7 // 12, random_state=rng)[0]


def two_blobs(rng, n, distance, n_columns=2):
    X = rng.normal(size=(n, n_columns))
    X[::2, 0] += distance
    return X


ONE_PIECE = {
    "uniform, 2-D": lambda rng, n: rng.random((n, 2)),
    "uniform, 3-D": lambda rng, n: rng.random((n, 3)),
    "uniform strip, 20 x 1": lambda rng, n: rng.random((n, 2)) * [20, 1],
    "uniform, rounded to 30 values": lambda rng, n: rng.integers(30, size=(n, 2)),
    "Gaussian, 2-D": lambda rng, n: rng.normal(size=(n, 2)),
    "Gaussian, 10-D": lambda rng, n: rng.normal(size=(n, 10)),
    "log-normal, 2-D": lambda rng, n: rng.lognormal(size=(n, 2)),
    "Cauchy, 2-D": lambda rng, n: rng.standard_cauchy((n, 2)),
}
NOISE = ONE_PIECE | {
    "3 clusters": partial(clusters, n_clusters=3),
    "5 clusters": partial(clusters, n_clusters=5),
    "10 clusters": partial(clusters, n_clusters=10),
    "40 tight clusters": partial(clusters, n_clusters=40, spread=0.2),
    "8 clusters, 5-D": partial(clusters, n_clusters=8, n_columns=5),
    "20 clusters, 20-D": partial(clusters, n_clusters=20, n_columns=20),
}
HOLES = {  # with the true number
    "disk and ring": (disk_and_ring, 1),
    "ring, noise 0.1": (partial(ring, noise=0.1), 1),
    "ring, noise 0.2": (partial(ring, noise=0.2), 1),
    "ring, noise 0.1, 10-D": (partial(ring, noise=0.1, n_columns=10), 1),
    "ring, noise 0.2, 10-D": (partial(ring, noise=0.2, n_columns=10), 1),
    "three rings": (partial(rings, n_rings=3), 3),
    "square with a hole": (punctured_square, 1),
}
PIECES = {name: (draw, 1) for name, draw in ONE_PIECE.items()} | {
    "uniform, 1-D": (lambda rng, n: rng.random((n, 1)), 1),
    "ring, noise 0.05": (partial(ring, noise=0.05), 1),
    "two blobs, 6 deviations apart": (partial(two_blobs, distance=6), 2),
    "two blobs, 10 deviations apart": (partial(two_blobs, distance=10), 2),
    "the same, 10-D": (partial(two_blobs, distance=10, n_columns=10), 2),
    "disk and ring": (disk_and_ring, 2),
    "three rings": (partial(rings, n_rings=3), 3),
}
VOIDS = {
    "uniform": (NOISE["uniform, 3-D"], 0),
    "Gaussian": (lambda rng, n: rng.normal(size=(n, 3)), 0),
    "40 tight clusters": (partial(clusters, n_clusters=40, n_columns=3, spread=0.2), 0),
    "sphere, noise 0.03": (partial(sphere, noise=0.03), 1),
    "sphere, noise 0.15": (partial(sphere, noise=0.15), 1),
}


def count_voids(X):
    diagram = persistence(X, max_dim=2)[2]
    return (hole_p_values(diagram, 2) <= 0.05).sum()


def count_holes(X):
    return significant_holes(X)["significant"].sum()


def universal_null(X):
    """Bobrowski and Skraba's test, with Bonferroni's correction."""
    births, deaths = significant_holes(X)[["birth", "death"]].to_numpy().T
    scores = np.log(np.log(deaths / births))
    scores -= scores.sum() / max(len(scores), 1) + np.euler_gamma
    return (np.exp(-np.exp(scores)) * len(scores) <= 0.05).sum()


def pieces(X):
    return count_components(np.unique(X, axis=0), 0.05)


def rates(title, cases, counters, trials, sizes=SIZES):
    """Tabulate how often each count is right; or, where there is nothing to find, wrong."""
    rows = []
    for name, (draw, truth) in cases.items():
        rows.append([name])
        for count in counters.values():
            for n in sizes:
                rng = np.random.default_rng([SEED, n])
                right = np.mean([count(draw(rng, n)) == truth for _ in range(trials)])
                rows[-1].append(f"{100 * (right if truth else 1 - right):.1f}")
    return rst_table([title, *(f"{name}{n}" for name in counters for n in sizes)], rows)


def times():
    rows = []
    for n in (240, 2400, 24_000):
        X, y = make_disk_and_ring(n * 5 // 12, n * 7 // 12, random_state=SEED)
        model = SVC(gamma=2).fit(X, y)
        calls = [
            partial(significant_holes, X),
            partial(class_topology, X, y),
            partial(decision_topology, model, X, y),
        ]
        for call in calls:  # compile
            call()
        rows.append([f"{n:,}", *(f"{1e3 * best_time(call)[0]:,.1f}" for call in calls)])
    return rst_table(["rows (ms)", *(call.func.__name__ for call in calls)], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables", nargs="*", default=["noise", "holes", "components", "voids", "time"]
    )
    parser.add_argument("--trials", type=int, default=200)
    options = parser.parse_args()
    no_holes = {name: (draw, 0) for name, draw in NOISE.items()}
    both = {"": count_holes, "universal, ": universal_null}
    tables = {
        "noise": partial(rates, "any hole (%)", no_holes, {"": count_holes}, options.trials),
        "holes": partial(rates, "right count (%)", HOLES, both, options.trials),
        "components": partial(rates, "right count (%)", PIECES, {"": pieces}, options.trials),
        "voids": partial(rates, "voids (%)", VOIDS, {"": count_voids}, options.trials, (60, 200)),
        "time": times,
    }
    for table in options.tables:
        print(tables[table](), flush=True)
