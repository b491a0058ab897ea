"""What a persistence computation returns: one sample's diagrams, or many packed together."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from skshape._validation import Array


class PackedBars(NamedTuple):
    """Many samples' bars of one dimension: sample i owns ``bars[offsets[i]:offsets[i + 1]]``."""

    bars: Array
    offsets: Array

    @classmethod
    def pack(cls, diagrams: Sequence[Array]) -> Self:
        """Join one ``(k, 2)`` array for each sample."""
        offsets = np.cumsum([0, *map(len, diagrams)], dtype=np.int64)
        return cls(np.concatenate([np.empty((0, 2)), *diagrams]), offsets)

    def unpack(self) -> list[Array]:
        """Return one view of ``bars`` for each sample."""
        return [self.bars[start:stop] for start, stop in pairwise(self.offsets.tolist())]
