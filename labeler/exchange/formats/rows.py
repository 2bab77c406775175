"""What the columns of a list of intervals, samples or events mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import Array, Epochs
from labeler.classes import IF, MSH, MSP, REGIONS, SW, TOKENS, UNK, UNLABELLED, RegionClass
from labeler.errors import LabelerError, option
from labeler.exchange.contents import ANY_PROBE, Contents, Marker, SampleLabels
from labeler.exchange.formats.sheet import Sheet
from labeler.identity import author_name
from labeler.labels.intervals import Intervals, Origin, Provenance, intervals
from labeler.project.class_table import FIRST_OWN_CODE, MOST_CLASSES, suggest_colour
from labeler.project.notes import Note

_OTHER_NAMES: Final = {
    SW: ("solarwind",),
    IF: ("ionforeshock", "foreshock", "fs"),
    MSH: ("magnetosheath", "sheath"),
    MSP: ("magnetosphere", "msph"),
    UNK: ("unknown",),
    UNLABELLED: ("", "unlabelled", "unlabeled"),
}
_YES_NO: Final = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class NeedsLabel(LabelerError):
    """The list has times, but does not say what class they are."""


@dataclass(frozen=True)
class Reading:
    """What is known before a file is read."""

    name: str
    """The file's."""
    classes: Sequence[RegionClass]
    label: str = ""
    """The class of a list that has no column for it."""

    def imported(self, author: str = "") -> Provenance:
        return Provenance(Origin.IMPORTED, self.name, author or author_name())


def _loosely(name: str) -> str:
    """Other signs stay, so that a doubtful 'SW?' is not taken for SW."""
    return re.sub(r"[\s_.-]+", "", name.casefold())


def class_code(word: str, classes: Sequence[RegionClass]) -> int:
    """From a token, a name, a usual other name or a code."""
    if re.fullmatch(r"[+\-−]?\d{1,3}(?:[.,]0*)?", word):
        number = int(re.split("[.,]", word.replace("−", "-"))[0])
        # Own classes are numbered as each project made them, so a number could be another's.
        if number in TOKENS or number == UNLABELLED:
            return number
    elif (key := _loosely(word)) or not word:
        for each in classes:
            if word.casefold() in (each.token.casefold(), each.name.casefold()):
                return each.code
        for code, names in _OTHER_NAMES.items():
            if key in names:
                return code
        for each in classes:
            if key in (_loosely(each.token), _loosely(each.name)):
                return each.code
    tokens = ", ".join(each.token for each in classes)
    raise LabelerError(f"'{word[:60]}' is not a class; the classes are {tokens}")


def probes_of(sheet: Sheet) -> Array:
    def probe(cell: str) -> int:
        found = re.fullmatch(r"(?:mms[ _-]?)?([1-4])(?:[.,]0*)?|", cell.lower())
        if not found:
            raise LabelerError(f"'{cell[:60]}' is not a spacecraft; write 1 to 4")
        return int(found[1] or ANY_PROBE)

    probes = np.array(sheet.convert(probe, "probe"), np.int8)
    named = np.unique(probes[probes != ANY_PROBE])
    if len(named) > 1 and ANY_PROBE in probes:
        raise sheet.error(int(probes.argmin()), "the spacecraft is missing")
    return np.full_like(probes, named[0]) if len(named) == 1 else probes


def spans_of(sheet: Sheet) -> tuple[Epochs, Epochs]:
    start, stop = _exact_times(sheet, "start"), _exact_times(sheet, "stop")
    for row in np.flatnonzero(stop <= start)[:1]:
        cause = f"the stop, {utc.show(stop[row])}, is not after the start, {utc.show(start[row])}"
        raise sheet.error(row, cause)
    return start, stop


def _exact_times(sheet: Sheet, name: str, exact_name: str = "") -> Epochs:
    """With the nanoseconds that a catalogue's own times lack, unless those have been moved."""
    times, exact_name = sheet.times(name), exact_name or f"{name}_tt2000"
    if not sheet.has(exact_name):
        return times
    whole = re.compile(r"\d{1,18}", re.ASCII)
    cells = sheet[exact_name]
    exact = np.array([int(cell) if whole.fullmatch(cell) else 0 for cell in cells], np.int64)
    moved = np.abs(utc.to_datetime64(exact) - utc.to_datetime64(times)) >= np.timedelta64(1, "ms")
    return np.where(moved, times, exact)


def _classes(sheet: Sheet, known: Sequence[RegionClass]) -> list[RegionClass]:
    """The known classes, and those that the list defines by giving their parent region."""
    classes = list(known)

    def define(parent: str, token: str, name: str, colour: str) -> None:
        if not parent or not token:
            return
        region, token = class_code(parent, known), token.upper()
        same = next((each for each in classes if each.token == token), None)
        if same and same.parent != region:
            raise LabelerError(f"{token} is part of {TOKENS[same.parent]}, not of {parent[:60]}")
        if not same:
            if region not in REGIONS or len(classes) >= MOST_CLASSES:
                raise LabelerError(
                    f"a class must be part of SW, IF, MSH or MSP, and there may be {MOST_CLASSES}"
                )
            code = max(FIRST_OWN_CODE - 1, *(each.code for each in classes)) + 1
            colour = colour or suggest_colour(classes)
            classes.append(RegionClass(code, token, name or token, colour, "", region))

    if sheet.has("class", "label", "p_sw"):
        sheet.convert(define, "label", "class", "class_name", "class_colour")
    elif sheet.has("parent"):
        sheet.convert(define, "parent", "label", "class_name", "class_colour")
    return classes


def _codes(sheet: Sheet, reading: Reading, classes: Sequence[RegionClass]) -> Array:
    finest = sheet.has("class") and (sheet.has("p_sw") or not sheet.has("label"))
    if finest or sheet.has("label"):
        column = "class" if finest else "label"
        return np.array(sheet.convert(lambda word: class_code(word, classes), column), np.int8)
    if not reading.label:
        raise NeedsLabel(
            f"it has no 'label' column; add one, or give the class with {option('label')}"
        )
    return np.full(len(sheet), class_code(reading.label, classes), np.int8)


def _provenance(sheet: Sheet, reading: Reading) -> tuple[list[Provenance], Array]:
    usual, origins = reading.imported(), Origin.__members__
    numbers: dict[Provenance, int] = {}

    def number(origin: str, source: str, author: str, made_at: str, model: str, cell: str) -> int:
        how = origins.get(origin.upper())
        if how is None:
            how, source = (Origin.PREDICTED, model) if model else (usual.origin, usual.source)
        checked = _YES_NO.get(cell.lower().removesuffix(".0"))
        if cell and checked is None:
            raise LabelerError(f"'checked' is '{cell[:60]}'; write true or false")
        author, made_at = author or usual.author, made_at or usual.made_at
        provenance = Provenance.parse(how, source, author, made_at, checked)
        return numbers.setdefault(provenance, len(numbers))

    ids = sheet.convert(number, "origin", "source", "author", "made_at", "model", "checked")
    return list(numbers), np.array(ids, np.int32)


def _simulated(sheet: Sheet) -> bool | None:
    if "SIMULATED" in sheet.preamble:
        return True
    kinds = set(sheet.convert(lambda cell: _YES_NO.get(cell.lower()), "simulated")) - {None}
    if len(kinds) > 1:
        raise LabelerError("it mixes simulated and real labels")
    return next(iter(kinds), None)


def ordered(sheet: Sheet, rows: Intervals, numbers: Array) -> Intervals:
    """In time order. Rows of one class may overlap or repeat; rows that disagree may not."""
    order = np.argsort(rows["start"], kind="stable")
    rows, numbers = rows[order], numbers[order]
    latest_stop = np.maximum.accumulate(rows["stop"])
    furthest = np.maximum.accumulate(np.where(rows["stop"] == latest_stop, np.arange(len(rows)), 0))
    overlaps = rows["start"][1:] < latest_stop[:-1]
    for at in np.flatnonzero(overlaps & (rows["code"][1:] != rows["code"][furthest[:-1]]))[:1]:
        first, second = sorted((numbers[furthest[at]], numbers[at + 1]))
        raise sheet.error(second, f"it overlaps {sheet.place(first)}, which has another label")
    rows["start"][1:] = np.maximum(rows["start"][1:], latest_stop[:-1])
    return rows[rows["start"] < rows["stop"]]


def read_intervals(
    sheet: Sheet, reading: Reading, spans: tuple[Epochs, Epochs] | None = None
) -> Contents:
    start, stop = spans or spans_of(sheet)
    classes, probes = _classes(sheet, reading.classes), probes_of(sheet)
    codes = _codes(sheet, reading, classes)
    provenance, provenance_id = _provenance(sheet, reading)
    texts, authors = sheet["note"], sheet["note_author"]
    labels = sheet["label"] if sheet.has("label") else sheet["class"]
    for row in np.flatnonzero(codes == UNLABELLED).tolist():
        if not texts[row].strip() and not labels[row].strip():
            raise sheet.error(row, "the label is missing")
    notes = [
        Note(
            int(probes[row]),
            int(start[row]),
            int(stop[row]),
            text,
            authors[row] or provenance[provenance_id[row]].author,
        )
        for row, text in enumerate(texts)
        if text.strip()
    ]
    rows, by_probe = intervals(start, stop, codes, provenance_id), {}
    for probe in np.unique(probes[codes != UNLABELLED]).tolist():
        own = np.flatnonzero((probes == probe) & (codes != UNLABELLED))
        by_probe[probe] = ordered(sheet, rows[own], own)
    return Contents(
        f"intervals as {sheet.format}",
        by_probe,
        provenance,
        classes,
        notes,
        (),
        {},
        _simulated(sheet),
    )


def read_samples(sheet: Sheet, reading: Reading) -> Contents:
    """A row for each sample, as `classify` writes it."""
    epoch, probes = _exact_times(sheet, "time", "epoch_tt2000"), probes_of(sheet)
    classes = _classes(sheet, reading.classes)
    codes = _codes(sheet, reading, classes)
    provenance, provenance_id = _provenance(sheet, reading)
    names, probability = [f"p_{TOKENS[code].lower()}" for code in REGIONS], None
    if sheet.has(*names):
        columns = [sheet.convert(lambda c: float(c.replace(",", ".") or "nan"), n) for n in names]
        probability = np.array(columns, np.float32).T
    samples, by_probe = {}, {}
    for probe in np.unique(probes).tolist():
        own = np.flatnonzero(probes == probe)
        ordered(sheet, intervals(epoch[own], epoch[own] + 1, codes[own]), own)
        own = own[np.unique(epoch[own], return_index=True)[1]]
        if not sheet.has("epoch_tt2000") and len(own) > 1 and np.diff(epoch[own]).min() > 5e9:
            raise LabelerError(
                "its rows have one time each, but are not 4.5 s samples; give starts and stops"
            )
        own_probability = None if probability is None else probability[own]
        samples[probe] = SampleLabels(epoch[own], codes[own], own_probability)
        by_probe[probe] = samples[probe].intervals(provenance_id[own])
    simulated = _simulated(sheet) or (False if sheet.has("epoch_tt2000") else None)
    return Contents("samples as CSV", by_probe, provenance, classes, (), (), samples, simulated)


def direction_of(cell: str) -> int:
    if (direction := float(cell.replace("−", "-").replace(",", ".") or 0)) not in (-1, 0, 1):
        raise ValueError
    return int(direction)


def read_markers(sheet: Sheet) -> Contents:
    """Crossings, as we export them."""
    times = _exact_times(sheet, "time" if sheet.has("time") else "start", "epoch_tt2000").tolist()
    columns = (
        probes_of(sheet).tolist(),
        times,
        sheet["kind"],
        sheet.convert(direction_of, "direction"),
    )
    markers = sorted(Marker(*row) for row in zip(*columns, strict=True))
    return Contents(f"crossings as {sheet.format}", markers=markers, simulated=_simulated(sheet))
