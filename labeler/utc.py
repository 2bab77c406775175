"""UTC as people read and type it, to and from int64 TT2000 nanoseconds.

cdflib's own conversions give a leap second and the next second the same time, and take
0.2 ms for each text, so only its table of leap seconds is used.
"""

import re
import zoneinfo
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import Final

import numpy as np
from cdflib import cdfepoch
from dateutil import parser
from numpy.typing import ArrayLike

from labeler.arrays import Array, Epochs
from labeler.errors import LabelerError

SECOND: Final = 1_000_000_000
MINUTE: Final = 60 * SECOND
HOUR: Final = 60 * MINUTE
DAY: Final = 24 * HOUR
CALENDAR_DAY: Final = np.timedelta64(1, "D")
CALENDAR_MONTH: Final = np.timedelta64(1, "M")
"""Steps for `datetime64` dates. The other lengths are in nanoseconds, for TT2000 times."""

_LEAPS = [row for row in cdfepoch.LTS if row[0] >= 1972]
_ERA_UNIX = np.array([date(*row[:3]) for row in _LEAPS], "datetime64[ns]").astype(np.int64)
_ERA_OFFSET = 946_727_967_816_000_000 - SECOND * np.array([row[3] for row in _LEAPS], np.int64)
_ERA_TT2000 = _ERA_UNIX - _ERA_OFFSET
_ERAS = _ERA_UNIX.tolist()
_YEARS = range(1972, 2200)

EARLIEST: Final = int(_ERA_TT2000[0])
LATEST: Final = 200 * 365 * DAY
"""With EARLIEST, the bounds of a range that is open at either end."""


def _era(starts: Epochs, times: Epochs) -> Array:
    return np.maximum(np.searchsorted(starts, times, side="right") - 1, 0)


def from_datetime64(times: ArrayLike) -> Epochs:
    unix = np.asarray(times, "datetime64[ns]").astype(np.int64)
    return np.asarray(unix - _ERA_OFFSET[_era(_ERA_UNIX, unix)])


def to_datetime64(epoch: ArrayLike) -> Array:
    """NumPy has no leap seconds, so one shows as a second pass through 23:59:59."""
    epoch = np.asarray(epoch, np.int64)
    return np.asarray(epoch + _ERA_OFFSET[_era(_ERA_TT2000 - SECOND, epoch)]).astype("M8[ns]")


def days(epoch: ArrayLike) -> Array:
    """The UTC day of each time, as datetime64[D]."""
    return to_datetime64(epoch).astype("M8[D]")


def iso_array(epoch: ArrayLike, digits: int = 9) -> Array:
    """ISO texts such as 2016-12-31T23:59:60.5, cut after `digits` decimals. Nine are exact."""
    epoch = np.atleast_1d(np.asarray(epoch, np.int64))
    texts = np.datetime_as_string(to_datetime64(epoch), "ns")
    texts = texts.astype(f"U{20 + digits if digits else 19}")
    for index in np.flatnonzero(_era(_ERA_TT2000 - SECOND, epoch) != _era(_ERA_TT2000, epoch)):
        texts[index] = texts[index].replace("T23:59:59", "T23:59:60")
    return texts


def iso(epoch: int, digits: int = 0) -> str:
    return str(iso_array(epoch, digits)[0])


def show(epoch: int, digits: int = 0) -> str:
    """A time for the screen: 2017-12-14 18:30:00."""
    return iso(epoch, digits).replace("T", " ")


def duration(nanoseconds: int) -> str:
    """A length of time in the unit that suits it."""
    for unit, name, least in ((DAY, "d", 3), (HOUR, "h", 2), (MINUTE, "min", 2)):
        if nanoseconds >= least * unit:
            return f"{nanoseconds / unit:.1f} {name}"
    return f"{nanoseconds / SECOND:.1f} s"


_CLOCK = re.compile(
    r"(?:^|[T\s/_,]\s*)(?P<hour>\d{1,2}):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?\s*(?P<half>[AP]M)?\s*"
    r"(?P<utc>Z|UTC?|GMT)?\s*(?:(?P<sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?$",
    re.IGNORECASE,
)
_PACKED = re.compile(r"(\d{4})(\d\d)(\d\d)(?:[T_ ]?(\d\d)(\d\d)(\d\d)?)?(Z?)", re.IGNORECASE)
_PACKED_DAY = re.compile(r"(\d{4})(\d\d)(\d\d)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_DAY_OF_YEAR = re.compile(r"(\d{4})[-/](\d{3})")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_FIXED_ZONE = re.compile(
    r"(?:UTC?|GMT|Z)? ?(?:([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?)?", re.IGNORECASE
)
_MONTH_NAME = re.compile(r"[a-z]{3,}", re.IGNORECASE)


def parse(
    text: str, near: int | None = None, zone: tzinfo = UTC, day_first: bool | None = None
) -> int:
    """Read a time in any common spelling. It is in `zone`, unless it has an offset of its own.

    A bare clock time falls on the day of `near`. A date that could be day-first or
    month-first is refused, unless `day_first` says which it is.
    """
    spelled = text.strip()
    if packed := _PACKED.fullmatch(spelled):
        spelled = "{}-{}-{} {}:{}:{}{}".format(*packed.groups("00")[:6], packed[7])
    clock = _CLOCK.search(spelled)
    day_text = spelled[: clock.start()].strip(" ,") if clock else spelled
    try:
        day = (
            days(near).item()
            if near and clock and not day_text
            else _parse_day(day_text, day_first)
        )
        if day.year not in _YEARS:
            raise ValueError
        return _on_day(day, clock.groupdict("") if clock else defaultdict(str), zone)
    except ValueError, OverflowError:
        raise LabelerError(
            f"'{text[:60]}' is not a time; write it like 2017-12-14 18:30:00"
        ) from None


def time_zone(name: str) -> tzinfo:
    """From a name such as Europe/Berlin, or from an offset such as +08:00 or UTC-5."""
    if fixed := _FIXED_ZONE.fullmatch(name.strip()):
        sign, hours, minutes = fixed.groups("0")
        return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))
    names = {each.lower(): each for each in zoneinfo.available_timezones()}
    if (known := names.get(name.strip().lower())) is None:
        raise LabelerError(
            f"'{name[:60]}' is not a time zone; write it like Europe/Berlin or +08:00"
        )
    return zoneinfo.ZoneInfo(known)


def _parse_day(text: str, day_first: bool | None) -> date:
    if match := _YEAR_FIRST.fullmatch(text) or _PACKED_DAY.fullmatch(text):
        return date(*map(int, match.groups()))
    if match := _DAY_OF_YEAR.fullmatch(text):
        day = date.fromordinal(date(int(match[1]), 1, 1).toordinal() + int(match[2]) - 1)
        if day.year == int(match[1]):
            return day
    elif match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        # Dots are written day-first everywhere; slashes and dashes both ways.
        if match[2] == "." or first > 12 or first == second or (day_first and second <= 12):
            return date(year, second, first)
        if second > 12 or day_first is False:
            return date(year, first, second)
        raise LabelerError(
            f"'{text}' is ambiguous: it could be {date(year, second, first)} "
            f"or {date(year, first, second)}; write the year first"
        )
    elif (name := _MONTH_NAME.search(text)) and (month := parser.parserinfo().month(name[0])):
        numbers = sorted(re.findall(r"\d+", text), key=len)
        if len(numbers) == 2 and len(numbers[1]) == 4:
            return date(int(numbers[1]), month, int(numbers[0]))
    raise ValueError


def _on_day(day: date, clock: Mapping[str, str], zone: tzinfo) -> int:
    hour, minute, second, zone_hour, zone_minute = (
        int(clock[name] or 0) for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"].upper() == "PM")
    if minute > 59 or zone_hour > 14 or (hour, minute, second) > (24, 0, 0):
        raise ValueError
    if clock["utc"] or clock["sign"]:
        offset = timedelta(hours=zone_hour, minutes=zone_minute)
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    local = datetime(day.year, day.month, day.day, tzinfo=zone) + timedelta(
        minutes=hour * 60 + minute
    )
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise LabelerError(f"the clocks of {zone} change at {local:%Y-%m-%d %H:%M}; add the offset")
    unix = int(local.timestamp()) * SECOND
    begins, ends = (t - int(_ERA_OFFSET[bisect_right(_ERAS, t) - 1]) for t in (unix, unix + MINUTE))
    epoch = begins + second * SECOND + int(clock["fraction"][:9].ljust(9, "0"))
    if epoch >= ends:
        raise ValueError
    return epoch
