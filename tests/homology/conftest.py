from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform


def _reduce(column, pivots):
    while column and column.bit_length() in pivots:
        column ^= pivots[column.bit_length()]
    return column


def _brute_force(distances, max_dim=1, threshold=np.inf, births=None):
    """Reduce the whole boundary matrix, with columns as integers of bits."""
    n = len(distances)
    simplices = [(0.0 if births is None else births[v], 1, (v,)) for v in range(n)]
    for size in range(2, max_dim + 3):
        for simplex in combinations(range(n), size):
            value = max(distances[a][b] for a, b in combinations(simplex, 2))
            simplices.append((value, size, simplex))
    simplices = sorted(s for s in simplices if s[0] <= threshold and s[0] < np.inf)
    index = {simplex: k for k, (_, _, simplex) in enumerate(simplices)}
    pivots, deaths = {}, {}
    for k, (value, size, simplex) in enumerate(simplices):
        faces = combinations(simplex, size - 1) if size > 1 else ()
        column = _reduce(sum(1 << index[face] for face in faces), pivots)
        if column:
            pivots[column.bit_length()] = column
            deaths[column.bit_length() - 1] = value
        else:
            deaths[k] = np.inf
    bars = [(simplices[k][1] - 1, simplices[k][0], death) for k, death in deaths.items()]
    return [[(b, d) for dim, b, d in bars if dim == k and b < d] for k in range(max_dim + 1)]


def _is_filled(loop, X, scale):
    """Whether a loop of rows bounds a sum of Rips triangles at the scale."""
    near = squareform(pdist(X)) <= scale
    index = {edge: k for k, edge in enumerate(combinations(range(len(X)), 2))}

    def chain(rows):
        return sum(1 << index[min(e), max(e)] for e in zip(rows, np.roll(rows, 1), strict=True))

    pivots = {}
    for a, b, c in combinations(range(len(X)), 3):
        if near[a, b] and near[b, c] and near[a, c]:
            column = _reduce(chain([a, b, c]), pivots)
            pivots[column.bit_length()] = column
    return _reduce(chain(loop), pivots) == 0


def _assert_same_bars(found, expected, tolerance=1e-12):
    """Compare diagrams, less the bars that are as short as ``tolerance`` of the largest value."""
    found, expected = ([np.reshape(bars, (-1, 2)) for bars in one] for one in (found, expected))
    size = max((np.abs(b[np.isfinite(b)]).max(initial=0) for b in expected), default=0)
    for pair in zip(found, expected, strict=True):
        one, other = (bars[bars[:, 1] - bars[:, 0] > tolerance * size] for bars in pair)
        assert one.shape == other.shape
        # Two projections settle the pairing, and near ties cannot upset their order.
        for project in (lambda b: b[:, 0], lambda b: b[:, 1], lambda b: b[:, 1] / 3 + b[:, 0] / 7):
            np.testing.assert_allclose(
                np.sort(project(one)), np.sort(project(other)), rtol=0, atol=tolerance * size
            )


def _awkward_cloud(seed, n, n_columns):
    """Return a cloud of a kind that the seed picks, most of them full of ties or near ties."""
    rng = np.random.default_rng(seed)
    X, angles = rng.random((n, n_columns)), rng.uniform(0, 2 * np.pi, n)
    kind = seed % 10
    if kind == 1:  # a grid with gaps and repeats
        return rng.integers(0, 2 + int(n ** (1 / n_columns)), X.shape) * rng.choice([1, 0.1])
    if kind in (2, 3):  # an ellipse; or regular polygons, gone round more than once
        if kind == 3:
            angles = np.arange(n) * 2 * np.pi / rng.integers(5, n + 6)
        X *= rng.choice([0, 0.05]) * (kind == 2)
        X[:, :2] += np.column_stack([np.cos(angles), np.sin(angles) * rng.choice([1, 0.8])])
        return X * rng.choice([1, rng.choice([1, 0.6])], (n, 1))
    if kind == 4:  # clusters of very different sizes
        centres = rng.normal(size=(5, n_columns))[rng.integers(5, size=n)]
        return centres + X * 10.0 ** rng.integers(-6, 1, (n, 1))
    if kind == 5:  # a line, and up to two points off it
        X = np.outer(angles, rng.integers(1, 3, n_columns))
        X[: rng.integers(3), 0] += 1
    if kind == 6:  # a triangular lattice
        X = rng.integers(0, 9, X.shape).astype(float)
        X[:, :2] = X[:, :2] @ [[1, 0], [0.5, np.sqrt(3) / 2]]
    if kind == 7:  # the bars of a window
        X[:, 0] = rng.integers(3, size=n) / 2
        X[::2] = X[::2, ::-1].copy()
    return rng.normal(size=X.shape) if kind == 8 else X


@pytest.fixture(scope="session")
def brute_force():
    return _brute_force


@pytest.fixture(scope="session")
def is_filled():
    return _is_filled


@pytest.fixture(scope="session")
def assert_same_bars():
    return _assert_same_bars


@pytest.fixture(scope="session")
def awkward_cloud():
    return _awkward_cloud
