"""Which holes are real, which class encloses which, and what shape a classifier has learned."""

from skshape.inspection._classes import class_topology
from skshape.inspection._decisions import decision_topology
from skshape.inspection._holes import significant_holes

__all__ = ["class_topology", "decision_topology", "significant_holes"]
