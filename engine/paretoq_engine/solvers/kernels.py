"""Compiling with Numba. A kernel calls only kernels of its own file, because the cache tracks files."""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, free of the GIL, and cache beside the package or else in the user's cache folder."""
    compiler = numba.njit(nogil=True, cache=True, error_model="numpy")
    try:
        return cast(Function, compiler(function))
    except RuntimeError:  # neither place can be written, so the cache lasts as long as this process
        numba.config.CACHE_DIR = tempfile.mkdtemp(prefix="paretoq-kernels-")
        atexit.register(shutil.rmtree, numba.config.CACHE_DIR, ignore_errors=True)
        return cast(Function, compiler(function))


def inlined(function: Function) -> Function:
    """A step of a kernel. It counts no references to its arrays, so it may neither make nor return one."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    return cast(Function, numba.njit(_nrt=False, forceinline=True, **options)(function))
