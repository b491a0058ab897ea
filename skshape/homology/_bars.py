"""From what an engine found to tidy bars."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skshape._jit import compiled
from skshape._validation import Array
from skshape.homology._edge_order import edge_ends, sort_edges
from skshape.homology._union_find import singletons

JOINS = -1.0  # the "death" of an edge that joins two components


class Pairing(NamedTuple):
    """What every Rips engine returns: the edges that change the homology, as they enter.

    An edge either joins two components, with ``JOINS`` as its death, or closes a loop that
    dies at ``deaths``. ``classes()`` gives each edge a fingerprint, such that a cycle is filled
    in at the threshold if its edges' fingerprints cancel.
    """

    codes: Array
    lengths: Array
    deaths: Array
    classes: Callable[[], Array] | None = None


def fingerprints(count: int) -> Array:
    """Return integers of which no few cancel under exclusive or."""
    return np.random.default_rng(0).integers(2**63, size=count)


@compiled
def tidy(bars: Array, threshold: float) -> Array:
    """Cut bars at the threshold, drop empty ones, and order the rest.

    The longest comes first, and of equally long ones the first born.
    """
    keys, rows = np.empty(len(bars)), singletons(len(bars))
    n = 0
    for row in range(len(bars)):
        if bars[row, 0] < bars[row, 1] and bars[row, 0] <= threshold:
            keys[n], rows[n] = bars[row, 0], row
            n += 1
    sort_edges(keys[:n], rows[:n])
    for k in range(n):
        birth, death = bars[rows[k], 0], bars[rows[k], 1]
        keys[k] = birth - death if death <= threshold else -np.inf
        rows[k] |= k << 32  # ties keep the order of births
    sort_edges(keys[:n], rows[:n])
    result = np.empty((n, 2))
    for k in range(n):
        _, row = edge_ends(rows[k])
        birth, death = bars[row, 0], bars[row, 1]
        result[k, 0], result[k, 1] = birth, death if death <= threshold else np.inf
    return result


@compiled
def pairing_bars(
    n_points: int, lengths: Array, deaths: Array, unit: float, threshold: float
) -> tuple[Array, Array]:
    """Return the H0 and H1 bars of a pairing.

    With ``unit`` zero its values are distances; otherwise they are squares, in that unit.
    """
    components, loops = np.empty((n_points, 2)), np.empty((len(lengths), 2))
    for k in range(n_points):
        components[k, 0], components[k, 1] = 0.0, np.inf
    n_joins = n_loops = 0
    for k in range(len(lengths)):
        length = np.sqrt(lengths[k]) * unit if unit else lengths[k]
        if deaths[k] == JOINS:
            n_joins += 1
            components[n_points - n_joins, 1] = length
        else:
            loops[n_loops, 0] = length
            loops[n_loops, 1] = np.sqrt(deaths[k]) * unit if unit else deaths[k]
            n_loops += 1
    return tidy(components, threshold), tidy(loops[:n_loops], threshold)


@compiled
def append_bars(packed: Array, n_used: int, bars: Array) -> Array:
    """Write ``bars`` after the used rows of ``packed``, which is replaced if it is too small."""
    if n_used + len(bars) > len(packed):
        larger = np.empty((2 * (n_used + len(bars)), 2))
        for row in range(n_used):
            larger[row, 0], larger[row, 1] = packed[row, 0], packed[row, 1]
        packed = larger
    for row in range(len(bars)):
        packed[n_used + row, 0], packed[n_used + row, 1] = bars[row, 0], bars[row, 1]
    return packed
