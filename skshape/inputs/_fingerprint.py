"""Recognise a sample by its content."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from xxhash import xxh3_128_digest


def fingerprint(array: Any) -> Hashable:
    """Identify a numeric array or sparse matrix by its type, shape and a 128-bit hash."""
    if not isinstance(array, np.ndarray):
        # Another format may hold the same entries yet mean other ones, as explicit zeros do.
        entries = array.tocoo()
        parts = (entries.row, entries.col, entries.data)
        return (array.format, array.shape, *map(fingerprint, parts))
    return array.dtype, array.shape, xxh3_128_digest(np.ascontiguousarray(array).data)
