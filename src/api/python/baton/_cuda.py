"""The two things that are asked of CUDA's driver."""

import ctypes
import functools

from .errors import DriverError

LEGACY_STREAM = 1


@functools.cache
def _driver() -> ctypes.CDLL | None:
    """Loading it does not start CUDA."""
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None


class ContextKept:
    """The library makes its own device current, which the caller's framework would take for its choice."""

    def __enter__(self) -> None:
        self._driver, self._context = _driver(), ctypes.c_void_p()
        if self._driver:
            self._driver.cuCtxGetCurrent(ctypes.byref(self._context))

    def __exit__(self, *_: object) -> None:
        if self._driver and self._context:
            self._driver.cuCtxSetCurrent(self._context)


def wait_for_legacy_stream() -> None:
    driver = _driver()
    assert driver
    if status := driver.cuStreamSynchronize(ctypes.c_void_p(LEGACY_STREAM)):
        raise DriverError(f"cuStreamSynchronize failed with code {status}")
