"""The ISTP label CDF: a record for each sample, on the source files' exact epochs."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Final

import numpy as np
from cdflib import cdfwrite

from labeler import identity, utc
from labeler.arrays import Array, Epochs
from labeler.classes import REGIONS, TOKENS
from labeler.exchange.table import LabelTable
from labeler.ions import SIMULATED_ATTRIBUTE
from labeler.labels.intervals import Origin, Provenance
from labeler.output import atomic_output

SIMULATED_WARNING: Final = "SIMULATED: made from simulated data, not from measurements."

_ISTP_NAME = re.compile(r"([a-z0-9-]+(?:_[a-z0-9-]+){2})_(\d{8})_v(\d+)", re.ASCII)
_TYPES: Final = {
    np.dtype(np.int8): ("CDF_BYTE", -128, "I4"),
    np.dtype(np.int32): ("CDF_INT4", -(2**31), "I11"),
    np.dtype(np.float32): ("CDF_REAL4", -1e31, "E12.4"),
    np.dtype(np.int64): ("CDF_TIME_TT2000", -(2**63), "A29"),
}
"""For each array type: its CDF type, ISTP's fill value for it, and its format.

pyspedas turns the fill of any CDF_INT type into 0, which is SW, but leaves CDF_BYTE alone.
"""


class Records:
    """Float records that are fetched while they are written, a few at a time."""

    dtype: Final = np.dtype(np.float32)

    def __init__(self, shape: tuple[int, ...], chunks: Iterator[Array]) -> None:
        self.shape, self._chunks, self._waiting = shape, chunks, memoryview(b"")

    def __len__(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def __getitem__(self, block: slice) -> bytes:
        """The bytes of the next block. cdflib asks for each once, and in order."""
        size = block.stop - block.start
        while len(self._waiting) < size:
            self._waiting = memoryview(bytes(self._waiting) + _filled(next(self._chunks)).tobytes())
        taken, self._waiting = self._waiting[:size], self._waiting[size:]
        return bytes(taken)


class _Cdf(cdfwrite.CDF):  # type: ignore[misc]
    """cdflib cannot append, and would hold three copies of a whole variable."""

    def _convert_data(self, kind: int, elements: int, values: int, data: Any) -> Any:
        if isinstance(data, Records):
            return data.shape[0], data
        return super()._convert_data(kind, elements, values, data)


def _filled(values: Array) -> Array:
    if values.dtype.kind == "f" and np.isnan(values).any():
        return np.where(np.isnan(values), np.float32(_TYPES[values.dtype][1]), values)
    return values


class IstpWriter:
    """Gives each variable the attributes that ISTP requires, in the variable's own type."""

    def __init__(self, path: Path, attributes: Mapping[str, Sequence[str]]) -> None:
        self._cdf = _Cdf(path, {"Majority": "row_major"})
        self._cdf.write_globalattrs(
            {name: dict(enumerate(entries)) for name, entries in attributes.items() if entries}
        )

    def epoch(self, epoch: Epochs) -> None:
        self.variable(
            "Epoch",
            epoch,
            "Start of the 4.5 s ion sample, exactly as in the source file",
            (utc.parse("2015-01-01"), utc.parse("2100-01-01")),
            VAR_TYPE="support_data",
            DEPEND_0=None,
            DISPLAY_TYPE=None,
            UNITS="ns",
            MONOTON="INCREASE",
            TIME_BASE="J2000",
            TIME_SCALE="Terrestrial Time",
            REFERENCE_POSITION="Rotating Earth Geoid",
        )

    def variable(
        self,
        name: str,
        values: Array | Records,
        about: str,
        valid: tuple[float, float],
        **more: str | None,
    ) -> None:
        """A value for each record, with NaN written as fill. None in `more` drops an attribute."""
        kind, fill, form = _TYPES[values.dtype]
        values = values if isinstance(values, Records) else _filled(values)
        attributes = {
            "CATDESC": about,
            "FIELDNAM": name,
            "VAR_TYPE": "data",
            "DEPEND_0": "Epoch",
            "DISPLAY_TYPE": "time_series",
            "FILLVAL": [fill, kind],
            "VALIDMIN": [valid[0], kind],
            "VALIDMAX": [valid[1], kind],
            "FORMAT": form,
            "UNITS": " ",
            "LABLAXIS": name[:10],
        } | more
        varies = name == "Epoch" or bool(attributes["DEPEND_0"])
        shape = list(values.shape[1:] if varies else values.shape)
        self._write(name, values, kind, attributes, Dim_Sizes=shape, Rec_Vary=varies)

    def texts(self, name: str, texts: Sequence[str], about: str) -> None:
        """A fixed list of texts, such as the labels of another variable's columns."""
        width = max(map(len, texts))
        attributes = {
            "CATDESC": about,
            "FIELDNAM": name,
            "VAR_TYPE": "metadata",
            "FILLVAL": " ",
            "FORMAT": f"A{width}",
        }
        padded = [text.ljust(width) for text in texts]
        self._write(
            name, padded, "CDF_CHAR", attributes,
            Num_Elements=width, Rec_Vary=False, Dim_Sizes=[len(texts)],
        )  # fmt: skip

    def _write(
        self, name: str, values: Any, kind: str, attributes: Mapping[str, Any], **spec: Any
    ) -> None:
        # ISTP asks for times to be stored uncompressed.
        compress = int(kind != "CDF_TIME_TT2000" and spec["Rec_Vary"])
        usual = {"Num_Elements": 1, "Rec_Vary": True, "Compress": compress}
        self._cdf.write_var(
            {"Variable": name, "Data_Type": getattr(cdfwrite.CDF, kind)} | usual | spec,
            {key: value for key, value in attributes.items() if value is not None},
            values,
        )

    def close(self) -> None:
        self._cdf.close()


def global_attributes(
    table: LabelTable, path: Path, product: str = "regions"
) -> dict[str, list[str]]:
    """ISTP's attributes, and ours. A list of records is one entry of JSON, which is ASCII."""
    software = f"MMS Labeler {version('mms-labeler')}"
    warning = [SIMULATED_WARNING] if table.simulated else []
    first_day = utc.iso(table.epoch[0])[:10].replace("-", "")
    named = _ISTP_NAME.fullmatch(path.stem)
    usual = f"mms{table.probe}_{product}_l3", first_day, "01"
    source, day, file_version = named.groups() if named else usual
    return {
        "Project": ["STP>Solar-Terrestrial Physics"],
        "Mission_group": ["MMS"],
        "Source_name": [f"MMS{table.probe}>MMS Satellite Number {table.probe}"],
        "Discipline": ["Space Physics>Magnetospheric Science"],
        "Data_type": ["l3>Level 3 plasma region labels"],
        "Descriptor": [f"{product}>Plasma regions from FPI ion measurements"],
        "Data_version": [file_version],
        "Instrument_type": ["Plasma and Solar Wind"],
        "Logical_source": [source],
        "Logical_source_description": ["Plasma region of each 4.5 s FPI ion sample"],
        "Logical_file_id": [f"{source}_{day}_v{file_version}"],
        "PI_name": [_ascii(identity.author_name())],
        "PI_affiliation": [_ascii(identity.affiliation() or "Not recorded")],
        "TEXT": [*warning, "Plasma regions as defined by Olshevsky et al. 2021, JGR 126."],
        "Acknowledgement": ["Please acknowledge the labels' authors, and the MMS FPI team."],
        "Rules_of_use": ["MMS data are public. Ask the labels' authors for their terms."],
        "File_naming_convention": ["source_descriptor_datatype_yyyyMMdd"],
        "Time_resolution": ["4.5 s"],
        "MODS": ["First version"],
        "HTTP_LINK": ["https://doi.org/10.1029/2021JA029620"],
        "LINK_TEXT": ["The regions are defined in"],
        "LINK_TITLE": ["Olshevsky et al. 2021"],
        "Generated_by": [software],
        "Generation_date": [datetime.now(UTC).strftime("%Y%m%d")],
        "Software_version": [software],
        "Parents": [f"CDF>{file.path.stem}" for file in table.sources],
        "Models": [_ascii(model) for model in table.models],
        "Classes": [json.dumps([vars(region) for region in table.classes])],
        "Label_authors": [*dict.fromkeys(_ascii(p.author) for p in table.provenance if p.author)],
        "Label_provenance": [provenance_text(table.provenance)],
        "Notes": [json.dumps([vars(note) for note in table.notes])] if table.notes else [],
        SIMULATED_ATTRIBUTE: warning,
    }


def provenance_text(provenance: Sequence[Provenance]) -> str:
    """The JSON of the attribute Label_provenance."""
    return json.dumps([vars(each) | {"origin": each.origin.name.lower()} for each in provenance])


def _ascii(text: str) -> str:
    return text.encode("ascii", "backslashreplace").decode()


def write_labels(writer: IstpWriter, table: LabelTable) -> None:
    """The variables of the label file. Datasets have them too."""

    def indices(values: Array) -> Array:
        return np.where(values < 0, np.int8(-128), values.astype(np.int8))

    by_code = sorted(table.classes, key=lambda region: region.code)
    writer.epoch(table.epoch)
    writer.variable(
        "label",
        table.codes,
        "Plasma region of the sample",
        (by_code[0].code, by_code[-1].code),
        VAR_NOTES=_ascii(", ".join(f"{c.code} {c.token}" for c in by_code) + "; fill unlabelled"),
    )
    writer.variable(
        "probability",
        table.probability,
        "Probability of each region, as the model gave it",
        (0, 1),
        LABLAXIS="P(region)",
        LABL_PTR_1="region_name",
        DEPEND_1="region_code",
        DISPLAY_TYPE="spectrogram",
    )
    writer.variable(
        "region_code",
        np.array(REGIONS, np.int8),
        "The label that each column of probability stands for",
        (min(REGIONS), max(REGIONS)),
        VAR_TYPE="support_data",
        DEPEND_0=None,
        DISPLAY_TYPE=None,
    )
    writer.texts("region_name", [TOKENS[code] for code in REGIONS], "Columns of probability")
    writer.variable(
        "origin",
        indices(table.origins),
        "How the label was made",
        (0, len(Origin) - 1),
        VAR_NOTES=", ".join(f"{origin.value} {origin.name.lower()}" for origin in Origin),
    )
    writer.variable(
        "checked",
        table.checked,
        "Whether a person looked at the label",
        (0, 1),
        VAR_NOTES="1 painted, or accepted while on screen; 0 any other label, or unlabelled",
    )
    writer.variable(
        "provenance",
        np.maximum(table.provenance_id, -1).astype(np.int32),
        "Who made the label, when, and from what",
        (-1, len(table.provenance)),
        VAR_NOTES="A place in the list in the global attribute Label_provenance; -1 none",
    )
    writer.variable(
        "model",
        indices(table.model),
        "The model that gave the probabilities",
        (0, max(len(table.models), 1)),
        VAR_NOTES="The number of an entry of the global attribute Models, from 0",
    )


def write_label_cdf(path: Path, table: LabelTable, *, overwrite: bool = False) -> None:
    with atomic_output(path, overwrite=overwrite) as scratch:
        writer = IstpWriter(scratch, global_attributes(table, path))
        write_labels(writer, table)
        writer.close()
