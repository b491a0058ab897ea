"""The inputs on which Rips persistence is timed."""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_digits
from sklearn.neighbors import kneighbors_graph

from skshape.datasets import make_disk_and_ring, make_orbits


class Case(NamedTuple):
    name: str
    X: Any
    max_dim: int = 1
    threshold: float = np.inf
    metric: str = "euclidean"

    @property
    def label(self):
        n, n_columns = self.X.shape
        return f"{self.name}, {n:,}" + (f" x {n_columns}" if self.metric == "euclidean" else "")


def torus(rng, n):
    u, v = rng.uniform(0, 2 * np.pi, (2, n))
    return np.column_stack([(2 + np.cos(v)) * np.cos(u), (2 + np.cos(v)) * np.sin(u), np.sin(v)])


def sphere(rng, n, n_columns):
    X = rng.normal(size=(n, n_columns))
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def disk_and_ring(rng, n):
    return make_disk_and_ring(n * 5 // 12, n * 7 // 12, random_state=rng)[0]


def delay_embedding(rng, n):
    t = np.arange(n + 20) / 8
    x = np.sin(t) + 0.5 * np.sin(np.sqrt(2) * t) + rng.normal(0, 0.05, len(t))
    return np.column_stack([x[:n], x[10 : n + 10], x[20:]])


def clusters(rng, n, n_columns):
    """Four clusters, each a quarter as populous and ten times as wide as the one before."""
    which = rng.choice(4, n, p=np.array([64, 16, 4, 1]) / 85)
    centres = rng.normal(0, 5, (4, n_columns))
    return centres[which] + rng.normal(size=(n, n_columns)) * 10.0 ** (which[:, None] - 3)


def grid(rng, *shape):
    return rng.permutation(np.indices(shape).reshape(len(shape), -1).T * 0.1)


def repeated(rng, X, n):
    return X[rng.integers(len(X), size=n)]


def neighbor_graph(X, n_neighbors):
    graph = kneighbors_graph(X, n_neighbors, mode="distance")
    return graph.maximum(graph.T)


def core(rng):
    yield Case("Gaussian", rng.normal(size=(30, 5)))
    yield Case("torus", torus(rng, 100))
    yield Case("disk and ring", disk_and_ring(rng, 240))
    yield Case("delay embedding", delay_embedding(rng, 500))
    yield Case("orbit at 4.3", make_orbits(1, rates=[4.3], random_state=rng)[0][0])
    yield Case("torus", torus(rng, 1000))
    yield Case("Gaussian", rng.normal(size=(1000, 16)))
    yield Case("digits", load_digits().data)
    yield Case("disk and ring", disk_and_ring(rng, 2400))


def hard(rng):
    yield Case("clean ring", sphere(rng, 600, 2) @ np.linalg.qr(rng.normal(size=(3, 2)))[0].T)
    yield Case("sphere", sphere(rng, 1000, 3))
    yield Case("unequal clusters", clusters(rng, 1500, 3))
    yield Case("grid", grid(rng, 10, 10, 10))
    yield Case("duplicates", repeated(rng, torus(rng, 200), 1000))
    yield Case("Gaussian", rng.normal(size=(500, 200)))
    yield Case("uniform", rng.random((5000, 3)))
    yield Case("L1 matrix", squareform(pdist(torus(rng, 1000), "cityblock")), metric="precomputed")
    yield Case("random matrix", squareform(rng.random(300 * 299 // 2)), metric="precomputed")


def plane(rng):
    for n in (240, 1000, 10_000, 100_000):
        yield Case("uniform", rng.random((n, 2)))
    yield Case("Gaussian", rng.normal(size=(30_000, 2)))
    yield Case("disk and ring", disk_and_ring(rng, 24_000))
    yield Case("clean ring", sphere(rng, 600, 2))
    yield Case("two clean rings", sphere(rng, 10_000, 2) * rng.choice([0.7, 1], (10_000, 1)))
    yield Case("unequal clusters", clusters(rng, 10_000, 2))
    yield Case("grid", grid(rng, 100, 100))
    yield Case("duplicates", repeated(rng, rng.random((2000, 2)), 10_000))


def voids(rng):
    yield Case("H2, torus", torus(rng, 300), 2)
    yield Case("H2, sphere", sphere(rng, 300, 3), 2)
    yield Case("H2, Gaussian", rng.normal(size=(300, 8)), 2)


def partial(rng):
    yield Case("H0, uniform", rng.random((5000, 3)), 0)
    yield Case("H0, digits", load_digits().data, 0)
    yield Case("threshold 0.3, torus", torus(rng, 5000), 1, 0.3)
    yield Case(
        "sparse 15-NN graph", neighbor_graph(rng.random((20_000, 3)), 15), metric="precomputed"
    )
    yield Case("threshold 3, Gaussian", rng.normal(size=(4000, 16)), 1, 3.0)


def huge(rng):
    yield Case("uniform", rng.random((100_000, 3)))
    yield Case("Gaussian", rng.normal(size=(100_000, 3)))
    yield Case("uniform", rng.random((1_000_000, 2)))


GROUPS = {group.__name__: group for group in (core, hard, plane, voids, partial, huge)}
