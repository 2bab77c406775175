"""The label CDF of Olshevsky et al.: three variables for each fast-survey file of a month."""

import json
import re
from pathlib import Path
from typing import Final

import numpy as np
from cdflib import cdfwrite

from labeler import utc
from labeler.archive.cdf import MAX_RECORDS, CdfFile
from labeler.archive.files import Archive, DataFile
from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Epochs, runs
from labeler.classes import DEFAULT_CLASSES, REGIONS, TOKENS, UNK, UNLABELLED, parent_regions
from labeler.errors import LabelerError
from labeler.exchange.contents import Contents, SampleLabels
from labeler.exchange.formats.istp import SIMULATED_WARNING, provenance_text
from labeler.exchange.formats.istp_reading import parse_provenance
from labeler.exchange.formats.published import probe_in
from labeler.exchange.formats.rows import Reading
from labeler.exchange.table import LabelTable
from labeler.ions import SAMPLE_NS, SIMULATED_ATTRIBUTE
from labeler.labels.intervals import Origin, Provenance
from labeler.output import atomic_output, check_output

Block = tuple[DataFile, Epochs, Codes]

MONTH_NAME: Final = "labels_fpi_fast_dis_dist_{}.cdf"
_LABEL_NOTES: Final = (
    "{-1: 'Unknown', 0: 'Solar Wind', 1: 'Foreshock', 2: 'Magnetosheath', 3: 'Magnetosphere'}"
)
_PROBABILITY_NOTES: Final = "1 for the label, in the last column for Unknown; all 0 if unlabelled."
"""The layout has -1 for both. Zeros, which its readers ignore, let us tell them apart again."""
_EPOCH_ATTRIBUTES: Final = {
    "FILLVAL": [-(2**63), "CDF_TIME_TT2000"],
    "UNITS": "ns",
    "VAR_TYPE": "support_data",
}
_LABEL = re.compile(r"label(_mms[1-4]_\w+)?", re.IGNORECASE)


def write_paper_cdf(path: Path, table: LabelTable, *, overwrite: bool = False) -> int:
    """One file, with every record of each of the table's fast-survey sources that has a label.

    Returns how many records are labelled.
    """
    return _write(path, _blocks(table), table, overwrite)


def write_paper_months(
    folder: Path, table: LabelTable, *, overwrite: bool = False
) -> dict[Path, int]:
    """A file for each month, under the paper's names. Returns each one's labelled records."""
    months: dict[Path, list[Block]] = {}
    for block in _blocks(table):
        name = MONTH_NAME.format(_stamp(block[0])[:6])
        months.setdefault(folder / name, []).append(block)
    for path in months:
        check_output(path, overwrite)
    return {path: _write(path, part, table, overwrite) for path, part in months.items()}


def _stamp(file: DataFile) -> str:
    return re.sub(r"\D", "", utc.iso(file.start))


def _blocks(table: LabelTable) -> list[Block]:
    """The paper's code finds a label by its record number, so the files' own records are used."""
    samples, blocks = Samples(table.epoch), []
    regions = np.append(parent_regions(table.codes, table.classes), np.int8(UNLABELLED))
    for slot in Archive(tuple(table.sources)).ion_slots:
        file = slot.files[0]
        if file.burst or file.subset_stop is not None:  # Neither has the archive's record numbers.
            continue
        if (regions[samples.within(file.start, file.latest)] == UNLABELLED).all():
            continue
        try:
            with CdfFile(file.path) as cdf:
                epoch = cdf.epochs()
        except LabelerError:
            with CdfFile(slot.files[-1].path) as cdf:
                epoch = cdf.epochs()
        codes = regions[samples.holding(epoch + SAMPLE_NS // 2)]
        if (codes != UNLABELLED).any():
            blocks.append((file, epoch, codes))
    if not blocks:
        raise LabelerError("the paper's file holds fast-survey samples, and none is labelled")
    return blocks


def _global_attributes(table: LabelTable, blocks: list[Block]) -> dict[str, dict[int, str]]:
    """Where the labels came from. The paper's readers expect no variables but their own three."""
    part = Samples(table.epoch).touching(int(blocks[0][1][0]), int(blocks[-1][1][-1]) + SAMPLE_NS)
    own = table.rows(np.arange(part.start, part.stop))
    first, _ = runs(own.provenance_id)
    changes = np.column_stack([own.epoch[first], own.provenance_id[first]])
    attributes = {
        "Parents": [f"CDF>{file.path.stem}" for file, _, _ in blocks],
        "Label_provenance": [provenance_text(own.provenance)],
        "Provenance_from": [json.dumps(changes.tolist())],
        SIMULATED_ATTRIBUTE: [SIMULATED_WARNING] if table.simulated else [],
    }
    return {name: dict(enumerate(texts)) for name, texts in attributes.items() if texts}


def _write(path: Path, blocks: list[Block], table: LabelTable, overwrite: bool) -> int:
    one_hot = np.eye(len(REGIONS), dtype=np.float32)
    with atomic_output(path, overwrite=overwrite) as scratch:
        cdf = cdfwrite.CDF(scratch, {"Majority": "row_major"})
        cdf.write_globalattrs(_global_attributes(table, blocks))
        for file, epoch, codes in blocks:
            suffix = f"_mms{file.probe}_fpi_fast_dis_dist_{_stamp(file)}"
            labels = np.maximum(codes, UNK)
            probability = one_hot[labels] * (codes != UNLABELLED)[:, None]
            source = {"filename": file.path.name, "VAR_TYPE": "data", "DEPEND_0": "epoch" + suffix}
            for name, kind, values, pad, attributes in (
                ("label", cdf.CDF_INT1, labels, UNK, {"VAR_NOTES": _LABEL_NOTES} | source),
                (
                    "probability",
                    cdf.CDF_REAL4,
                    probability,
                    0,
                    {"VAR_NOTES": _PROBABILITY_NOTES} | source,
                ),
                ("epoch", cdf.CDF_TIME_TT2000, epoch, 1 - 2**63, _EPOCH_ATTRIBUTES),
            ):
                spec = {
                    "Variable": name + suffix,
                    "Data_Type": kind,
                    "Num_Elements": 1,
                    "Rec_Vary": True,
                    "Dim_Sizes": list(values.shape[1:]),
                    "Compress": 6,
                    "Pad": np.array([pad], values.dtype),
                }
                cdf.write_var(spec, attributes, values)
        cdf.close()
    return sum(int((codes != UNLABELLED).sum()) for _, _, codes in blocks)


def block_suffixes(cdf: CdfFile) -> list[str]:
    found = filter(None, map(_LABEL.fullmatch, cdf.names))
    return [match[1] or "" for match in found if f"epoch{match[1] or ''}" in cdf]


def read_paper(cdf: CdfFile, reading: Reading) -> Contents:
    """Human labels and predictions have the same layout. Only the latter have probabilities."""
    suffixes = block_suffixes(cdf)
    if sum(cdf.records("epoch" + suffix) for suffix in suffixes) > MAX_RECORDS:
        raise LabelerError(f"it claims over {MAX_RECORDS:,} records, which is the limit")
    first = cdf.attributes("label" + suffixes[0])
    named = probe_in(str(first.get("filename", "")))
    variable = "probability" + suffixes[0]
    ours = variable in cdf and cdf.attributes(variable).get("VAR_NOTES") == _PROBABILITY_NOTES
    blocks: dict[int, list[tuple[Array, ...]]] = {}
    for suffix in suffixes:
        blocks.setdefault(probe_in(suffix) or named, []).append(_read_block(cdf, suffix))
    samples = {}
    for probe, parts in blocks.items():
        epoch, codes, probability = (np.concatenate(column) for column in zip(*parts, strict=True))
        if ours:
            codes[~probability.any(axis=1)] = UNLABELLED
        rows = np.unique(epoch, return_index=True)[1]
        rows = rows[(epoch[rows] > 0) & (epoch[rows] < utc.LATEST)]
        soft = ((probability > 0) & (probability < 1)).any()
        samples[probe] = SampleLabels(epoch[rows], codes[rows], probability[rows] if soft else None)
    predicted = any(each.probability is not None for each in samples.values())
    provenance, starts, numbers = _read_provenance(cdf)
    provenance.append(
        Provenance(Origin.PREDICTED, reading.name) if predicted else reading.imported()
    )
    # The last entry is for the labels of which the file says nothing.
    numbers = np.where((numbers >= 0) & (numbers < len(provenance)), numbers, len(provenance) - 1)
    numbers, labelled = np.append(len(provenance) - 1, numbers), {}
    for probe, each in samples.items():
        labelled[probe] = each.intervals(
            numbers[np.searchsorted(starts, each.epoch + SAMPLE_NS // 2)]
        )
    return Contents(
        f"the paper's {'prediction' if predicted else 'label'} CDF",
        labelled,
        provenance,
        DEFAULT_CLASSES,
        samples=samples,
        simulated=cdf.simulated,
        remarks=[] if ours or predicted else ["Its -1, unknown or unlabelled, becomes UNK."],
    )


def _read_provenance(cdf: CdfFile) -> tuple[list[Provenance], Epochs, Array]:
    """Our files' entries, the times from which each applies, and its number. Others have none."""
    attributes = cdf.global_attributes()
    try:
        entries, changes = (
            json.loads(attributes.get(name, ["[]"])[0])
            for name in ("Label_provenance", "Provenance_from")
        )
        starts, numbers = np.array(changes, np.int64).reshape(-1, 2).T
        return list(map(parse_provenance, entries)), starts, numbers
    except KeyError, ValueError, TypeError, IndexError, OverflowError, RecursionError:
        raise LabelerError("its attributes are damaged") from None


def _read_block(cdf: CdfFile, suffix: str) -> tuple[Array, ...]:
    epoch, labels = cdf.epochs("epoch" + suffix), cdf.read("label" + suffix)
    probability = np.full((len(epoch), len(REGIONS)), np.nan, np.float32)
    if "probability" + suffix in cdf and len(epoch):
        probability = cdf.floats("probability" + suffix)
    if (labels == len(REGIONS)).any():
        raise LabelerError(
            f"label{suffix} holds a 4, so the file follows an older scheme with two kinds of "
            "sheath, in which the codes mean other regions"
        )
    if not np.isin(labels, list(TOKENS)).all():
        raise LabelerError(f"label{suffix} holds values other than -1 to 3")
    if labels.shape != epoch.shape or probability.shape != (len(epoch), len(REGIONS)):
        raise LabelerError(f"label{suffix}, its epochs and its probabilities differ in shape")
    return epoch, labels.astype(np.int8), probability
