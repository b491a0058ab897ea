"""Judge from the training rows alone whether more landmarks would help, and at what cost."""

from typing import NamedTuple

import numpy as np

from skshape._validation import Array
from skshape.kernels._rows import Table
from skshape.kernels._selection import draw
from skshape.kernels._similarity import Kernel, Similarity

_N_PROBES = 1024


class Fit(NamedTuple):
    """How one binary machine fits its rows."""

    C: float
    n_landmarks: int
    loss: float  # the weighted mean of the squared slack
    n_inside: int  # rows inside the margin
    unexplained: float  # the mean share of their kernel that the landmarks miss

    def gained_on(self, earlier: "Fit") -> bool:
        """Say if the loss fell by clearly more than as many useless features would make it."""
        by_chance = 1.5 * (self.n_landmarks - earlier.n_landmarks) / max(earlier.n_inside, 1)
        gain = earlier.loss * np.exp(-by_chance) - self.loss
        return bool(gain > max(0.02 * self.loss, 0.002))

    def would_gain(self, share: float) -> bool:
        """Say if it is worth removing this share of the loss."""
        return share > 0.005 and share * self.loss > 0.001

    def is_blind(self) -> bool:
        """Say if the landmarks can memorise the margin, so that its loss tells us nothing."""
        return self.n_inside < 3 * self.n_landmarks and 2 * self.C * self.unexplained > 0.1


def foreseen_gains(
    X: Table,
    Z: Array,
    kernel: Kernel,
    residuals: Array,
    weights: Array,
    Cs: Array,
    rng: np.random.Generator,
    n_threads: int,
) -> Array:
    """Return the share of each machine's loss that one step with the exact kernel would remove.

    ``residuals`` holds sign * slack, a column for each C. The step is the loss's gradient under
    the part of the kernel that Z misses. It is tried on a sample of rows inside the margin,
    leaving out each row's pull on itself, so that fitting noise counts for nothing.
    """
    inside = np.flatnonzero(residuals.any(axis=1))
    if len(inside) == 0:
        return np.zeros(len(Cs))
    probes = inside[draw(np.ones(len(inside)), _N_PROBES, rng)]
    pulls = residuals * weights[:, None]
    similarity = Similarity.to(X[probes], kernel)
    precision = np.promote_types(Z.dtype, similarity.precision(1e-3))
    steps = similarity.collect(X[inside], pulls[inside], precision, n_threads)
    steps -= Z[probes] @ (pulls.astype(Z.dtype).T @ Z).T
    steps -= unexplained_shares(Z[probes])[:, None] * pulls[probes]
    steps *= residuals[probes] != 0
    slope, curvature = (steps * pulls[probes]).sum(axis=0), weights[probes] @ steps**2
    t = np.clip(slope / np.maximum(curvature, 1e-300), 0, 2 * Cs)
    loss = (pulls[probes] * residuals[probes]).sum(axis=0)
    return t * (2 * slope - t * curvature) / np.maximum(loss, 1e-300)


def unexplained_shares(Z: Array) -> Array:
    """Return the share of each row's similarity to itself that the features miss."""
    return np.maximum(1 - np.einsum("ij,ij->i", Z, Z), 0)


def exact_is_cheaper(fits: list[Fit], n_rows: int, n_columns: int, n_landmarks: int) -> bool:
    """Say if using every row would cost less than growing to ``n_landmarks`` and beyond.

    The costs are rough, in nanoseconds of one core. They steer only the speed.
    """
    exact = n_rows**2 * (0.5 + 0.01 * n_columns)
    for fit in fits:
        n_sweeps = 2 + 5 / (0.5 / fit.C + 0.5 * fit.unexplained)
        exact += 0.15 * fit.n_inside**2 * min(n_sweeps, fit.n_inside / 10)
    grown = n_rows * n_landmarks * (n_landmarks * (0.018 + 0.005 * len(fits)) + 0.01 * n_columns)
    return 2 * n_landmarks >= n_rows or exact <= 2 * grown
