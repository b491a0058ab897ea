"""The shape of each class, and which class lies in another's hole."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from skshape._jit import read_only
from skshape._limits import MAX_MEMORY, require_memory
from skshape._validation import Array, Seed, check_generator, check_number
from skshape.homology import Diagrams, persistence
from skshape.homology._points import rescaled
from skshape.inspection._components import count_components
from skshape.inspection._holes import check_alpha, hole_p_values, subsample
from skshape.inspection._tables import read_labels, read_table

MAX_POINTS = 2000
_FILLED = 0.8  # one point in the middle of a round hole takes its death to 0.58 of what it was
_HOLE_COLUMNS = ["hole", "birth", "death", "p_value", "filled_by", "filled_death"]


class Shape(NamedTuple):
    """What the tests find in one class. ``holes`` are rows of ``diagrams[1]``."""

    points: Array
    n_components: int
    diagrams: Diagrams
    p_values: Array
    holes: Array


def class_topology(
    X: ArrayLike,
    y: ArrayLike,
    *,
    alpha: float = 0.05,
    max_points: int | None = MAX_POINTS,
    random_state: Seed = 0,
    max_memory: float = MAX_MEMORY,
) -> pd.DataFrame:
    """Find each class's components and holes, and the class that fills each hole.

    A class that fills another's hole is enclosed by it, so no line separates the two. Distances
    are Euclidean, so put the columns in like units. Read more in :doc:`/guide/inspection`.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows, in any number of dimensions.
    y : array-like of shape (n_samples,)
        Their labels, of any type.
    alpha : float, default=0.05
        For each class, the accepted chance of a false hole, and of a false gap.
    max_points : int or None, default=2000
        A larger class is represented by a random subsample of this size.
    random_state : int, Generator or RandomState, default=0
        Draws the subsamples.
    max_memory : float, default=8.0
        Refuse, with a ValueError, a job that is estimated to need more GiB than this.

    Returns
    -------
    pandas.DataFrame
        A row for each significant hole, and one for each class that has none.

        - ``label``, ``n_samples``, ``n_components``, ``n_holes``: the class. Groups of fewer
          than five rows, or than 2% of the class, do not count as components.
        - ``hole``, ``birth``, ``death``, ``p_value``: the hole's number and its bar in the class
          alone, as :func:`significant_holes` finds it.
        - ``filled_by``, ``filled_death``: the class whose rows make that loop die earliest, and
          when. They are missing unless it takes at least a fifth off the death.

    Examples
    --------
    >>> from skshape.datasets import make_disk_and_ring
    >>> from skshape.inspection import class_topology
    >>> frame = class_topology(*make_disk_and_ring(random_state=7))
    >>> frame[["label", "n_components", "n_holes", "death", "filled_by", "filled_death"]].round(3)
       label  n_components  n_holes  death filled_by  filled_death
    0      0             1        0    NaN      None           NaN
    1      1             1        1   1.58         0         0.645
    """
    points = read_table(X)
    codes, classes = read_labels(y, len(points))
    shapes = class_shapes(points, codes, len(classes), alpha, max_points, random_state, max_memory)

    rows = []
    for label, n_samples, shape in zip(classes, np.bincount(codes), shapes, strict=True):
        head = (label, n_samples, shape.n_components, len(shape.holes))
        if not len(shape.holes):
            rows.append((*head, None, np.nan, np.nan, np.nan, None, np.nan))
        for hole, bar in enumerate(shape.holes.tolist()):
            (birth, death), loop = shape.diagrams[1][bar], shape.diagrams.cycle(bar)
            filled_by, earliest = None, _FILLED * death
            for other_label, other in zip(classes, shapes, strict=True):
                if other is not shape:
                    dies = _loop_death(
                        shape.points, loop, birth, other.points, earliest, max_memory
                    )
                    if dies < earliest:
                        filled_by, earliest = other_label, dies
            filled_death = np.nan if filled_by is None else earliest
            rows.append((*head, hole, birth, death, shape.p_values[bar], filled_by, filled_death))

    names = ["label", "n_samples", "n_components", "n_holes", *_HOLE_COLUMNS]
    columns: dict[str, Any] = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    columns["hole"] = pd.Series(columns["hole"], dtype="Int64")
    columns["filled_by"] = pd.Series(columns["filled_by"], dtype=object)
    return pd.DataFrame(columns)


def class_shapes(
    points: Array,
    codes: Array,
    n_classes: int,
    alpha: float,
    max_points: int | None,
    random_state: Seed,
    max_memory: float,
) -> list[Shape]:
    """Test the components and holes of each class."""
    alpha, rng = check_alpha(alpha), check_generator(random_state)
    samples = [subsample(points[codes == code], max_points, rng) for code in range(n_classes)]
    _require_matrix(max(map(len, samples)), max_memory)
    shapes = []
    for sample in samples:
        diagrams = persistence(sample, max_memory=max_memory)
        p_values = hole_p_values(diagrams[1])
        holes = np.flatnonzero(p_values <= alpha)
        shapes.append(Shape(sample, count_components(sample, alpha), diagrams, p_values, holes))
    return shapes


def _require_matrix(n_points: int, max_memory: float) -> None:
    limit = check_number("max_memory", max_memory, allow_inf=True)
    require_memory(8.0 * n_points**2, limit, f"Comparing {n_points:,} rows", "Lower max_points")


def _loop_death(
    points: Array, loop: Array, birth: float, others: Array, limit: float, max_memory: float
) -> float:
    """Return the scale at which a loop of ``points`` dies among ``others``; inf past ``limit``.

    Bars alone cannot say which is this loop's. So add one vertex that cones the loop off from
    its birth: the Betti curve then drops for exactly as long as the loop had lived.
    """
    _require_matrix(len(points) + len(others), max_memory)
    both, unit = rescaled(read_only(np.vstack([points, others])))
    if cdist(both[: len(points)], both[len(points) :]).min() * unit >= limit:
        return np.inf
    vertices = np.vstack([both, both[:1]])
    distances = cdist(vertices, vertices)
    distances[-1, :-1] = distances[:-1, -1] = np.inf
    options: dict[str, Any] = {"metric": "precomputed", "threshold": limit / unit}
    plain = persistence(distances, max_memory=max_memory, **options)[1]
    distances[-1, loop] = distances[loop, -1] = distances[loop, np.roll(loop, 1)].max()
    coned = persistence(distances, max_memory=max_memory, **options)[1]

    # Each scale's change in the difference between the two Betti curves.
    scales, positions = np.unique(np.vstack([plain, coned]).ravel(), return_inverse=True)
    signs = np.repeat([[1, -1], [-1, 1]], [len(plain), len(coned)], axis=0).ravel()
    changes = scales[np.bincount(positions, signs, len(scales)) != 0]
    return float(changes[-1] * unit) if len(changes) else float(birth)
