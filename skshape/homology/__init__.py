"""Arrays in, persistence diagrams out."""

from skshape.homology._delay import choose_lag
from skshape.homology._filtration import FILTRATIONS, Filtration
from skshape.homology._foreign import as_diagrams, check_diagram
from skshape.homology._persistence import batch_persistence, persistence
from skshape.homology._result import Diagrams, PackedBars
from skshape.homology._samples import check_sample

__all__ = [
    "FILTRATIONS",
    "Diagrams",
    "Filtration",
    "PackedBars",
    "as_diagrams",
    "batch_persistence",
    "check_diagram",
    "check_sample",
    "choose_lag",
    "persistence",
]
