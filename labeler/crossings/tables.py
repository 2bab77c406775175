"""The columns of crossings, events and transients, and their CSV with its account of the search."""

import csv
import math
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Any, Final

import numpy as np

from labeler import utc
from labeler.arrays import Array
from labeler.crossings.measuring import CROSSING_VALUES, TRANSIENT_VALUES
from labeler.crossings.records import Crossing, Item, Search, Span, Transient, Verdict
from labeler.crossings.search import RULES
from labeler.errors import LabelerError, option
from labeler.output import atomic_output

NO_TIME: Final = np.iinfo(np.int64).min
TIME_COLUMNS: Final = (
    *("time", "earliest", "latest"),
    *(f"{of}{edge}" for of in ("", "burst_", "up_", "down_") for edge in ("start", "stop")),
)
"""They are TT2000, and `NO_TIME` where they are empty."""


class Rows(StrEnum):
    """What a list has a row for."""

    CROSSINGS = "crossing"
    EVENTS = "event"
    TRANSIENTS = "transient"

    @classmethod
    def chosen(cls, *, events: bool, transients: bool) -> Rows:
        if events and transients:
            raise LabelerError(
                f"choose either {option('events', True)} or {option('transients', True)}"
            )
        return cls.EVENTS if events else cls.TRANSIENTS if transients else cls.CROSSINGS


def list_values(search: Search, rows: Rows) -> dict[str, Array]:
    """The columns of a list, for every format and for Python."""
    if rows is Rows.EVENTS:
        return _event_values(search.events)
    if rows is Rows.TRANSIENTS:
        return _transient_values(search.transients)
    return _crossing_values(search.crossings)


def _columns(items: Sequence[Item], **kinds: type) -> dict[str, Array]:
    return {name: np.array([getattr(e, name) for e in items], kind) for name, kind in kinds.items()}


def _positions(items: Sequence[Item]) -> dict[str, Array]:
    position = np.array([each.position_re for each in items], float).reshape(-1, 3)
    return {f"{axis}_gse_re": values for axis, values in zip("xyz", position.T, strict=True)}


def _spans(prefix: str, spans: Iterable[Span | None]) -> dict[str, Array]:
    edges = np.array([span or (NO_TIME, NO_TIME) for span in spans], np.int64).reshape(-1, 2)
    return {f"{prefix}start": edges[:, 0], f"{prefix}stop": edges[:, 1]}


def _measured(items: Sequence[Item], names: Sequence[str]) -> dict[str, Array]:
    return {n: np.array([each.values.get(n, math.nan) for each in items], float) for n in names}


def _seconds(lengths: Iterable[int | None]) -> Array:
    return np.asarray(np.array(list(lengths), float) / utc.SECOND)


def _crossing_values(crossings: Sequence[Crossing]) -> dict[str, Array]:
    return {
        **_columns(crossings, time=np.int64, probe=int, kind=str, direction=int),
        **_columns(crossings, earliest=np.int64, latest=np.int64),
        **_positions(crossings),
        **_columns(crossings, confidence=float, source=str, burst=str, verdict=str),
        "time_set_by_hand": np.array([each.exact for each in crossings], bool),
        **_columns(crossings, event=int),
        "visit_s": _seconds(each.visit for each in crossings),
        **_columns(crossings, impossible_order=bool),
        **_measured(crossings, CROSSING_VALUES),
        "approximate": np.array([" ".join(each.approximate) for each in crossings], str),
        **_spans("up_", (each.windows[0] for each in crossings)),
        **_spans("down_", (each.windows[1] for each in crossings)),
        "windows_set_by_hand": np.array([any(each.own_windows) for each in crossings], bool),
        **_spans("burst_", (each.burst_span for each in crossings)),
    }


def event_verdict(event: Sequence[Item]) -> Verdict:
    """The one that all its members have, or else `UNREVIEWED`."""
    verdicts = {each.verdict for each in event}
    return verdicts.pop() if len(verdicts) == 1 else Verdict.UNREVIEWED


def _event_values(events: Sequence[Sequence[Crossing]]) -> dict[str, Array]:
    first = [event[0] for event in events]
    return {
        **_spans("", ((event[0].time, event[-1].time) for event in events)),
        **_columns(first, probe=int, kind=str, event=int),
        "count": np.array([len(event) for event in events], int),
        "net_direction": np.array([sum(c.direction for c in event) for event in events], int),
        **_positions(first),
        "impossible_order": np.array([any(c.impossible_order for c in e) for e in events], bool),
        "verdict": np.array([event_verdict(event) for event in events], str),
    }


def _transient_values(transients: Sequence[Transient]) -> dict[str, Array]:
    return {
        **_columns(transients, start=np.int64, stop=np.int64, probe=int, kind=str, type=str),
        "duration_s": _seconds(each.stop - each.start for each in transients),
        **_positions(transients),
        **_measured(transients, TRANSIENT_VALUES),
        **_columns(transients, burst=str, verdict=str),
        **_spans("burst_", (each.burst_span for each in transients)),
    }


def as_text(values: dict[str, Array]) -> dict[str, list[str]]:
    return {
        name: _times(column)
        if name in TIME_COLUMNS
        else list(map(_number if column.dtype == float else _word, column.tolist()))
        for name, column in values.items()
    }


def _times(epochs: Iterable[int]) -> list[str]:
    times = np.array(list(epochs), np.int64)
    texts = iter(utc.iso_array(times[times != NO_TIME], 3).tolist())
    return ["" if empty else f"{next(texts)}Z" for empty in (times == NO_TIME).tolist()]


def _number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.3f}"


def _word(value: object) -> str:
    return str(value).lower()


def companions(path: Path) -> tuple[Path, Path]:
    """Where the mixed regions and the account go. They stay out of the list, for plain readers."""
    return path.with_suffix(".mixed.csv"), path.with_suffix(".about.txt")


def write_crossings_csv(path: Path, search: Search, rows: Rows, *, overwrite: bool = False) -> None:
    """A list of what stands, and its two `companions`."""
    with ExitStack() as stack:
        listed, mixed, about = (
            stack.enter_context(atomic_output(each, overwrite=overwrite))
            for each in (path, *companions(path))
        )
        _write_table(listed, as_text(list_values(search, rows)), search.simulated)
        _write_table(mixed, _mixed_columns(search), search.simulated)
        about.write_text(account(search), encoding="utf-8")


def _mixed_columns(search: Search) -> dict[str, list[Any]]:
    return {
        "start": _times(each.start for each in search.mixed),
        "stop": _times(each.stop for each in search.mixed),
        "probe": [each.probe for each in search.mixed],
        "classes": [" ".join(each.classes) for each in search.mixed],
        "margin": [_number(each.margin) for each in search.mixed],
    }


def _write_table(path: Path, columns: dict[str, list[Any]], simulated: bool) -> None:
    with path.open("w", newline="", encoding="utf-8") as stream:
        table = csv.writer(stream, lineterminator="\n")
        table.writerow([*columns, "simulated"] if simulated else columns)
        rows = zip(*columns.values(), strict=True)
        table.writerows(([*row, "true"] for row in rows) if simulated else rows)


def _interval(transient: Transient) -> str:
    return f"{' '.join(_times([transient.start, transient.stop]))} MMS{transient.probe}"


def account(search: Search) -> str:
    """The rules and models that were used, what was searched, and what people set aside."""
    aside = [each for each in search.found if not each.stands]
    unmarked = [each for each in search.found_transients if not each.stands]
    probes, starts, stops = ([span[n] for span in search.searched] for n in range(3))
    sections = {
        "Rules": RULES,
        "Models": search.models,
        "Intervals searched (start, stop, spacecraft)": [
            f"{start} {stop} MMS{probe}"
            for start, stop, probe in zip(_times(starts), _times(stops), probes, strict=True)
        ],
        "Found, but set aside by a person": [
            f"{time} MMS{each.probe} {each.kind} {each.direction:+} {each.verdict}"
            for time, each in zip(_times(each.time for each in aside), aside, strict=True)
        ],
        "Transients, which are not listed as shocks": list(map(_interval, search.transients)),
        "Unmarked as transients by a person": list(map(_interval, unmarked)),
        "Visits left out, with both their crossings": [
            f"those under {search.shortest_visit / utc.SECOND:g} s"
            if search.shortest_visit
            else "none"
        ],
    }
    lines = ["Crossings found by MMS Labeler" + (" in SIMULATED data" if search.simulated else "")]
    for title, entries in sections.items():
        lines += ["", f"{title}:", *(f"  {entry}" for entry in entries or ["none"])]
    return "\n".join(lines) + "\n"
