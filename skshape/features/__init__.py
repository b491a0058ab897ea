"""The transformers: they validate, and call down."""

from skshape.features._cache import DiagramCache, diagram_cache

__all__ = ["DiagramCache", "diagram_cache"]
