"""The one way that the package compiles a function."""

import gc
from collections.abc import Callable
from typing import Any

from numba import njit
from numba.core import event
from numba.extending import register_jitable

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _PauseCollector(event.Listener):
    """Pause the garbage collector while our code compiles: it would take a fifth of the time."""

    def __init__(self) -> None:
        self._paused: list[bool] = []  # compilations nest, under numba's global lock

    def on_start(self, event: Any) -> None:
        module = event.data["dispatcher"].py_func.__module__
        self._paused.append(gc.isenabled() and str(module).startswith("skshape."))
        if self._paused[-1]:
            gc.disable()

    def on_end(self, event: Any) -> None:
        if self._paused and self._paused.pop():
            gc.enable()


event.register("numba:compile", _PauseCollector())


def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    if function is None:
        return lambda function: compiled(function, **options)
    options = {**_OPTIONS, "nogil": True, **options}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # a read-only install with no writable home: nowhere to keep it
        return njit(**options)(function)


def subroutine(function: Callable[..., Any]) -> Any:
    """Compile a function that only compiled code calls, with no Python wrapper.

    Unlike ``njit``, this makes no further version for each constant argument.
    """
    return register_jitable(**_OPTIONS)(function)


def leaf(function: Callable[..., Any]) -> Any:
    """Compile a subroutine that allocates nothing, and so needs no reference counting."""
    return register_jitable(**_OPTIONS, _nrt=False)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a leaf into its callers, where handing over its arrays would cost more than it."""
    return register_jitable(**_OPTIONS, _nrt=False, forceinline=True)(function)


def read_only(array: Any) -> Any:
    """Return a read-only view, so that one compiled version serves all of users' arrays."""
    view = array.view()
    view.flags.writeable = False
    return view
