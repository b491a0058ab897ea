"""scikit-learn estimators that make the shape of data usable."""

from skshape.datasets import DiskRingGenerator

__version__ = "0.1.0"

__all__ = [
    "DiskRingGenerator",
]
