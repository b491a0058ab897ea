"""Summaries of bars that need no grid."""

import numpy as np

from skshape._jit import compiled, leaf
from skshape._validation import Array, check_integer
from skshape.vectorize._bars import DiagramList, pack_finite

_QUANTITIES = ("birth", "death", "midpoint", "lifetime")
_LOCATIONS = ("mean", "min", "p10", "p25", "median", "p75", "p90", "max")
_SPREADS = ("std", "iqr", "range")
_N_SUMMARIES = len(_LOCATIONS) + len(_SPREADS)
_LEVELS = np.array([0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0])
_GAPS = np.array([int(2.25**k) for k in range(24, 1, -1)] + [1])

#: The names of the columns of :func:`bar_statistics`.
STATISTICS = (
    *(f"{quantity}_{summary}" for quantity in _QUANTITIES for summary in _LOCATIONS + _SPREADS),
    "lifetime_entropy",
    "count",
)


def bar_statistics(diagrams: DiagramList, origin: float = 0.0) -> Array:
    """Summarise the births, deaths, midpoints and lifetimes of each diagram's finite bars.

    These are the statistics of Ali et al., "A survey of vectorization methods in topological data
    analysis", with the minimum and maximum added. Percentiles interpolate linearly.

    Parameters
    ----------
    diagrams : list of array-like of shape (n_bars, 2)
        Births and deaths.
    origin : float, default=0.0
        An empty diagram reads as one bar of no length here, with a count of zero.

    Returns
    -------
    ndarray of shape (n_diagrams, 46)
        ``STATISTICS`` names the columns.

    Examples
    --------
    >>> from skshape.vectorize import STATISTICS, bar_statistics
    >>> row = bar_statistics([[[0, 1], [1, 4]]])[0]
    >>> float(row[STATISTICS.index("lifetime_mean")])
    2.0
    """
    packed = pack_finite(diagrams)
    counts = np.diff(packed.offsets)
    out = np.empty((len(counts), len(STATISTICS)))
    _summarize_bars(*packed, float(origin), np.empty(counts.max(initial=1)), out)
    out[:, -2], out[:, -1] = entropies(packed), counts
    return out


def entropies(diagrams: DiagramList) -> Array:
    """Compute the Shannon entropy, in nats, of the finite bars' shares of the total lifetime.

    Parameters
    ----------
    diagrams : list of array-like of shape (n_bars, 2)
        Births and deaths.

    Returns
    -------
    ndarray of shape (n_diagrams,)
        Zero for an empty diagram.

    Examples
    --------
    >>> from skshape.vectorize import entropies
    >>> entropies([[[0, 1], [5, 6]], []]).round(3)
    array([0.693, 0.   ])
    """
    packed = pack_finite(diagrams)
    out = np.empty(len(packed.offsets) - 1)
    _entropies(*packed, out)
    return out


def longest_lifetimes(diagrams: DiagramList, n_lengths: int = 5) -> Array:
    """List the lifetimes of each diagram's longest finite bars.

    Parameters
    ----------
    diagrams : list of array-like of shape (n_bars, 2)
        Births and deaths.
    n_lengths : int, default=5
        How many to keep.

    Returns
    -------
    ndarray of shape (n_diagrams, n_lengths)
        Longest first, padded with zeros.

    Examples
    --------
    >>> from skshape.vectorize import longest_lifetimes
    >>> longest_lifetimes([[[0, 1], [1, 4]]], 3)
    array([[3., 1., 0.]])
    """
    packed = pack_finite(diagrams)
    out = np.zeros((len(packed.offsets) - 1, check_integer("n_lengths", n_lengths, 1)))
    _longest_lifetimes(*packed, out)
    return out


@leaf
def keep_largest(table: Array, row: int, value: float) -> None:
    """Insert ``value`` in a descending row, pushing the last entry out."""
    place = table.shape[1] - 1
    while place > 0 and table[row, place - 1] < value:
        table[row, place] = table[row, place - 1]
        place -= 1
    table[row, place] = value


@compiled
def _longest_lifetimes(bars: Array, offsets: Array, out: Array) -> None:
    last = out.shape[1] - 1
    for i in range(len(out)):
        for j in range(offsets[i], offsets[i + 1]):
            if bars[j, 1] - bars[j, 0] > out[i, last]:
                keep_largest(out, i, bars[j, 1] - bars[j, 0])


@compiled
def _entropies(bars: Array, offsets: Array, out: Array) -> None:
    for i in range(len(out)):
        total = entropy = 0.0
        for j in range(offsets[i], offsets[i + 1]):
            total += bars[j, 1] - bars[j, 0]
        for j in range(offsets[i], offsets[i + 1]):
            share = (bars[j, 1] - bars[j, 0]) / total
            if share > 0:
                entropy -= share * np.log(share)
        out[i] = entropy


@compiled
def _summarize_bars(bars: Array, offsets: Array, origin: float, values: Array, out: Array) -> None:
    for i in range(len(out)):
        count, last = offsets[i + 1] - offsets[i], offsets[i + 1] - 1
        for quantity, (of_birth, of_death) in enumerate(
            ((1.0, 0.0), (0.0, 1.0), (0.5, 0.5), (-1.0, 1.0))
        ):
            values[0] = of_birth * origin + of_death * origin
            for j in range(count):  # backwards, so that longest-first bars arrive sorted
                values[j] = of_birth * bars[last - j, 0] + of_death * bars[last - j, 1]
            _summarize(values, count if count else 1, out[i], quantity * _N_SUMMARIES)


@leaf
def _summarize(values: Array, count: int, row: Array, at: int) -> None:
    _sort(values, count)
    for k in range(len(_LEVELS)):
        position = _LEVELS[k] * (count - 1)
        below = int(position)
        above = below + 1 if below + 1 < count else below
        row[at + 1 + k] = values[below] + (position - below) * (values[above] - values[below])
    # Moments are taken in units of the range, where they neither cancel nor overflow.
    low, width = values[0], values[count - 1] - values[0]
    mean = variance = 0.0
    if width > 0:
        for j in range(count):
            values[j] = (values[j] - low) / width
            mean += values[j]
        mean /= count
        for j in range(count):
            variance += (values[j] - mean) * (values[j] - mean)
    row[at] = low + mean * width
    row[at + 8] = np.sqrt(variance / count) * width
    row[at + 9] = row[at + 5] - row[at + 3]
    row[at + 10] = width


@leaf
def _sort(values: Array, count: int) -> None:
    """Shellsort ``values[:count]``: numba's own sort takes seconds to compile."""
    ordered = 1
    while ordered < count and values[ordered - 1] <= values[ordered]:
        ordered += 1
    if ordered == count:
        return
    for k in range(len(_GAPS)):
        gap = _GAPS[k]
        for j in range(gap, count):
            value, place = values[j], j
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value
