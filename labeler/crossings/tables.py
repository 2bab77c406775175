"""Crossings as CSV, with the mixed regions and an account of the search beside it."""

import csv
import math
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Final

import numpy as np

from labeler import utc
from labeler.arrays import Array
from labeler.crossings.finding import RULES
from labeler.crossings.records import Crossing, Search
from labeler.output import atomic_output

TIME_COLUMNS: Final = ("time", "earliest", "latest")


def companions(path: Path) -> tuple[Path, Path]:
    """Where the mixed regions and the account go. They stay out of the list, for plain readers."""
    return path.with_suffix(".mixed.csv"), path.with_suffix(".about.txt")


def write_crossings_csv(path: Path, search: Search, *, overwrite: bool = False) -> None:
    """The crossings that stand, and the list's two `companions`."""
    with ExitStack() as stack:
        listed, mixed, about = (
            stack.enter_context(atomic_output(each, overwrite=overwrite))
            for each in (path, *companions(path))
        )
        _write_table(listed, crossing_columns(search.crossings), search.simulated)
        _write_table(mixed, _mixed_columns(search), search.simulated)
        about.write_text(account(search), encoding="utf-8")


def _times(epochs: Iterable[int]) -> list[str]:
    return [f"{text}Z" for text in utc.iso_array(list(epochs), 3)]


def _number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.3f}"


def crossing_values(crossings: Sequence[Crossing]) -> dict[str, Array]:
    """The columns of every list of crossings. Those of `TIME_COLUMNS` are TT2000."""

    def column(name: str, kind: type) -> Array:
        return np.array([getattr(each, name) for each in crossings], kind)

    position = column("position_re", float).reshape(-1, 3)
    return {
        "time": column("time", np.int64),
        "probe": column("probe", int),
        "kind": column("kind", str),
        "direction": column("direction", int),
        **{name: column(name, np.int64) for name in ("earliest", "latest")},
        **{f"{axis}_gse_re": values for axis, values in zip("xyz", position.T, strict=True)},
        "confidence": column("confidence", float),
        **{name: column(name, str) for name in ("source", "burst", "verdict")},
        "time_set_by_hand": column("exact", bool),
    }


def crossing_columns(crossings: Sequence[Crossing]) -> dict[str, list[str]]:
    """The same as text."""
    return {
        name: _times(values)
        if name in TIME_COLUMNS
        else list(map(_number if values.dtype == float else _word, values.tolist()))
        for name, values in crossing_values(crossings).items()
    }


def _word(value: object) -> str:
    return str(value).lower()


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


def account(search: Search) -> str:
    """The rules and models that were used, what was searched, and what people set aside."""
    aside = [each for each in search.found if not each.stands]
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
    }
    lines = ["Crossings found by MMS Labeler" + (" in SIMULATED data" if search.simulated else "")]
    for title, entries in sections.items():
        lines += ["", f"{title}:", *(f"  {entry}" for entry in entries or ["none"])]
    return "\n".join(lines) + "\n"
