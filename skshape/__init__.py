"""scikit-learn estimators that make the shape of data usable."""

from skshape.datasets import DiskRingGenerator
from skshape.features._landmarks import LandmarkRBFFeatures
from skshape.features._lift import RadialLift
from skshape.homology import Diagrams, persistence

__version__ = "0.1.0"

__all__ = [
    "Diagrams",
    "DiskRingGenerator",
    "LandmarkRBFFeatures",
    "RadialLift",
    "persistence",
]
