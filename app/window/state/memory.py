"""Making glibc give freed memory back to the system."""

import ctypes
import platform
from typing import Final

_GLIBC: Final = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def never_keep_large_arrays() -> None:
    """It would keep freed arrays of up to 32 MB for each thread."""
    if _GLIBC:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 4_000_000)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 16_000_000)


def release_small_arrays() -> None:
    """Call this after freeing many. Those of a year's summaries take 100 MB."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
