"""A short loop of rows for an H1 bar."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from skshape._validation import Array
from skshape.homology._bars import JOINS, Pairing
from skshape.homology._complexes import vertices_of
from skshape.homology._filtration import Filtration
from skshape.homology._gudhi import alpha_pairing
from skshape.homology._interrupt import interruptible
from skshape.homology._rips import rips_pairing
from skshape.homology._space import Space

_LOOK_AHEAD = 512


def representative_loop(
    sample: Any, filtration: Filtration, bar: Array, n_equal_before: int
) -> Array:
    """Return the rows of a loop made of the bar's first edge and a short path of earlier ones."""
    if filtration.coeff != 2:
        raise ValueError("cycle works with coeff=2 only.")
    filtration = replace(filtration, max_dim=1)
    return interruptible(lambda stop: _loop(sample, filtration, bar, n_equal_before, stop))


def _loop(
    sample: Any, filtration: Filtration, bar: Array, n_equal_before: int, stop: Array
) -> Array:
    space = vertices_of(sample, filtration, stop).space
    if filtration.name == "alpha":
        pairing, order = alpha_pairing(space, filtration), np.arange(len(space))
    else:
        (codes, lengths, deaths), order = rips_pairing(space, filtration, stop)
        deaths = np.where(deaths == JOINS, JOINS, space.distance_of(np.abs(deaths)))
        pairing = Pairing(codes, space.distance_of(lengths), deaths)
    path = order[
        _shortest_way_round(pairing, len(space), _edge_of(pairing, bar, filtration, n_equal_before))
    ]
    if filtration.name != "alpha":
        path = path[_cut_corners(space.take(path), bar[0])]
    loop = space.rows[path]
    loop = np.roll(loop, -int(np.argmin(loop)))
    return loop if loop[1] < loop[-1] else np.roll(loop[::-1], 1)


def _edge_of(pairing: Pairing, bar: Array, filtration: Filtration, n_equal_before: int) -> int:
    """Return the edge that starts a bar. Engines may differ in the last digits, so take the nearest."""
    loops = np.flatnonzero(pairing.deaths != JOINS)
    deaths = np.where(pairing.deaths[loops] > filtration.threshold, np.inf, pairing.deaths[loops])
    misses = np.abs(pairing.lengths[loops] - bar[0])
    misses += np.abs(deaths - bar[1]) if bar[1] < np.inf else np.where(deaths == np.inf, 0, np.inf)
    return int(loops[np.argsort(misses, kind="stable")[min(n_equal_before, len(loops) - 1)]])


def _shortest_way_round(pairing: Pairing, n_points: int, edge: int) -> list[int]:
    """Return the shortest path between an edge's ends along the pairing's earlier edges."""
    lows, highs = (ends.astype(np.int32) for ends in np.divmod(pairing.codes[: edge + 1], 2**32))
    steps = pairing.lengths[:edge] / (pairing.lengths[edge] or 1.0) + 1e-9
    graph = csr_array((steps, (lows[:-1], highs[:-1])), shape=(n_points, n_points))
    _, previous = dijkstra(graph, directed=False, indices=lows[-1], return_predecessors=True)
    path = [int(highs[-1])]
    while path[-1] != lows[-1]:
        path.append(int(previous[path[-1]]))
    return path


def _cut_corners(path: Space, birth: float) -> list[int]:
    """Return the vertices that are left when each skips ahead across triangles older than the bar."""
    kept = [0]
    while kept[-1] < len(path) - 1:
        ahead = path.take(np.arange(kept[-1], min(kept[-1] + _LOOK_AHEAD, len(path))))
        is_older = ahead.distance_of(ahead.values_from([0])[0, 2:]) < birth
        kept.append(kept[-1] + 1 + int(np.argmin(np.append(is_older, False))))
    return kept
