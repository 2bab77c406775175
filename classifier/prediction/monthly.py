"""A folder with a label CDF for each month, which a later run can go on with."""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, Final

from classifier.prediction.batch import Batch, Classified, Month, calendar_months
from classifier.prediction.files import is_readable
from labeler import utc
from labeler.archive.cdf import CdfFile, Unreadable
from labeler.errors import LabelerError, Problem
from labeler.exchange.formats.istp import IstpWriter, global_attributes, write_labels
from labeler.output import atomic_output, check_folder

_RECEIPT: Final = "Classification"
"""The global attribute by which a later run knows a month's file for its own finished work."""
_NAME: Final = re.compile(r"mms([1-4])_regions_l3_(20\d\d(?:0[1-9]|1[0-2]))\.cdf")


def _month_path(folder: Path, month: Month) -> Path:
    return folder / f"mms{month.probe}_regions_l3_{month.name.replace('-', '')}.cdf"


def months_in(folder: Path) -> dict[Path, tuple[int, int, int]]:
    """The files that `write_month` has left in a folder, with their spacecraft, start and stop."""
    months = {}
    for path in sorted(folder.glob("mms*.cdf")):
        if name := _NAME.fullmatch(path.name):
            first = utc.parse(f"{name[2]}01")
            [span] = calendar_months(first, first).values()
            months[path] = (int(name[1]), *span)
    return months


def _fingerprint(batch: Batch, month: Month) -> str:
    """Of what was asked for. A month with another one is somebody else's work."""
    files = [f"{file.path.name}|{file.size}" for slot in month.slots for file in slot.files]
    models = [model.hash for model in batch.choice.models]
    classes = [(each.code, each.token) for each in batch.classes]
    stage = batch.choice.context and batch.choice.context.short_hash
    return _digest(files, models, classes, month.start, month.stop, batch.simulated, stage)


def _inputs(batch: Batch, month: Month) -> str:
    """Changes when a file that the month needs is replaced, arrives or goes."""
    return _digest(*(file.identity for file in batch.needed(month).files))


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()


def write_month(batch: Batch, each: Classified, folder: Path) -> Path:
    path, table = _month_path(folder, each.month), batch.table(each)
    receipt = {
        "fingerprint": _fingerprint(batch, each.month),
        "inputs": _inputs(batch, each.month),
        "problems": [(problem.path.name, problem.cause) for problem in each.problems],
        "unread": [
            file.path.name
            for file in batch.needed(each.month).files
            if any(p.path.name == file.path.name for p in each.problems) and not is_readable(file)
        ],
    }
    with atomic_output(path) as scratch:
        attributes = global_attributes(table, path) | {_RECEIPT: [json.dumps(receipt)]}
        writer = IstpWriter(scratch, attributes)
        write_labels(writer, table)
        writer.close()
    return path


def unfinished(
    batch: Batch, folder: Path, overwrite: bool
) -> tuple[Batch, list[Path], list[Problem]]:
    """The months that are still to do; and the files of the others, and their problems."""
    if folder.is_file():
        raise LabelerError(f"{folder} is a file; name a folder, a .csv file or a .cdf file")
    months, kept, problems = [], [], []
    for month in batch.months:
        path = _month_path(folder, month)
        receipt = _receipt(path)
        if receipt.get("fingerprint") != _fingerprint(batch, month):
            if path.exists() and not overwrite:
                raise LabelerError(
                    f"{path} exists already, but was not made from these files, range and model; "
                    "choose another folder, or pass --overwrite"
                )
            months.append(month)
            continue
        files = {file.path.name: file for file in batch.needed(month).files}
        # A file that failed may only have been unavailable.
        changed = receipt.get("inputs") != _inputs(batch, month)
        if changed or any(is_readable(files[name]) for name in receipt["unread"]):
            months.append(month)
            continue
        kept.append(path)
        problems += [Problem(files[name].path, why) for name, why in receipt["problems"]]
    if months:
        check_folder(folder)
    return replace(batch, months=months), kept, problems


def _receipt(path: Path) -> dict[str, Any]:
    try:
        with CdfFile(path) as cdf:
            return {} if cdf.cut_off else dict(json.loads(cdf.global_attributes()[_RECEIPT][0]))
    except Unreadable, KeyError, ValueError:
        return {}
