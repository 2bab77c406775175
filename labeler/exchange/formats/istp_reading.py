"""Reading our own ISTP label files and datasets back."""

import json
from typing import Any

import numpy as np

from labeler import utc
from labeler.archive.cdf import CdfFile
from labeler.classes import REGIONS, TOKENS, UNLABELLED, RegionClass
from labeler.errors import LabelerError
from labeler.exchange.contents import Contents, SampleLabels
from labeler.exchange.formats.published import probe_in
from labeler.labels.intervals import Origin, Provenance
from labeler.project.notes import Note


def is_ours(cdf: CdfFile) -> bool:
    return all(name in cdf for name in ("Epoch", "label", "provenance"))


def parse_provenance(entry: dict[str, Any]) -> Provenance:
    """One item of the attribute Label_provenance."""
    source, author, made_at = (str(entry[key]) for key in ("source", "author", "made_at"))
    checked = entry["checked"] == 1 if "checked" in entry else None
    return Provenance.parse(Origin[str(entry["origin"]).upper()], source, author, made_at, checked)


def read_istp(cdf: CdfFile) -> Contents:
    attributes = cdf.global_attributes()

    def entries(name: str) -> list[Any]:
        return [line for entry in attributes.get(name, []) for line in json.loads(entry)]

    def records(name: str, /, **kinds: type) -> list[list[Any]]:
        return [[kind(line[key]) for key, kind in kinds.items()] for line in entries(name)]

    try:
        probe = probe_in(attributes["Source_name"][0])
        about = records("Classes", code=int, token=str, name=str, colour=str, key=str, parent=int)
        classes = [RegionClass(*each) for each in about]
        provenance = list(map(parse_provenance, entries("Label_provenance")))
        written = records("Notes", start=int, stop=int, text=str, author=str)
        notes = [Note(probe, *each) for each in written]
        if not all(-1 <= each.code < 128 and each.parent in TOKENS for each in classes) or not all(
            0 < note.start < note.stop <= utc.LATEST for note in notes
        ):
            raise ValueError
    except KeyError, ValueError, TypeError, IndexError, OverflowError, RecursionError:
        raise LabelerError("its attributes are damaged") from None
    epoch, codes, provenance_id = cdf.epochs(), cdf.read("label"), cdf.read("provenance")
    probability = cdf.floats("probability")
    if not epoch.shape == codes.shape == provenance_id.shape or probability.shape != (
        len(epoch),
        len(REGIONS),
    ):
        raise LabelerError("its variables differ in length")
    if (np.diff(epoch, prepend=0, append=utc.LATEST) <= 0).any():
        raise LabelerError("its times are out of order")
    labelled = codes != UNLABELLED
    if not np.isin(codes[labelled], [each.code for each in classes]).all():
        raise LabelerError("it has labels that are none of its classes")
    # A label that another program filled in has no provenance.
    unknown = labelled & ((provenance_id < 0) | (provenance_id >= len(provenance)))
    provenance_id = np.where(unknown, len(provenance), provenance_id)
    if unknown.any():
        provenance.append(Provenance(Origin.IMPORTED, cdf.path.name))
    known = None if np.isnan(probability).all() else probability
    samples = SampleLabels(epoch, codes.astype(np.int8), known)
    rows = {probe: samples.intervals(provenance_id)}
    return Contents(
        "ISTP label CDF", rows, provenance, classes, notes, (), {probe: samples}, cdf.simulated
    )
