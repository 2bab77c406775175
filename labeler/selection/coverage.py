"""What the data cover, in words."""

from collections import Counter

import numpy as np

from labeler import utc
from labeler.archive.files import FGM, Archive
from labeler.archive.summaries import ion_summary
from labeler.archive.timeline import Timeline
from labeler.classes import UNLABELLED, counts_text
from labeler.errors import LabelerError, listed
from labeler.project.project import Project

_MOST_LISTED = 20


def describe_coverage(timeline: Timeline, start: int, stop: int) -> str:
    part = timeline.samples.within(start, stop)
    lines = [f"MMS{timeline.probe}" + (" (SIMULATED data)" if timeline.simulated else "")]
    kinds = Counter(f"{file.product} {file.rate}" for file in timeline.archive.files)
    counts = ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items()))
    lines.append(f"  files    {counts or 'none that can be read'}")
    with_dist = np.count_nonzero(timeline.dist_file[part] >= 0)
    lines.append(
        f"  samples  {part.stop - part.start:,}, of which {with_dist:,} have distributions"
    )
    for marked, what in (
        (timeline.computed[part], "have moments computed from the distribution"),
        (timeline.solar_wind_mode(part), "are in FPI's solar-wind mode"),
    ):
        if marked.any():
            lines.append(f"{'':11}{np.count_nonzero(marked):,} {what}")
    frames = " and ".join(timeline.field.frames(start, stop))
    for name, (starts, stops), note in (
        ("ions", timeline.samples.stretches, ""),
        ("field", timeline.field.stretches, f", in {frames}"),
    ):
        inside = (starts < stop) & (stops > start)
        starts, stops = np.maximum(starts[inside], start), np.minimum(stops[inside], stop)
        if not len(starts):
            lines.append(f"  {name:8} none")
            continue
        lines.append(f"  {name:8} {utc.duration(int((stops - starts).sum()))}{note}")
        if len(starts) > _MOST_LISTED:
            lines[-1] += f", in {len(starts):,} stretches within"
            starts, stops = starts[:1], stops[-1:]
        lines += [
            f"{'':11}{utc.show(a)} to {utc.show(b)}" for a, b in zip(starts, stops, strict=True)
        ]
    return "\n".join(lines)


def describe_labels(project: Project, timeline: Timeline, start: int, stop: int) -> str:
    samples = timeline.samples
    codes, _ = project.labels.at(timeline.probe, samples.centre[samples.within(start, stop)])
    fraction = np.count_nonzero(codes != UNLABELLED) / max(len(codes), 1)
    return f"  labels   {fraction:.1%} of the samples: {counts_text(codes, project.classes)}"


def nothing_found(
    archive: Archive, probe: int | None = None, start: int = utc.EARLIEST, stop: int = utc.LATEST
) -> LabelerError:
    """Says that a range has no usable data, with the causes or else where the nearest data are."""
    reasons = listed(archive.problems)
    files, whose = archive.select(probe).files, f"MMS{probe}" if probe else "MMS"
    if not files:
        reasons += listed(archive.unused[:_MOST_LISTED])
        return LabelerError(
            f"no usable {whose} dis-dist, dis-moms or FGM files were found{reasons}"
        )
    ions = [file for file in files if file.product != FGM]
    nearest = min(ions or files, key=lambda file: max(start - file.latest, file.start - stop))
    if not ions:
        return LabelerError(
            f"there are only FGM files; the nearest is {nearest.path.name}{reasons}"
        )
    # A file's samples may begin long after the time in its name.
    [slot] = Archive((nearest,)).ion_slots
    epoch = ion_summary(slot).epoch
    held = (
        f", with samples from {utc.show(epoch[0])} to {utc.show(epoch[-1])}" if len(epoch) else ""
    )
    return LabelerError(
        "there are no ion samples in that range; "
        f"the nearest file is {nearest.path.name}{held}{reasons}"
    )
