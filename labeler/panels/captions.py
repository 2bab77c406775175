"""A panel's axis label, and remarks on where the values in view come from."""

from typing import NamedTuple

import numpy as np

from labeler.archive.timeline import Timeline
from labeler.arrays import Mask
from labeler.ions import DISTRIBUTION_FRAME
from labeler.panels.burst import Burst
from labeler.panels.catalogue import Kind, Panel
from labeler.panels.columns import Columns


class Remark(NamedTuple):
    short: str
    sentence: str


def captions(
    panel: Panel, timeline: Timeline, columns: Columns, burst: Burst | None
) -> tuple[str, list[Remark]]:
    """The label has one line or two."""
    samples, frames, remarks = columns.first[columns.filled], [], []
    if panel.needs_moments:
        computed = timeline.computed[samples]
        frames = [DISTRIBUTION_FRAME if each else "GSE" for each in np.unique(computed)]
        how = f"computed from distributions (velocity in {DISTRIBUTION_FRAME}, one temperature)"
        short = "computed: one mean T" if panel.name == "temperature" else "computed"
        remarks += _remark(computed, short, how)
    elif panel.has_frame:
        frames = timeline.field.frames(int(columns.edges[0]), int(columns.edges[-1]))
        if len(frames) > 1:
            remarks.append(Remark("GSE and GSM", "Partly in GSE and partly in GSM."))
    elif panel.kind is Kind.SPECTROGRAM:
        mode = timeline.solar_wind_mode(samples)
        remarks += _remark(mode, "solar-wind mode", "measured in FPI's solar-wind mode")
        if burst:
            covered = columns.of(burst).filled[columns.filled]
            remarks += _remark(covered, "burst", "burst data, with a record every 150 ms")
    frame = frames[0] if panel.has_frame and len(frames) == 1 else ""
    unit = f"({panel.unit})" if panel.unit else ""
    lines = (
        (panel.symbol, f"{frame} {unit}") if panel.is_angle else (f"{panel.symbol} {frame}", unit)
    )
    return "\n".join(line.strip() for line in lines).strip(), remarks


def _remark(applies: Mask, short: str, sentence: str) -> list[Remark]:
    if not applies.any():
        return []
    if applies.mean() < 0.98:
        return [Remark(f"Partly {short}", f"Partly {sentence}.")]
    return [Remark(short[0].upper() + short[1:], f"{sentence[0].upper()}{sentence[1:]}.")]
