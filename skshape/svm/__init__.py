"""An RBF SVM that scales, and its search over gamma and C."""

from skshape.svm._search import LandmarkSVCCV
from skshape.svm._svc import LandmarkSVC

__all__ = ["LandmarkSVC", "LandmarkSVCCV"]
