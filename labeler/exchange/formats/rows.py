"""The rows of a list as intervals, samples, markers or the bands of a reference track."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from labeler.arrays import Array, Epochs
from labeler.classes import DEFAULT_CLASSES, REGIONS, TOKENS, UNLABELLED, RegionClass
from labeler.errors import LabelerError, option
from labeler.exchange.contents import ANY_PROBE, Contents, Marker, SampleLabels
from labeler.exchange.formats.sheet import Sheet, Unclear
from labeler.identity import author_name
from labeler.labels.intervals import Intervals, Origin, Provenance, intervals
from labeler.project.class_table import FIRST_OWN_CODE, MOST_CLASSES, suggest_colour
from labeler.project.notes import Note
from labeler.project.provenance_table import ProvenanceList

FROM_TEXT: Final = "from-text"
"""As the class of a list, it asks for regions to be guessed from the notes."""
_OTHER_NAMES: Final = {"solarwind": "SW", "ionforeshock": "IF", "foreshock": "IF", "fs": "IF"}
_OTHER_NAMES.update(magnetosheath="MSH", sheath="MSH", magnetosphere="MSP", msph="MSP")
_OTHER_NAMES.update(unknown="UNK")
_PROBE = re.compile(r"(?:mms[ _-]?)?([1-4])(?:[.,]0*)?(?:e\+0+)?|", re.IGNORECASE)
_YES_NO: Final = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_DIRECTIONS: Final = {"1": 1, "+1": 1, "inbound": 1, "-1": -1, "−1": -1, "outbound": -1}


@dataclass(frozen=True)
class Reading:
    """How a file is to be read. `read_labels` fills in its name and the classes."""

    label: str = ""
    """The class of a list that has no column for it."""
    columns: str = ""
    time_zone: str = ""
    reference: bool = False
    """Then a list needs no class, and keeps its other columns as text."""
    preview: Callable[[list[list[str]]], None] | None = None
    """Is given `Sheet.preview`, before any role or row is refused."""
    name: str = ""
    classes: Sequence[RegionClass] = DEFAULT_CLASSES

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
    elif word.casefold() in ("", "unlabelled", "unlabeled"):
        return UNLABELLED
    elif key := _loosely(word):
        found = [c for c in classes if word.casefold() in (c.token.casefold(), c.name.casefold())]
        found += [c for c in classes if c.token == _OTHER_NAMES.get(key)]
        found += [c for c in classes if key in (_loosely(c.token), _loosely(c.name))]
        if found:
            return found[0].code
    tokens = ", ".join(each.token for each in classes)
    raise LabelerError(f"'{word[:60]}' is not a class; the classes are {tokens}")


def probes_of(sheet: Sheet) -> Array:
    def probe(cell: str) -> int:
        if not (found := _PROBE.fullmatch(cell)):
            raise sheet.unclear(sheet.having("probe")[0], f"has '{cell[:60]}', not a spacecraft")
        return int(found[1] or ANY_PROBE)

    probes = np.array(sheet.convert(probe, sheet.text("probe")), np.int8)
    if probes.any() and not probes.all():
        raise sheet.error(int(probes.argmin()), "the spacecraft is missing")
    return probes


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

    if sheet.has("parent"):
        about = sheet["classname"], sheet["classcolour"]
        sheet.convert(define, sheet["parent"], sheet.text("label"), *about)
    return classes


def _provenance(sheet: Sheet, reading: Reading) -> tuple[ProvenanceList, Array]:
    usual, origins = reading.imported(), Origin.__members__
    numbers: dict[Provenance, int] = {}

    def number(origin: str, source: str, author: str, model: str, cell: str) -> int:
        how = origins.get(origin.upper())
        if how is None:
            predicted = model and re.search(r"\([0-9a-f]{12}\)", model)
            how, source = (Origin.PREDICTED, model) if predicted else (usual.origin, usual.source)
        checked = _YES_NO.get(cell.lower().removesuffix(".0"))
        if cell and checked is None:
            raise LabelerError(f"'checked' is '{cell[:60]}'; write true or false")
        provenance = Provenance.parse(how, source, author or usual.author, usual.made_at, checked)
        return numbers.setdefault(provenance, len(numbers))

    keys = "origin", "source", "author", "model", "checked"
    kinds = sheet.convert(number, *(sheet[key] for key in keys))
    return ProvenanceList.of_rows(list(numbers), kinds, sheet["madeat"])


def _simulated(sheet: Sheet) -> bool | None:
    kinds = {_YES_NO.get(cell.strip().lower()) for cell in {*sheet["simulated"]}} - {None}
    if len(kinds) > 1:
        raise LabelerError("it mixes simulated and real labels")
    # Our own real lists may not say, and an empty one cannot.
    unsaid = False if sheet.has("epochtt2000") and len(sheet) else None
    return "SIMULATED" in sheet.preamble or next(iter(kinds), unsaid)


def ordered(sheet: Sheet, rows: Intervals, numbers: Array) -> Intervals:
    """In time order. Rows of one class may overlap or repeat; rows that disagree may not."""
    order = np.argsort(rows["start"], kind="stable")
    rows, numbers = rows[order], numbers[order]
    latest_stop = np.maximum.accumulate(rows["stop"])
    furthest = np.maximum.accumulate(np.where(rows["stop"] == latest_stop, np.arange(len(rows)), 0))
    overlaps = rows["start"][1:] < latest_stop[:-1]
    for at in np.flatnonzero(overlaps & (rows["code"][1:] != rows["code"][furthest[:-1]]))[:1]:
        first, second = sorted((numbers[furthest[at]], numbers[at + 1]))
        other = f"{sheet.unit} {sheet.places[first]}"
        raise sheet.error(second, f"it overlaps {other}, which has another label")
    rows["start"][1:] = np.maximum(rows["start"][1:], latest_stop[:-1])
    return rows[rows["start"] < rows["stop"]]


def _details(sheet: Sheet, *roles: str) -> list[str]:
    """For each row, a line for each of its cells in these roles. A tooltip shows them."""

    def line(heading: str, cell: str) -> str:
        if re.fullmatch(r"-?\d{1,7}\.\d{5,}(e-\d+)?", cell):
            cell = f"{float(cell):.5g}"
        missing = re.fullmatch(r"|nan|-1(\.0*)?e\+?3[01]", cell.lower())
        return "" if missing else f"\n{heading}: {cell}" if heading else f"\n{cell}"

    hidden = r"kind|direction|simulated|.*tt2000"
    shown = [n for n in sheet.having(*roles) if not re.fullmatch(hidden, sheet.keys[n])]
    lines = [sheet.convert(line, [sheet.headings[n]] * len(sheet), sheet.columns[n]) for n in shown]
    return list(map("".join, zip([""] * len(sheet), *lines, strict=True)))


def read_events(sheet: Sheet, start: Epochs, stop: Epochs | None) -> Contents:
    """Markers or bands, which have text and no class."""
    details, probes = _details(sheet, "label", "metadata", "other"), probes_of(sheet).tolist()
    titles = sheet.convert(lambda *two: " ".join(two).strip(), sheet["kind"], sheet.text("note"))
    contents = Contents(f"events as {sheet.format}", simulated=_simulated(sheet), is_track=True)
    if stop is not None:
        texts = map("".join, zip(titles, details, strict=True))
        notes = map(
            Note, probes, start.tolist(), stop.tolist(), texts, [""] * len(sheet), strict=True
        )
        return replace(contents, notes=list(notes))
    words = sheet.convert(lambda cell: re.sub(r"[.,]0*$", "", cell.lower()), sheet["direction"])
    ways = [_DIRECTIONS.get(word, 0) for word in words]
    markers = map(Marker, probes, start.tolist(), titles, ways, details, strict=True)
    return replace(contents, markers=sorted(markers))


def _codes(sheet: Sheet, label: str, classes: Sequence[RegionClass]) -> Array:
    if not (columns := sheet.having("label")):
        if label:
            return np.full(len(sheet), class_code(label, classes), np.int8)
        error = Unclear("no column gives the class", "label", "CLASS", FROM_TEXT)
        error.choices += [option("columns", "N=label"), option("reference", True)]
        raise error
    codes = sheet.convert(lambda word: class_code(word, classes), sheet.text("label"))
    if label and (label == FROM_TEXT or {*codes} - {class_code(label, classes), UNLABELLED}):
        raise sheet.unclear(columns[0], f"gives other classes than {label[:60]}")
    return np.array(codes, np.int8)


def read_classes(sheet: Sheet, reading: Reading, start: Epochs, stop: Epochs | None) -> Contents:
    """Labelled intervals with their notes or, with no stops, a row for each sample."""
    classes, probes = _classes(sheet, reading.classes), probes_of(sheet)
    codes = _codes(sheet, reading.label, classes)
    provenance, provenance_id = _provenance(sheet, reading)
    by_probe, samples, notes = {}, {}, []
    rows = intervals(start, start + 1 if stop is None else stop, codes, provenance_id)
    given = (codes != UNLABELLED) | (stop is None)
    for probe in np.flatnonzero(np.bincount(probes[given])).tolist():
        own = np.flatnonzero((probes == probe) & given)
        by_probe[probe] = ordered(sheet, rows[own], own)
        if stop is None:
            own = own[np.unique(start[own], return_index=True)[1]]
            samples[probe] = SampleLabels(start[own], codes[own], _probability(sheet, own))
            by_probe[probe] = samples[probe].intervals(provenance_id[own])
    texts, authors, labels = sheet.text("note"), sheet["noteauthor"], sheet.text("label")
    for row in np.flatnonzero(~given).tolist():
        if not texts[row].strip() and not labels[row].strip():
            raise sheet.error(row, "the label is missing")
    if reading.reference and stop is not None:
        texts = list(map("".join, zip(texts, _details(sheet, "other"), strict=True)))
    for row, text in enumerate(texts if stop is not None else ()):
        if text.strip():
            author = authors[row] or provenance[provenance_id[row]].author
            first, last, _, _ = rows[row].tolist()
            notes.append(Note(int(probes[row]), first, last, text, author))
    format = f"{'samples' if stop is None else 'intervals'} as {sheet.format}"
    return Contents(format, by_probe, provenance, classes, notes, (), samples, _simulated(sheet))


def _probability(sheet: Sheet, rows: Array) -> Array | None:
    if not all(map(sheet.has, keys := [f"p{TOKENS[code].lower()}" for code in REGIONS])):
        return None
    columns = [sheet.convert(lambda c: float(c.replace(",", ".") or "nan"), sheet[k]) for k in keys]
    return np.array(columns, np.float32).T[rows]
