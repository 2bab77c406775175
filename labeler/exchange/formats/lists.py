"""Writing intervals and crossings as CSV, AMDA text, VOTable or a SciQLop catalogue."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import Array
from labeler.classes import TOKENS, UNLABELLED, tokens_by_code
from labeler.crossings import tables
from labeler.crossings.records import Search
from labeler.crossings.tables import Rows
from labeler.exchange.contents import Contents
from labeler.exchange.formats.catalogues import Catalogue, write_amda, write_sciqlop, write_votable
from labeler.exchange.formats.delimited import write_csv
from labeler.exchange.output_formats import LISTS, Format, choose_format
from labeler.labels.intervals import NO_PROVENANCE
from labeler.output import atomic_output
from labeler.project.class_table import is_own

_WRITERS: Final = {
    Format.AMDA: write_amda,
    Format.VOTABLE: write_votable,
    Format.SCIQLOP: write_sciqlop,
}


def write_intervals(
    path: Path, contents: Contents, format: str | None = None, *, overwrite: bool = False
) -> None:
    """With no format, the suffix picks it. Reading the file gives the same contents again."""
    chosen = choose_format(path, format, LISTS)
    start, stop, columns = interval_columns(contents)
    with atomic_output(path, overwrite=overwrite) as scratch:
        if chosen is Format.CSV:
            times = {"start": utc.iso_array(start).tolist(), "stop": utc.iso_array(stop).tolist()}
            write_csv(scratch, times | columns)
        else:
            columns |= {"start_tt2000": _texts(start), "stop_tt2000": _texts(stop)}
            simulated = bool(contents.simulated)
            _WRITERS[chosen](scratch, Catalogue(path.stem, start, stop, columns, simulated))


def _texts(numbers: Array) -> list[str]:
    return list(map(str, numbers.tolist()))


def interval_columns(contents: Contents) -> tuple[Array, Array, dict[str, Sequence[str]]]:
    """A note shares the row of the interval that it is on. Any other has a row with no label."""
    rows = [(probe, *row) for probe, own in contents.intervals.items() for row in own.tolist()]
    free = {row[:3]: number for number, row in enumerate(rows)} if contents.notes else {}
    notes = [("", "")] * len(rows)
    for note in contents.notes:
        span = note.probe, note.start, note.stop
        if span in free:
            notes[free.pop(span)] = note.text, note.author
        else:
            rows.append((*span, UNLABELLED, NO_PROVENANCE))
            notes.append((note.text, note.author))
    table = np.array(rows, np.int64).reshape(-1, 5)
    order = np.lexsort((table[:, 1], table[:, 0]))
    probe, start, stop, code, provenance_id = table[order].T

    def by_class(texts: dict[int, str]) -> list[str]:
        return [texts.get(each, "") for each in code.tolist()]

    def by_provenance(texts: list[str]) -> list[str]:
        return list(np.array([*texts, ""], object)[provenance_id])

    classes, provenance = contents.classes, contents.provenance
    words = {True: "true", False: "false", None: ""}
    columns: dict[str, Sequence[str]] = {
        "label": by_class(tokens_by_code(classes)),
        "probe": [str(each or "") for each in probe.tolist()],
        "author": by_provenance([each.author for each in provenance]),
        "origin": by_provenance([each.origin.name.lower() for each in provenance]),
        "note": [notes[row][0] for row in order.tolist()],
        "note_author": [notes[row][1] for row in order.tolist()],
        "source": by_provenance([each.source for each in provenance]),
        "made_at": by_provenance([each.made_at for each in provenance]),
        "simulated": [words[contents.simulated]] * len(order),
    }
    if own := list(filter(is_own, classes)):
        columns["parent"] = by_class({each.code: TOKENS[each.parent] for each in classes})
        columns["class_name"] = by_class({each.code: each.name for each in own})
        columns["class_colour"] = by_class({each.code: each.colour for each in own})
    columns["checked"] = by_provenance([words[each.checked] for each in provenance])
    return start, stop, columns


def write_crossings(
    path: Path,
    search: Search,
    format: str | None = None,
    *,
    rows: Rows = Rows.CROSSINGS,
    overwrite: bool = False,
) -> None:
    """What stands. In a catalogue, a crossing lasts from its earliest to its latest time."""
    chosen = choose_format(path, format, LISTS)
    if chosen is Format.CSV:
        tables.write_crossings_csv(path, search, rows, overwrite=overwrite)
        return
    values = tables.list_values(search, rows)
    if rows is Rows.CROSSINGS:
        start, stop = values.pop("earliest"), values.pop("latest")
        exact = {"epoch_tt2000": _texts(values["time"])}
    else:
        start, stop = values.pop("start"), values.pop("stop")
        exact = {"start_tt2000": _texts(start), "stop_tt2000": _texts(stop)}
    simulated = [str(search.simulated).lower()] * len(start)
    columns: dict[str, Sequence[str]] = {**tables.as_text(values), **exact, "simulated": simulated}
    numbers = [name for name, column in values.items() if column.dtype == float]
    catalogue = Catalogue(path.stem, start, stop, columns, search.simulated, numbers)
    with atomic_output(path, overwrite=overwrite) as scratch:
        _WRITERS[chosen](scratch, catalogue)
