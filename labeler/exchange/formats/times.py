"""The starts and stops of a list's rows, put together from the columns that hold them."""

import re
import time
from contextlib import suppress
from datetime import UTC, tzinfo
from decimal import Decimal
from functools import partial
from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import Epochs
from labeler.errors import LabelerError
from labeler.exchange.formats.headings import DURATIONS, SIDES, time_words
from labeler.exchange.formats.sheet import Cells, Sheet

# These are loose, so that a mistyped time is refused, and not passed over as text.
DAY: Final = (
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d{4}[-/]\d{3}|20\d\d[01]\d[0-3]\d|(?:\d{1,4}[ ./-]*)?"
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ .,/-]*\d+(?:[ ,/-]+\d\d+)?)"
)
CLOCK: Final = r"\d\d?:\d\d[\d:.]*(?: ?(?:[AP]M|Z|UTC?|GMT))?"
ENDING: Final = r"(?:,\d+Z?)?(?: ?[+-]\d\d?:?\d*)?"
NUMBER: Final = r"1\d{9}(?:[.,]\d*)?|2[0-3]\d{8}(?:[.,]\d*)?|1\d{12}|\d{16,19}|1\.\d{9,}e\+?09"
TIME: Final = rf"{DAY}(?:[ T/_,]+{CLOCK}{ENDING}|[ T_]?\d{{4,6}}Z?)?|{NUMBER}"
_EDGE: Final = rf"['\" ]*((?:{DAY}[ T/_]+)?{CLOCK})['\" ]*"
_OFFSET: Final = r".*(?:T\d\d:\d\d|:\d\d:\d\d[\d.]*) ?-\d\d:\d\d$"
RANGE: Final = rf"(?!{_OFFSET})[\[(]?{_EDGE}(?:--?|[–—/,]|to){_EDGE}[\])]?"
_OF_THE_DAY: Final = {"date", "year", "month", "day", "doy"}
ANY_TIME: Final = f"{TIME}|{CLOCK}|{RANGE}"
_MIDNIGHT: Final = r"[ T/]00:00[0:.]*Z?"
_PLAIN = re.compile(r"20\d\d-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?", re.ASCII)
_YEAR_LAST = re.compile(r"\s*(\d\d?)[-/](\d\d?)[-/]\d{4}")
_TAI_1958_TO_TT2000: Final = -1_325_419_167_816_000_000
_UNIX_2015: Final = 1_420_070_400


def part_of(sheet: Sheet, number: int) -> str:
    """What a column holds: a `year`, `hour` or the like, a `clock` time, a `date`, or a `time`."""
    named = time_words(sheet.keys[number]) - {*SIDES, "date", "clock", "utc"}
    if len(named) == 1 and sheet.all_match(number, r"\d{1,4}([.,]\d*)?"):
        return named.pop()
    # 1930 is half past seven, unless the heading gives a unit.
    unit = re.search(r"(?i)[(\[](s|min|h)(ec|our)?\w{0,4}\b(?<!hhmm)", sheet.headings[number])
    if sheet.all_match(number, CLOCK + ENDING + ("" if unit else r"|\d{3,4}|\d{6}")):
        return "clock"
    return "date" if sheet.all_match(number, f"{DAY}({_MIDNIGHT})?") else "time"


def _parts(sheet: Sheet, role: str) -> dict[str, Cells]:
    parts: dict[str, Cells] = {}
    for n in sheet.having(role):
        if (part := part_of(sheet, n).replace("time", "date")) in parts:
            raise sheet.unclear(n, f"and an earlier one could both be the {role}")
        parts[part] = sheet.columns[n]
    for n in sheet.having("range") if role in SIDES else ():
        cells = sheet.convert(partial(_edge, 1 + SIDES.index(role)), sheet.columns[n])
        parts["clock" if re.fullmatch(CLOCK, "".join(cells[:1]), re.I) else "date"] = cells
    return parts


def _edge(number: int, cell: str) -> str:
    found = re.fullmatch(RANGE, cell, re.IGNORECASE)
    if not found or len(re.findall(r"(?i)\d ?[AP]M", cell)) == 1:
        raise LabelerError(f"'{cell[:60]}' is not a range of two whole times")
    return found[number]


def _joined(sheet: Sheet, parts: dict[str, Cells]) -> Cells:
    def text(*cells: str) -> str:
        part = dict.fromkeys(["year", "month", "day", "minute"], "?")
        part |= zip(parts, cells, strict=True)
        day = "{year}-{doy:0>3}" if "doy" in part else "{year}-{month}-{day}"
        day = re.sub(f"{_MIDNIGHT}$", "", part.get("date", day.format_map(part)))
        clock = part.get("clock", "")
        if "hour" in part and not clock:
            seconds = re.sub(r"^\d(?!\d)", r"0\g<0>", part.get("second", "0"))
            clock = f"{part['hour']}:{part['minute']:0>2}:{seconds}"
        elif clock.isdecimal():
            clock = ":".join(re.findall("..", clock.zfill(4)))
        return f"{day} {clock}" if clock or not parts.keys() - _OF_THE_DAY else ""

    return parts["date"] if [*parts] == ["date"] else sheet.convert(text, *parts.values())


def _from_number(text: str, tai: bool) -> int:
    """Only Unix time and TT2000 in the mission's years can be told by their size."""
    value = Decimal(text.replace(",", "."))
    if tai:
        return int(value * utc.SECOND) + _TAI_1958_TO_TT2000
    for nanoseconds in (value * 10**power for power in (9, 6, 3, 0)):
        if _UNIX_2015 < nanoseconds / utc.SECOND < time.time():
            return int(utc.from_datetime64(np.datetime64(int(nanoseconds), "ns")))
    if not 4 * 10**17 < value < 14 * 10**17:
        raise LabelerError(f"'{text}' is not a Unix time between 2015 and today")
    return int(value)


def _epochs(sheet: Sheet, side: str, cells: Cells, zone: tzinfo) -> Epochs:
    # NumPy reads plain ISO times thirty times faster, but knows no leap second.
    if zone == UTC:
        texts = [cell.removesuffix("Z") for cell in cells]
        with suppress(ValueError):
            if all(map(_PLAIN.fullmatch, texts)):
                return utc.from_datetime64(np.array(texts, "M8[ns]"))
    timed = sheet.having(*SIDES, "date", "range")
    dates = [d.groups() for n in timed for d in map(_YEAR_LAST.match, sheet.columns[n]) if d]
    orders = {int(first) > 12 for first, second in dates if max(int(first), int(second)) > 12}
    day_first = orders.pop() if len(orders) == 1 else None
    tai = any("tai" in sheet.headings[n].lower() for n in sheet.having(side))
    number = re.compile(NUMBER, re.IGNORECASE)

    def read(text: str) -> int:
        if not text:
            raise LabelerError(f"the {side} is missing")
        if number.fullmatch(text):
            return _from_number(text, tai)
        return utc.parse(text[:100], None, zone, day_first)

    return np.array(sheet.convert(read, cells), np.int64)


def _exact(sheet: Sheet, times: Epochs, key: str) -> Epochs:
    """With the nanoseconds that a catalogue's own times lack, unless those have been moved."""
    if not sheet.has(key):
        return times
    exact = np.array([int(c) if c.isdecimal() and len(c) < 19 else 0 for c in sheet[key]], np.int64)
    moved = np.abs(utc.to_datetime64(exact) - utc.to_datetime64(times)) >= np.timedelta64(1, "ms")
    return np.where(moved, times, exact)


def _duration(sheet: Sheet, number: int, cell: str) -> int:
    from pandas import Timedelta

    cell, unit = re.sub(r"(?<=\d),(?=\d)", ".", cell), sheet.roles[number].partition("-")[2]
    if re.fullmatch(r"[\d.]+|\d+:[\d.]+", cell):
        if not unit:
            raise sheet.unclear(number, "is a duration with no unit", *DURATIONS[2:5])
        clocks = {"h": f"{cell}:00", "min": f"0:{cell}"}
        cell = clocks.get(unit, "") if ":" in cell else cell + unit.replace("d", "D")
    return max(Timedelta(cell).value, 0)


def spans_of(sheet: Sheet, zone: tzinfo = UTC) -> tuple[Epochs, Epochs | None]:
    """There are no stops if each row has one time."""
    shared, first, last = (_parts(sheet, role) for role in ("date", *SIDES))
    texts = _joined(sheet, first if "date" in first else shared | first)
    start = _epochs(sheet, "start", texts, zone)
    start = _exact(sheet, start, "starttt2000" if sheet.has("starttt2000") else "epochtt2000")
    for n in sheet.having(*DURATIONS):
        lengths = sheet.convert(partial(_duration, sheet, n), sheet.columns[n])
        return start, start + np.array(lengths, np.int64)
    if not last:
        return start, None
    if same_day := not last.keys() & _OF_THE_DAY:
        last["date"] = [re.sub(f"(?i)[ T/_]+{CLOCK}$", "", text.strip()) for text in texts]
    stop = _epochs(sheet, "stop", _joined(sheet, last if "date" in last else shared | last), zone)
    if same_day:  # Such as from 23:50 to 00:10.
        next_day = utc.from_datetime64(utc.to_datetime64(stop) + np.timedelta64(1, "D"))
        stop = np.where((stop < start) & (next_day - start < 12 * utc.HOUR), next_day, stop)
    if "taiendtime" in (sheet.keys[n] for n in sheet.having("stop")):
        stop += 10 * utc.SECOND  # The data centre gives the start of a segment's last 10 s.
    return start, _exact(sheet, stop, "stoptt2000")
