"""The edges within a threshold: how many there would be, and their sparse graph."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.utils import gen_batches

from skshape._validation import Array
from skshape.homology._precomputed import graph_of
from skshape.homology._space import Space

_N_PROBES = 64


def probe_degrees(space: Space, limit: float) -> Array:
    """Return the numbers of edges within the limit at some points (at all, in a sparse matrix)."""
    n = len(space)
    if space.is_sparse:
        within = np.cumsum(np.append(0, space.data.data <= limit))
        return np.diff(within[space.data.indptr]).astype(float)
    if limit >= np.finfo(float).max and not space.is_matrix:
        return np.array([n - 1.0])
    probes = np.random.default_rng(0).choice(n, min(n, _N_PROBES), replace=False)
    return np.array([np.count_nonzero(space.values_from([i]) <= limit) - 1.0 for i in probes])


def edges_within(space: Space, limit: float, stop: Array) -> tuple[Array, Array, Array]:
    """Return the lower ends, higher ends and values of the edges within the limit."""
    if space.is_sparse:
        entries = space.data.tocoo()
        kept = (entries.row < entries.col) & (entries.data <= limit)
        return entries.row[kept], entries.col[kept], entries.data[kept]
    rows, columns, values = zip(*_blocks_of_edges(space, limit, stop), strict=True)
    return np.concatenate(rows), np.concatenate(columns), np.concatenate(values)


def graph_within(space: Space, limit: float, stop: Array) -> Any:
    """Return the symmetric sparse matrix of the edges within the limit."""
    if space.is_sparse and space.data.data.max(initial=0) <= limit:
        return space.data
    return graph_of(len(space), *edges_within(space, limit, stop))


def _blocks_of_edges(space: Space, limit: float, stop: Array) -> Iterator[tuple[Array, ...]]:
    for block in gen_batches(len(space), max(16, 2**20 // len(space))):
        values = space.values_from(block, block.start)
        rows, columns = np.divmod(np.flatnonzero(values <= limit), values.shape[1])
        rows, columns = rows[rows < columns], columns[rows < columns]
        yield rows + block.start, columns + block.start, values[rows, columns]
        if stop[0]:
            return
