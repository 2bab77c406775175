"""Reading any supported label file, recognised from its content."""

import csv
import io
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Final
from zipfile import ZipFile

import numpy as np

from labeler import utc
from labeler.archive.cdf import CdfFile, Unreadable
from labeler.classes import DEFAULT_CLASSES, UNLABELLED, RegionClass
from labeler.errors import LabelerError
from labeler.exchange.contents import Contents
from labeler.exchange.formats import catalogues, istp_reading, paper, published, roles, rows
from labeler.exchange.formats.delimited import read_delimited
from labeler.exchange.formats.sheet import Sheet, Unclear, check_size, located
from labeler.exchange.formats.times import spans_of
from labeler.exchange.stored import contents_of
from labeler.project.database import StorageError
from labeler.project.project import Project, is_project

MAX_BYTES: Final = 500_000_000
_CDF_MAGIC: Final = (b"\xcd\xf3\x00\x01", b"\xcd\xf2\x60\x02", b"\x00\x00\xff\xff")


def read_labels(
    path: Path, classes: Sequence[RegionClass] = DEFAULT_CLASSES, how: rows.Reading | None = None
) -> Contents:
    """A label file of any supported format, or a project. A bad row refuses the whole file.

    The result has the codes of `classes`, followed by any that the file defines and they lack.
    """
    try:
        if is_project(path):
            with Project(path) as project:
                return contents_of(project).in_classes(classes)
        reading = replace(how or rows.Reading(), name=path.name, classes=classes)
        return _read_file(path, reading).in_classes(classes)
    except Unreadable, StorageError:
        raise
    except LabelerError as error:
        raise located(path, error) from None
    except OSError as error:
        raise LabelerError(f"{path} cannot be read: {error.strerror}") from None


def _read_file(path: Path, reading: rows.Reading) -> Contents:
    if path.is_dir():
        raise LabelerError("it is a folder, and not a project")
    with path.open("rb") as stream:
        magic = stream.read(4)
    if magic not in _CDF_MAGIC:
        sheet = _read_sheet(path, magic)
        description = " ".join([path.name, sheet.preamble, *sheet.headings])
        return replace(read_list(sheet, reading), mentions=published.probe_in(description))
    with CdfFile(path) as cdf:
        if cdf.cut_off:
            raise LabelerError(cdf.cut_off)
        if istp_reading.is_ours(cdf):
            return istp_reading.read_istp(cdf)
        if paper.block_suffixes(cdf):
            return paper.read_paper(cdf, reading)
    raise LabelerError("it is a CDF file, but has no labels")


def _read_sheet(path: Path, magic: bytes) -> Sheet:
    from bs4 import UnicodeDammit

    if path.stat().st_size > MAX_BYTES or not path.is_file():
        raise LabelerError(f"a list must be a file, within the limit of {MAX_BYTES // 10**6} MB")
    if not magic:
        raise LabelerError("the file is empty")
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return _read_workbook(path)
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if re.match(r"\s*<", text):
        return catalogues.read_votable(text.lstrip())
    if re.match(r"\s*[\[{]\s*[\[{\"\]}]", text):
        return catalogues.read_sciqlop(text)
    return read_delimited(text)


def _read_workbook(path: Path) -> Sheet:
    """Of several sheets, the one with the most times."""
    from openpyxl import load_workbook

    texts = {}
    try:
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            if sum(each.file_size for each in ZipFile(stream).infolist()) > MAX_BYTES:
                raise LabelerError(f"unpacked, it is over the limit of {MAX_BYTES // 10**6} MB")
            for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                table = csv.writer(text := io.StringIO(), "excel-tab")
                for number, row in enumerate(sheet.values, 1):
                    check_size(number, len(row))
                    table.writerow(row)
                texts[sheet.title] = text.getvalue()
        title = max(texts, key=lambda title: len(re.findall(r"\d\d:\d\d|\d{10}", texts[title])))
    except LabelerError:
        raise
    except Exception:  # A damaged archive fails in a dozen ways.
        raise LabelerError("it is not a valid .xlsx workbook; save it as one, or as CSV") from None
    alone = f", of which only the sheet '{title}' is read" if len(texts) > 1 else ""
    return read_delimited(texts[title], f"a workbook{alone}")


def read_list(sheet: Sheet, reading: rows.Reading) -> Contents:
    """Give the columns their roles, and read the rows."""

    @cache
    def is_class(word: str) -> bool:
        with suppress(LabelerError):
            return rows.class_code(word, reading.classes) != UNLABELLED
        return False

    columns = "start,label" if published.is_irfu(sheet, reading) else reading.columns
    sheet = roles.with_roles(sheet, columns, is_class, reading.label)
    if reading.preview:
        reading.preview(sheet.preview())
    roles.check_roles(sheet)
    if not reading.time_zone:
        roles.check_zone(sheet)
    start, stop = spans_of(sheet, utc.time_zone(reading.time_zone))
    if contents := published.read_published(sheet, reading, start, stop):
        return contents
    labelled = bool(sheet.having("label"))
    if stop is None:
        steps = np.diff(np.sort(start))
        samples = np.count_nonzero(steps > 5 * utc.SECOND) < np.count_nonzero(steps) / 2
        samples |= sheet.has("epochtt2000")
        if reading.label and not labelled:
            raise Unclear("no column gives the stop", "columns", "N=stop", "N=duration")
        if not (labelled and samples):
            return rows.read_events(sheet, start, stop)
    else:
        # A SciQLop catalogue names its columns only in its events.
        no_events = sheet.format == "SciQLop catalogue" and not len(sheet)
        classless = reading.reference or sheet.has("kind") or no_events
        bands = classless and not (labelled or reading.label)
        for row in np.flatnonzero(stop < start if bands else stop <= start)[:1]:
            times = utc.show(stop[row]), utc.show(start[row])
            raise sheet.error(row, "the stop, {}, is not after the start, {}".format(*times))
        if bands:
            return rows.read_events(sheet, start, stop)
        if reading.label == rows.FROM_TEXT and not labelled:
            return published.read_guessed(sheet, reading, start, stop)
    try:
        return rows.read_classes(sheet, reading, start, stop)
    except LabelerError as error:
        if not (reading.reference and labelled):
            raise
        remark = f"Its labels are kept as text ({error.args[0]})."
        return replace(rows.read_events(sheet, start, stop), remarks=[remark])
