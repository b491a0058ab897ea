"""scikit-learn estimators that make the shape of data usable."""

__version__ = "0.1.0"

__all__: list[str] = []
