"""Reading any supported label file, recognised from its content."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

from labeler.archive.cdf import CdfFile, Unreadable
from labeler.classes import DEFAULT_CLASSES, RegionClass
from labeler.errors import LabelerError
from labeler.exchange.contents import Contents
from labeler.exchange.formats import catalogues, istp_reading, paper, published, rows
from labeler.exchange.formats.delimited import read_delimited
from labeler.exchange.formats.sheet import Sheet
from labeler.exchange.stored import contents_of
from labeler.project.database import StorageError
from labeler.project.project import Project, is_project

MAX_BYTES: Final = 500_000_000
_CDF_MAGIC: Final = (b"\xcd\xf3\x00\x01", b"\xcd\xf2\x60\x02", b"\x00\x00\xff\xff")
_WORKBOOK_MAGIC: Final = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_labels(
    path: Path, classes: Sequence[RegionClass] = DEFAULT_CLASSES, label: str = ""
) -> Contents:
    """A label file of any supported format, or a project. A bad row refuses the whole file.

    The result has the codes of `classes`, followed by any that the file defines and they lack.
    `label` is the class of a list that has only times.
    """
    try:
        if is_project(path):
            with Project(path) as project:
                return contents_of(project).in_classes(classes)
        return _read_file(path, rows.Reading(path.name, classes, label)).in_classes(classes)
    except (Unreadable, StorageError):
        raise
    except LabelerError as error:
        kind = rows.NeedsLabel if isinstance(error, rows.NeedsLabel) else LabelerError
        raise kind(f"{path}: {error}") from None
    except OSError as error:
        raise LabelerError(f"{path} cannot be read: {error.strerror}") from None


def _read_file(path: Path, reading: rows.Reading) -> Contents:
    if path.is_dir():
        raise LabelerError("it is a folder, and not a project")
    with path.open("rb") as stream:
        if (magic := stream.read(4)) in _CDF_MAGIC:
            return _read_cdf(path, reading)
        if path.stat().st_size > MAX_BYTES:
            raise LabelerError(f"it is over the limit of {MAX_BYTES // 10**6} MB for a list")
        content = magic + stream.read(MAX_BYTES)
    if magic in _WORKBOOK_MAGIC:
        raise LabelerError("it is a workbook or an archive; save the list as CSV UTF-8")
    return _interpret(_read_sheet(content), reading)


def _read_cdf(path: Path, reading: rows.Reading) -> Contents:
    with CdfFile(path) as cdf:
        if cdf.cut_off:
            raise LabelerError(cdf.cut_off)
        if istp_reading.is_ours(cdf):
            return istp_reading.read_istp(cdf)
        if paper.block_suffixes(cdf):
            return paper.read_paper(cdf, reading)
    raise LabelerError("it is a CDF file, but has no labels")


def _read_sheet(content: bytes) -> Sheet:
    if re.match(rb"(?:\xef\xbb\xbf)?\s*<", content):
        return catalogues.unescaped(catalogues.read_votable(content.lstrip()))
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise LabelerError(f"line {line}: it is not UTF-8 text; save it as CSV UTF-8") from None
    if not text.strip():
        raise LabelerError("the file is empty")
    if re.match(r"\s*[\[{]\s*[\[{\"\]}]", text):
        return catalogues.read_sciqlop(text)
    return catalogues.unescaped(read_delimited(text))


def _interpret(sheet: Sheet, reading: rows.Reading) -> Contents:
    if list(sheet.columns)[:2] == ["1", "2"]:
        if "Region Flag" in sheet.preamble or "edp_sdp_regions" in reading.name:
            return published.read_irfu(sheet, reading)
        sheet = _with_header(sheet, reading)
    if sheet.has("fom", "discussion") and (sheet.has("start") or sheet.has("taistarttime")):
        return published.read_sitl(sheet, reading)
    if sheet.has("time", "direction", "burst_start", "thBn"):
        return published.read_lalti(sheet)
    if published.is_toy_edens(sheet, reading):
        return published.read_toy_edens(sheet, reading)
    events = sheet.has("direction") and not (sheet.has("label") or sheet.has("class"))
    if sheet.has("start", "stop") and not (events and sheet.has("kind")):
        return rows.read_intervals(sheet, reading)
    if events or sheet.has("time", "kind"):
        return rows.read_markers(sheet)
    if sheet.has("time"):
        return rows.read_samples(sheet, reading)
    raise LabelerError("it has no columns for the start and the stop")


def _with_header(sheet: Sheet, reading: rows.Reading) -> Sheet:
    """Start, stop, label and a note; or start, stop, figure of merit and text, from the SITL."""
    start, stop, *rest = sheet.columns.values()
    columns = {"start": start, "stop": stop}
    if rest:
        numbers = all(re.fullmatch(r"\d+(?:\.\d*)?", cell.strip()) for cell in rest[0])
        merit = numbers and len(rest) > 1 and max(map(float, rest[0])) >= 10
        tokens = {word.casefold() for c in reading.classes for word in (c.token, c.name)}
        if numbers and not merit and rest[1:] and {c.strip().casefold() for c in rest[1]} <= tokens:
            raise sheet.error(
                0, "the third or the fourth cell could be the label; add a header such as "
                "start,stop,probe,label",
            )  # fmt: skip
        columns["fom" if merit else "label"] = rest[0]
        if rest[1:]:
            texts = [", ".join(filter(None, row)) for row in zip(*rest[1:], strict=True)]
            columns["discussion" if merit else "note"] = texts
    return replace(sheet, columns=columns)
