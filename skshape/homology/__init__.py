"""Arrays in, persistence diagrams out."""

from skshape.homology._result import PackedBars

__all__ = ["PackedBars"]
