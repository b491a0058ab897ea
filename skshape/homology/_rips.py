"""The one place that picks a Rips engine."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from skshape._jit import read_only
from skshape._limits import require_memory
from skshape._validation import Array
from skshape.homology._bars import Pairing, pairing_bars, tidy
from skshape.homology._filtration import Filtration
from skshape.homology._interrupt import NEVER
from skshape.homology._lune_sweep import lune_sweep
from skshape.homology._result import PackedBars
from skshape.homology._ripser import ripser_bars
from skshape.homology._small_clouds import sweep_clouds
from skshape.homology._space import Space

_SMALL_CLOUD = 64


def small_cloud_bars(
    samples: Sequence[Any] | Array, filtration: Filtration
) -> list[PackedBars] | None:
    """Return the bars of small Euclidean clouds from one compiled loop; None for anything else."""
    kind = (filtration.name, filtration.metric, filtration.coeff)
    if kind != ("rips", "euclidean", 2) or filtration.max_dim > 1 or len(samples) == 0:
        return None
    largest = min(_SMALL_CLOUD, filtration.max_points or _SMALL_CLOUD)
    if isinstance(samples, np.ndarray) and samples.ndim == 3:
        if samples.shape[1] > largest:
            return None
        points = np.ascontiguousarray(samples).reshape(-1, samples.shape[2])
        starts = np.arange(len(samples) + 1) * samples.shape[1]
    else:
        starts = [0]
        for cloud in samples:
            if len(cloud) > largest or cloud.shape[1] != samples[0].shape[1]:
                return None
            starts.append(starts[-1] + len(cloud))
        points, starts = np.concatenate(samples), np.array(starts)
    *bars, offsets, is_done = sweep_clouds(
        read_only(points), starts, float(filtration.threshold), NEVER
    )
    return (
        [PackedBars(bars[d], offsets[d]) for d in range(filtration.max_dim + 1)]
        if is_done
        else None
    )


def rips_pairing(space: Space, filtration: Filtration, stop: Array) -> Pairing:
    n = len(space)
    require_memory(14.0 * n * n, filtration.max_memory, f"Rips on {n:,} points", "Set max_points")
    matrix, room = space.values(stop), 8 * n * n
    while True:
        *pairing, had_room = lune_sweep(matrix, space.value_limit(filtration.threshold), room, stop)
        if had_room:
            return Pairing(*pairing)
        room *= 4


def rips_bars(space: Space, filtration: Filtration, stop: Array) -> tuple[list[Array], Pairing]:
    threshold = float(filtration.threshold)
    pairing = rips_pairing(space, filtration, stop)
    diagrams = list(
        pairing_bars(len(space), pairing.lengths, pairing.deaths, space.unit, threshold)
    )
    if filtration.max_dim > 1 or filtration.coeff != 2:
        matrix = space.values(stop)
        rows, columns = np.nonzero(np.triu(matrix <= space.value_limit(threshold), 1))
        higher = ripser_bars(len(space), rows, columns, matrix[rows, columns], filtration)
        diagrams[1:] = [tidy(space.distance_of(bars), threshold) for bars in higher]
    return diagrams, pairing
