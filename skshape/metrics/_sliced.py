"""The sliced Wasserstein distance (Carriere, Cuturi and Oudot, arXiv 1706.03358).

On each line, one diagram's bars together with the other's feet on the diagonal are matched in
order. Every diagram is sorted once for each line, so a pair of them costs only a merge.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from skshape._jit import compiled
from skshape._validation import Array

_BLOCK = 2**20  # projections held at once


def directions(n_directions: int) -> Array:
    """Return unit vectors on evenly spaced lines, each with a non-negative sum."""
    angles = np.pi * (np.arange(n_directions) / n_directions - 0.5)
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.where(vectors.sum(axis=1, keepdims=True) < 0, -vectors, vectors)


def sliced_wasserstein(diagrams: Sequence[Array], pairs: Array, lines: Array) -> Array:
    """Return the distance for each row of ``pairs``, which holds two indices of diagrams."""
    endless = [bars[:, 1] == np.inf for bars in diagrams]
    finite = [bars[~mask] for bars, mask in zip(diagrams, endless, strict=True)]
    births = [np.sort(bars[mask, 0]) for bars, mask in zip(diagrams, endless, strict=True)]
    offsets = np.cumsum([0, *map(len, finite)])
    birth_offsets = np.cumsum([0, *map(len, births)])
    bars = np.concatenate(finite)
    if len(bars):  # projections would round away the detail of diagrams far from the origin
        bars -= min(max(bars.min(), 0.0), bars.max())

    segments = list(pairwise(offsets.tolist()))
    midpoints = bars[:, 0] / 2 + bars[:, 1] / 2
    for start, stop in segments:
        midpoints[start:stop].sort()
    out = np.zeros(len(pairs))
    step = max(1, _BLOCK // (len(bars) + 1))
    for first in range(0, len(lines), step):
        block = lines[first : first + step]
        projections = block[:, :1] * bars[:, 0] + block[:, 1:] * bars[:, 1]
        for start, stop in segments:
            projections[:, start:stop].sort()
        _add_transport(projections, midpoints, block, offsets, pairs, out)
    out /= len(lines)
    _add_infinite(np.concatenate(births), birth_offsets, pairs, out)
    return out


@compiled
def _add_transport(
    projections: Array, midpoints: Array, lines: Array, offsets: Array, pairs: Array, out: Array
) -> None:
    one, inf = np.uint64(1), np.inf  # unsigned indices spare numba the check for negative ones
    for line in range(len(lines)):
        points, slope = projections[line], lines[line, 0] + lines[line, 1]
        for k in range(len(pairs)):
            a, a_end = np.uint64(offsets[pairs[k, 0]]), np.uint64(offsets[pairs[k, 0] + 1])
            b, b_end = np.uint64(offsets[pairs[k, 1]]), np.uint64(offsets[pairs[k, 1] + 1])
            a_foot, b_foot, total = a, b, 0.0
            for _ in range(a_end - a + b_end - b):
                x = points[a] if a < a_end else inf
                y = points[b] if b < b_end else inf
                x_foot = slope * midpoints[b_foot] if b_foot < b_end else inf
                y_foot = slope * midpoints[a_foot] if a_foot < a_end else inf
                took_x, took_y = np.uint64(x < x_foot), np.uint64(y < y_foot)
                total += abs(min(x, x_foot) - min(y, y_foot))
                a, b_foot = a + took_x, b_foot + one - took_x
                b, a_foot = b + took_y, a_foot + one - took_y
            out[k] += total


@compiled
def _add_infinite(births: Array, offsets: Array, pairs: Array, out: Array) -> None:
    for k in range(len(pairs)):
        a, b = offsets[pairs[k, 0]], offsets[pairs[k, 1]]
        count = offsets[pairs[k, 0] + 1] - a
        if count != offsets[pairs[k, 1] + 1] - b:
            out[k] = np.inf
            continue
        for i in range(count):
            out[k] += abs(births[a + i] - births[b + i])
