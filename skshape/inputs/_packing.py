"""Select and join the samples of packed bars."""

from collections.abc import Sequence

import numpy as np

from skshape._validation import Array
from skshape.homology import PackedBars


def from_counts(bars: Array, counts: Array) -> PackedBars:
    """Give consecutive runs of bars to consecutive samples."""
    return PackedBars(bars, np.concatenate([[0], np.cumsum(counts)], dtype=np.int64))


def join(parts: Sequence[PackedBars]) -> PackedBars:
    """Put the samples of several batches one after another."""
    counts = np.concatenate([np.diff(part.offsets) for part in parts])
    return from_counts(np.concatenate([part.bars for part in parts]), counts)


def select(packed: PackedBars, which: slice | Array) -> PackedBars:
    """Return some samples' bars; a slice copies none."""
    if isinstance(which, slice):
        offsets = packed.offsets[which.start : which.stop + 1]
        return PackedBars(packed.bars[offsets[0] : offsets[-1]], offsets - offsets[0])
    starts = packed.offsets[which]
    counts = packed.offsets[which + 1] - starts
    rows = np.repeat(starts - (np.cumsum(counts) - counts), counts)
    rows += np.arange(len(rows))
    return from_counts(packed.bars.take(rows, axis=0), counts)
