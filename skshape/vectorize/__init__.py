"""Diagrams in, vectors out.

Each function takes many diagrams of one homology dimension and gives one row a diagram. They learn
nothing: :class:`~skshape.DiagramFeatures` chooses their grids and ranges in ``fit``.
"""

from skshape.vectorize._atol import atol
from skshape.vectorize._curves import betti_curves, landscapes, silhouettes
from skshape.vectorize._images import persistence_images
from skshape.vectorize._statistics import STATISTICS, bar_statistics, entropies, longest_lifetimes

__all__ = [
    "STATISTICS",
    "atol",
    "bar_statistics",
    "betti_curves",
    "entropies",
    "landscapes",
    "longest_lifetimes",
    "persistence_images",
    "silhouettes",
]
