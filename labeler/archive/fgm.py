"""Reading FGM files: the magnetic field, and the spacecraft's position."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from labeler import utc
from labeler.archive.cdf import CdfFile, Damaged
from labeler.archive.files import DataFile
from labeler.archive.records import usable_records
from labeler.arrays import Epochs, Floats


@dataclass(frozen=True)
class FieldRecords:
    epoch: Epochs
    field_nt: Floats
    """(N, 4): x, y, z and magnitude. Fill and flagged records are left out."""
    frame: str
    position_epoch: Epochs
    position_km: Floats
    """(M, 3) in GSE."""
    simulated: bool
    problems: list[str]


def read_field(file: DataFile) -> FieldRecords:
    """The field in GSE, or in GSM where the file has nothing else."""

    def name(quantity: str) -> str:
        return f"mms{file.probe}_fgm_{quantity}_{file.rate}_l2"

    with CdfFile(file.path) as cdf:
        # CDAWeb's subsets may hold only the "clean" copy, which has fill for flagged vectors.
        frames = {name(f"b_{f}") + end: f for f in ("gse", "gsm") for end in ("", "_clean")}
        variable = next((each for each in frames if each in cdf), name("b_gse"))
        cdf.check_shape(variable, (4,))
        field = cdf.measurements(variable)
        epoch, records, problems = usable_records(cdf, file, len(field))
        good = np.ones(len(field), bool)
        good[np.flatnonzero(~np.isfinite(field)) // 4] = False
        if name("flag") in cdf:
            cdf.check_shape(name("flag"), ())
            flags = cdf.read(name("flag"))[: len(good)]
            good[: len(flags)] &= flags == 0
        if problems or not good.all():  # Otherwise every record is used, and in its own order.
            keep = good[records]
            epoch, field = epoch[keep], field.take(records[keep], axis=0)
        return FieldRecords(
            epoch,
            field,
            frames[variable].upper(),
            *_position(cdf, name("r_gse")),
            cdf.simulated,
            problems,
        )


def _position(cdf: CdfFile, name: str) -> tuple[Epochs, Floats]:
    with suppress(Damaged):
        epoch, position = cdf.epochs("Epoch_state"), cdf.measurements(name)
        if position.shape == (len(epoch), 4):
            good = np.isfinite(position).all(axis=1) & (epoch > utc.EARLIEST)
            return epoch[good], position[good, :3]
    return np.empty(0, np.int64), np.empty((0, 3), np.float32)
