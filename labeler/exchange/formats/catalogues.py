"""The catalogue formats of AMDA and SciQLop. Their first two columns are start and stop."""

import io
import json
import re
import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import numpy as np

from labeler import utc
from labeler.arrays import Epochs
from labeler.errors import LabelerError
from labeler.exchange.formats.istp import SIMULATED_WARNING
from labeler.exchange.formats.sheet import Sheet, check_size
from labeler.identity import author_name

_NAMESPACE: Final = uuid.UUID("6f1f3d0e-8f0b-4b43-9d55-0d4d2c1e7a51")
ESCAPED: Final = "Text: backslash escapes, as in JSON;"
"""Says in the header that line breaks, quotes and control characters are written that way."""
_UNWRITABLE = re.compile(r'[\\"\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]|^ | $')
_ESCAPE = re.compile(r"\\(?:u(?!d[89a-f])([0-9a-f]{4})|([n\\]))")


@dataclass(frozen=True)
class Catalogue:
    name: str
    start: Epochs
    stop: Epochs
    columns: dict[str, Sequence[str]]
    simulated: bool
    numbers: Collection[str] = ()
    """The columns whose cells are numbers, or empty."""

    def times(self, digits: int) -> list[list[str]]:
        """These programs know no leap second, so one is written as the second before it."""
        unit: Any = {3: "ms", 6: "us"}[digits]
        edges = self.start, self.stop
        return [np.datetime_as_string(utc.to_datetime64(e), unit).tolist() for e in edges]

    def header(self) -> list[str]:
        about = SIMULATED_WARNING if self.simulated else "Made with MMS Labeler"
        name, contact = (_escaped(text).replace(";", ",") for text in (self.name, author_name()))
        return [f"Name: {name};", f"Description: {about};", f"Contact: {contact};", ESCAPED]


def _escaped(text: str) -> str:
    short = {"\n": r"\n", "\\": r"\\"}
    return _UNWRITABLE.sub(lambda found: short.get(found[0], rf"\u{ord(found[0]):04x}"), text)


def unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        return chr(int(found[1], 16)) if found[1] else found[2].replace("n", "\n")

    return _ESCAPE.sub(character, text) if "\\" in text else text


def _formatted(cells: Sequence[str], form: Any) -> list[str]:
    done = {cell: form(_escaped(cell)) for cell in set(cells)}
    return [done[cell] for cell in cells]


def write_amda(path: Path, catalogue: Catalogue) -> None:
    declared = [
        f"Parameter {number}: id:column{number}; name:{name}; size:1; "
        f"type:{'double' if name in catalogue.numbers else 'char'};"
        for number, name in enumerate(catalogue.columns, 1)
    ]
    cells = [
        _formatted(column, (lambda c: c or "NaN") if name in catalogue.numbers else '"{}"'.format)
        for name, column in catalogue.columns.items()
    ]
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"# {line}\n" for line in (*catalogue.header(), *declared))
        stream.writelines(
            " ".join(row) + "\n" for row in zip(*catalogue.times(3), *cells, strict=True)
        )


def write_votable(path: Path, catalogue: Catalogue) -> None:
    time = 'datatype="char" arraysize="*" xtype="dateTime" utype=""'
    fields = [
        f'<FIELD ID="TimeIntervalStart" name="Start Time" ucd="time.start" {time}/>',
        f'<FIELD ID="TimeIntervalStop" name="Stop Time" ucd="time.end" {time}/>',
    ]
    for name in catalogue.columns:
        datatype = '"double"' if name in catalogue.numbers else '"char" arraysize="*"'
        fields.append(f'<FIELD ID="{name}" name="{name}" datatype={datatype}/>')
    head = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<VOTABLE version="1.3" xmlns="http://www.ivoa.net/xml/VOTable/v1.3">',
        "<DESCRIPTION>" + escape("\n".join(catalogue.header())) + "</DESCRIPTION>",
        "<RESOURCE><TABLE>",
        *fields,
        "<DATA><TABLEDATA>\n",
    ]
    columns = [_formatted(column, escape) for column in catalogue.columns.values()]
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.write("\n".join(head))
        for row in zip(*catalogue.times(3), *columns, strict=True):
            stream.write(f"<TR><TD>{'</TD><TD>'.join(row)}</TD></TR>\n")
        stream.write("</TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>\n")


def write_sciqlop(path: Path, catalogue: Catalogue) -> None:
    """Identifiers follow from the content, because tscat refuses a known one with new content."""
    user, tags = author_name(), ["SIMULATED"] if catalogue.simulated else []
    names, events = ["start", "stop", *catalogue.columns], {}
    times = ([text.removesuffix(".000000") for text in edge] for edge in catalogue.times(6))
    for row in zip(*times, *catalogue.columns.values(), strict=True):
        event: dict[str, Any] = dict(zip(names, row, strict=True))
        event |= {name: float(cell) for name in catalogue.numbers if (cell := event.pop(name))}
        event |= {
            "author": event.get("author") or user,
            "tags": tags,
            "products": [],
            "rating": None,
        }
        identifier = str(uuid.uuid5(_NAMESPACE, ascii([row, event["author"]])))
        events[identifier] = event | {"uuid": identifier}
    whole = {"name": catalogue.name, "author": user, "tags": tags, "predicate": None}
    whole_id = str(uuid.uuid5(_NAMESPACE, ascii([whole, *events])))
    content = {
        "catalogues": [whole | {"uuid": whole_id, "events": list(events)}],
        "events": list(events.values()),
    }
    path.write_text(json.dumps(content), "utf-8")


def read_sciqlop(text: str) -> Sheet:
    try:
        events = json.loads(text)["events"]
        names = dict.fromkeys(["start", "stop", *(name for event in events for name in event)])
        check_size(len(events), len(names))
        headings = [name for name in names if name != "uuid"]
        columns = [[_cell(event.get(name)) for event in events] for name in headings]
    except json.JSONDecodeError as error:
        raise LabelerError(f"line {error.lineno}: it is not valid JSON ({error.msg})") from None
    except KeyError, TypeError, AttributeError, ValueError, RecursionError:
        raise LabelerError("it is JSON, but not a SciQLop catalogue with 'events'") from None
    return Sheet("SciQLop catalogue", headings, columns, range(1, len(events) + 1), "event")


def _cell(value: object) -> str:
    # JSON may hold half of a surrogate pair, which no file or database takes.
    return "" if value in (None, []) else str(value).encode("utf-8", "replace").decode()


def read_votable(text: str) -> Sheet:
    if "<!ENTITY" in text:
        raise LabelerError("it declares XML entities, which are not read")
    headings, cells, rows, description, tables = [], list[str](), 0, "", 0
    parser = ElementTree.XMLParser(encoding="utf-8")
    try:
        for _, element in ElementTree.iterparse(io.BytesIO(text.encode()), ["end"], parser):
            tag = element.tag.rpartition("}")[2]
            if tag == "FIELD":
                role = {"time.start": "start", "time.end": "stop"}.get(element.get("ucd", ""))
                headings.append(role or element.get("name") or element.get("ID", ""))
            elif tag == "DESCRIPTION":
                description += element.text or ""
            elif tag == "TR":
                check_size(rows := rows + 1, len(headings))
                if len(element) != len(headings):
                    raise LabelerError(f"row {rows}: its cells are not one for each field")
                cells += (cell.text or "" for cell in element)
                element.clear()
            if (tables := tables + (tag == "TABLE")) > 1 or tag in ("BINARY", "BINARY2", "FITS"):
                raise LabelerError("only a VOTable with one table, written as TABLEDATA, is read")
    except (ElementTree.ParseError, ValueError) as error:
        raise LabelerError(f"it is not a VOTable: it is not valid XML ({error})") from None
    if tag != "VOTABLE":
        raise LabelerError("it is a web page or other XML, not a VOTable")
    cells = list(map(unescaped, cells)) if ESCAPED in description else cells
    columns = [cells[number :: len(headings)] for number in range(len(headings))]
    return Sheet("VOTable", headings, columns, range(1, rows + 1), "row", description)
