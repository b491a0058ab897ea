"""The one way that the package compiles a function."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    if function is None:
        return lambda function: compiled(function, **options)
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # a read-only install with no writable home: nowhere to keep it
        return njit(**options)(function)


def subroutine(function: Callable[..., Any]) -> Any:
    """Compile a function that only compiled code calls, skipping the costly Python wrapper."""
    return njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)


def leaf(function: Callable[..., Any]) -> Any:
    """Compile a subroutine that allocates nothing, and so needs no reference counting."""
    return njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)(
        function
    )


def read_only(array: Any) -> Any:
    """Return a read-only view, so that one compiled version serves all of users' arrays."""
    view = array.view()
    view.flags.writeable = False
    return view
