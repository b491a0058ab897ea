"""Exact nearest rows: by a tree, by matrix products, or by any metric of scipy's."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from skshape._jit import compiled, leaf
from skshape._validation import Array

#: ``search(queries, count)`` gives ascending distances to the nearest rows, and their indices.
Search: TypeAlias = Callable[[Array, int], tuple[Array, Array]]

MINKOWSKI_ORDERS = {"euclidean": 2, "minkowski": 2, "cityblock": 1, "chebyshev": np.inf}
_TILE_QUERIES, _TILE_ROWS, _STRIP = 256, 1024, 64
_MAX_TABLE_SIZE = 2**21
_N_PROBES, _N_PROBE_NEIGHBORS = 32, 16


def choose_search(rows: Array, metric: Any) -> Search:
    """Return the quickest search of ``rows``. All give the same neighbours."""
    n_rows, n_columns = rows.shape
    order = MINKOWSKI_ORDERS.get(metric) if isinstance(metric, str) else None
    if order is None or (n_columns > 4 and n_rows <= 256):
        return TableSearch(rows, metric)
    if n_columns <= 4:
        return TreeSearch(rows, order)
    exhaustive = ProductSearch(rows) if order == 2 else TableSearch(rows, metric)
    # A tree's work doubles with each dimension that the rows really fill (Levina and Bickel's
    # estimate), whatever the number of columns.
    distances, _ = exhaustive(rows[:: n_rows // _N_PROBES], _N_PROBE_NEIGHBORS + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        dimension = 1 / np.log(distances[:, -1:] / distances[:, 1:-1]).mean()
    tree_cost = dimension + np.log2(n_columns * (200 if order == 2 else 4))
    return TreeSearch(rows, order) if tree_cost < np.log2(n_rows) else exhaustive


class TreeSearch:
    """A k-d tree, for rows that fill few dimensions."""

    def __init__(self, rows: Array, order: float):
        self.tree, self.order = KDTree(rows, leafsize=24, balanced_tree=False), order

    def __call__(self, queries: Array, count: int) -> tuple[Array, Array]:
        distances, indices = self.tree.query(queries, count, p=self.order)
        return distances.reshape(-1, count), indices.reshape(-1, count)


class TableSearch:
    """Every distance, a block of queries at a time."""

    def __init__(self, rows: Array, metric: Any):
        self.rows, self.metric = rows, metric

    def __call__(self, queries: Array, count: int) -> tuple[Array, Array]:
        distances = np.empty((len(queries), count))
        indices = np.empty((len(queries), count), dtype=np.int64)
        step = max(1, _MAX_TABLE_SIZE // len(self.rows))
        for start in range(0, len(queries), step):
            block = slice(start, start + step)
            table = cdist(queries[block], self.rows, self.metric)
            table[~np.isfinite(table)] = -np.inf  # sorts first, where the caller will see it
            indices[block] = np.argpartition(table, count - 1, axis=1)[:, :count]
            distances[block] = np.take_along_axis(table, indices[block], axis=1)
        return _ascending(distances, indices)


class ProductSearch:
    """Euclidean search in many dimensions.

    A float32 matrix product bounds every squared distance from below, rounding included. Only the
    few rows that the bound cannot rule out are measured, in float64 and without cancellation.
    """

    def __init__(self, rows: Array):
        self.rows = rows
        # Met in sorted order, nearly every row would be the best so far.
        self.order = np.random.default_rng(0).permutation(len(rows))
        self.center = np.median(rows[self.order[:255]], axis=0)
        self.factors, norms = self._expand(rows)
        self.factors[:, :-1] *= -2
        self.factors[:, -1] = norms
        self.factors = self.factors[self.order]

    def _expand(self, points: Array) -> tuple[Array, Array]:
        """Return centred points with a column of ones, and squared norms less their rounding."""
        centered = points - self.center
        norms = np.einsum("ij,ij->i", centered, centered)
        too_far = norms > 1e30  # for float32: such a point gets no bound
        centered[too_far], norms[too_far] = 0, -np.inf
        expanded = np.ones((len(points), points.shape[1] + 1), dtype=np.float32)
        expanded[:, :-1] = centered
        rounding = 2 * (points.shape[1] + 8) * float(np.finfo(np.float32).eps)
        return expanded, norms * max(1 - rounding, 1e-9) - 1e-30

    def __call__(self, queries: Array, count: int) -> tuple[Array, Array]:
        squares = np.full((len(queries), count), np.inf)
        indices = np.zeros((len(queries), count), dtype=np.int64)
        buffer = np.empty(_TILE_QUERIES * _TILE_ROWS, dtype=np.float32)
        for start in range(0, len(queries), _TILE_QUERIES):
            block = slice(start, start + _TILE_QUERIES)
            expanded, norms = self._expand(queries[block])
            for first in range(0, len(self.rows), _TILE_ROWS):
                order = self.order[first : first + _TILE_ROWS]
                bounds = buffer[: len(norms) * len(order)].reshape(len(norms), len(order))
                np.matmul(expanded, self.factors[first : first + _TILE_ROWS].T, out=bounds)
                _keep_nearest(
                    bounds, norms, queries[block], self.rows, order, squares[block], indices[block]
                )
        return _ascending(np.sqrt(squares), indices)


def _ascending(distances: Array, indices: Array) -> tuple[Array, Array]:
    order = np.argsort(distances, axis=1)
    return np.take_along_axis(distances, order, 1), np.take_along_axis(indices, order, 1)


@compiled
def _keep_nearest(
    bounds: Array,
    norms: Array,
    queries: Array,
    rows: Array,
    order: Array,
    squares: Array,
    indices: Array,
) -> None:
    """Update each query's max-heap of squared distances with one tile of rows."""
    n_rows = np.uint64(bounds.shape[1])
    for i in range(len(bounds)):
        limit = np.float32(squares[i, 0] - norms[i])
        for start in range(np.uint64(0), n_rows, np.uint64(_STRIP)):
            stop = start + np.uint64(_STRIP)
            if stop <= n_rows:  # a loop of fixed length without branches becomes vector code
                any_near = False
                for offset in range(_STRIP):
                    any_near |= bounds[i, start + np.uint64(offset)] <= limit
                if not any_near:
                    continue
            else:
                stop = n_rows
            for j in range(start, stop):
                if bounds[i, j] <= limit:
                    square = _squared_distance(queries, i, rows, order[j])
                    if square < squares[i, 0]:
                        _replace_farthest(squares, indices, i, square, order[j])
                        limit = np.float32(squares[i, 0] - norms[i])


@compiled(fastmath={"reassoc"}, no_cpython_wrapper=True)
def _squared_distance(queries: Array, i: int, rows: Array, j: int) -> float:
    total = 0.0
    for column in range(rows.shape[1]):
        gap = queries[i, column] - rows[j, column]
        total += gap * gap
    return total


@leaf
def _replace_farthest(squares: Array, indices: Array, i: int, square: float, index: int) -> None:
    parent, size = 0, squares.shape[1]
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size:
            child += squares[i, child + 1] > squares[i, child]
        if squares[i, child] <= square:
            break
        squares[i, parent], indices[i, parent] = squares[i, child], indices[i, child]
        parent = child
    squares[i, parent], indices[i, parent] = square, index
