"""Keeping each backend's floating-point mode apart from the oracle's and from other backends'.

The rounding direction and the flushing of subnormals are state of the thread, which any C code can
change: merely loading a library that was linked with -ffast-math turns flushing on. The oracle
computes with numpy on the same thread, so it would inherit the change and then agree with wrong
answers. Every call into a backend is therefore made inside that backend's own `FloatMode`.
"""

import ctypes
import sys

_ENVIRONMENT_BYTES = 128
"""More than C's `fenv_t` takes on any platform."""

# Python itself is linked with C's maths library, so its functions are in the process already.
_LIBC = ctypes.CDLL(None)


def _default_environment() -> object:
    """Return what `fesetenv` takes for IEEE 754's default mode."""
    if sys.platform == "linux":
        return ctypes.c_void_p(-1)  # FE_DFL_ENV, in glibc and musl
    at_import = ctypes.create_string_buffer(_ENVIRONMENT_BYTES)
    _LIBC.fegetenv(at_import)
    return at_import


_DEFAULT = _default_environment()


class FloatMode:
    """A context in which the thread has the mode that it had when it last left this context.

    It starts as the default mode, or as a copy of another `FloatMode`. On leaving the context,
    the thread is back in the default mode.
    """

    def __init__(self, like: "FloatMode | None" = None) -> None:
        self._saved = ctypes.create_string_buffer(_ENVIRONMENT_BYTES)
        _LIBC.fesetenv(like._saved if like else _DEFAULT)
        self.__exit__()  # saves the mode that was just set, and goes back to the default

    def __enter__(self) -> None:
        _LIBC.fesetenv(self._saved)

    def __exit__(self, *_exception: object) -> None:
        _LIBC.fegetenv(self._saved)
        _LIBC.fesetenv(_DEFAULT)
