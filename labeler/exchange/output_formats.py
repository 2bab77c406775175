"""The formats that can be written, and how an output's name picks one."""

from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import Final

from labeler.errors import LabelerError, option


class Format(Enum):
    """Its title, and its suffixes with the usual one first. The first to claim a suffix has it."""

    ISTP = "ISTP label CDF", (".cdf",)
    PAPER = "The paper's monthly label CDF", ("", ".cdf")
    DATASET = "Dataset CDF for machine learning", (".cdf",)
    CSV = "CSV", (".csv",)
    AMDA = "AMDA text", (".txt",)
    VOTABLE = "VOTable", (".xml", ".vot")
    SCIQLOP = "SciQLop catalogue", (".json",)

    def __init__(self, title: str, suffixes: tuple[str, ...]) -> None:
        self.title, self.suffixes = title, suffixes


LISTS: Final = (Format.CSV, Format.AMDA, Format.VOTABLE, Format.SCIQLOP)
"""Those with a row for each interval or crossing. The others have a record for each sample."""


def format_of(path: Path, among: Sequence[Format] = tuple(Format)) -> Format | None:
    suffix = path.suffix.lower()
    return next((each for each in among if suffix and suffix in each.suffixes), None)


def choose_format(path: Path, name: str | None, among: Sequence[Format] = tuple(Format)) -> Format:
    """The one that is named, or else the one that the suffix stands for."""
    names = ", ".join(each.name.lower() for each in among)
    if not name:
        if found := format_of(path, among):
            return found
        suffixes = ", ".join(dict.fromkeys(filter(None, (each.suffixes[0] for each in among))))
        # Every list has a suffix of its own, and not every caller has the option.
        other = f", or choose {option('format')} among {names}" if Format.PAPER in among else ""
        raise LabelerError(f"{path}: end the name in {suffixes}{other}")
    found = Format.__members__.get(name.upper())
    if not found or found not in among:
        raise LabelerError(f"there is no format '{name}' for this; choose one of {names}")
    is_folder = found is Format.PAPER and path.is_dir()
    if found not in LISTS and path.suffix.lower() not in found.suffixes and not is_folder:
        raise LabelerError(f"{path}: the name of a CDF file ends in .cdf")
    return found
