"""The decorator of compiled array kernels."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Kernels release the GIL, so threads can share the work."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # numba found no folder to write in, so each process compiles again
        compiled.enable_caching()
    return cast(Function, compiled)


def warm_up() -> None:
    """Load the part of numba that every kernel's first call needs, so that forks of this process share it."""
    _nothing()


@kernel
def _nothing() -> None:
    return None
