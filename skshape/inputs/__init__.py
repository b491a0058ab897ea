"""What a sample is: a neighbourhood, one of a collection, a series, or ready-made diagrams."""

from skshape.inputs._diagrams import read_diagrams

__all__ = ["read_diagrams"]
