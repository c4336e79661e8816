"""The decorator of compiled array kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Kernels release the GIL, so threads can share the work."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def warm_up() -> None:
    """Load the part of numba that every kernel's first call needs, so that forks of this process share it."""
    _nothing()


@kernel
def _nothing() -> None:
    return None
