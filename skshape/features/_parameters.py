"""Parameter checks that the persistence estimators share."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from skshape._validation import check_integer
from skshape.homology._filtration import MAX_DIM

_PRIVATE_FIT_STATE = ("_filtration", "_neighborhoods", "_options")


def check_dimensions(value: Any) -> tuple[int, ...]:
    """Return ``homology_dimensions`` as distinct integers in ascending order."""
    listed = [value] if isinstance(value, Integral) or not isinstance(value, Iterable) else value
    dimensions = sorted(check_integer("Each of homology_dimensions", d) for d in listed)
    if not dimensions or len(set(dimensions)) < len(dimensions) or dimensions[-1] > MAX_DIM:
        raise ValueError(
            f"homology_dimensions must list one or more dimensions up to {MAX_DIM}, each once; "
            f"got {value!r}."
        )
    return tuple(dimensions)


def check_flag(name: str, value: Any) -> bool:
    """Return ``value`` if it is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def check_jobs(n_jobs: Any) -> int | None:
    """Return ``n_jobs`` if joblib can read it, even where too few samples would reach joblib."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or an integer other than 0; got {n_jobs!r}.")
    return None if n_jobs is None else int(n_jobs)


def forget_fit(estimator: BaseEstimator) -> None:
    """Drop all that an earlier fit learned, perhaps from another kind of input."""
    for name in list(vars(estimator)):
        if name in _PRIVATE_FIT_STATE or (name.endswith("_") and not name.startswith("_")):
            delattr(estimator, name)
