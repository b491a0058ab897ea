"""scikit-learn estimators that make the shape of data usable."""

from skshape.datasets import DiskRingGenerator
from skshape.features._diagram_features import DiagramFeatures
from skshape.features._diagram_kernel import DiagramKernel
from skshape.features._diagrams import PersistenceDiagrams
from skshape.features._landmarks import LandmarkRBFFeatures
from skshape.features._lift import RadialLift
from skshape.features._persistence import PersistenceFeatures
from skshape.homology import Diagrams, persistence
from skshape.svm import LandmarkSVC, LandmarkSVCCV

__version__ = "0.1.0"

__all__ = [
    "DiagramFeatures",
    "DiagramKernel",
    "Diagrams",
    "DiskRingGenerator",
    "LandmarkRBFFeatures",
    "LandmarkSVC",
    "LandmarkSVCCV",
    "PersistenceDiagrams",
    "PersistenceFeatures",
    "RadialLift",
    "persistence",
]
