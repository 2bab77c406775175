"""Round UTC times for an axis."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import Epochs

_LEAST_SPACING_PX: Final = 80
_LENGTH_NS: Final = {
    "ms": utc.SECOND // 1000,
    "s": utc.SECOND,
    "m": utc.MINUTE,
    "h": utc.HOUR,
    "D": utc.DAY,
    "M": 30 * utc.DAY,
    "Y": 365 * utc.DAY,
}
_STEPS: Final = (
    ("ms", (100, 200, 500), slice(11, 21)),
    ("s", (1, 2, 5, 10, 15, 30), slice(11, 19)),
    ("m", (1, 2, 5, 10, 15, 30), slice(11, 16)),
    ("h", (1, 2, 3, 6, 12), slice(11, 16)),
    ("D", (1, 2, 4, 7, 14), slice(0, 10)),
    ("M", (1, 2, 3, 6), slice(0, 7)),
    ("Y", (1, 2, 5, 10, 20, 50), slice(0, 4)),
)
"""Each unit, its round multiples, and the part of an ISO time that labels them."""


@dataclass(frozen=True)
class Ticks:
    times: Epochs
    texts: list[str]
    day: str
    """The date at the start, where the texts are times of day."""


def time_ticks(start: int, stop: int, width: float) -> Ticks:
    least = (stop - start) * _LEAST_SPACING_PX / max(width, _LEAST_SPACING_PX)
    steps = ((unit, count, part) for unit, counts, part in _STEPS for count in counts)
    unit, count, part = next(step for step in steps if _LENGTH_NS[step[0]] * step[1] >= least)
    first, last = utc.to_datetime64([start, stop]).astype(f"M8[{unit}]").astype(np.int64)
    # A leap second repeats 23:59:59, so the range is widened and then cut to size.
    spare = 10 if unit == "ms" else 2
    numbers = np.arange((first // count - spare) * count, last + spare * count, count)
    times = utc.from_datetime64(numbers.astype(f"M8[{unit}]"))
    times = times[(times >= start) & (times <= stop)]
    texts = [
        text[:10] if part.start and text.endswith("T00:00:00.0") else text[part]
        for text in map(str, utc.iso_array(times, 1))
    ]
    return Ticks(times, texts, utc.iso(start)[:10] if part.start else "")
