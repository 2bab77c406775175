"""Giving verdicts on a project's crossings, which are named by their times."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classifier.workflows.crossings import Searcher
from labeler import utc
from labeler.crossings.records import Verdict
from labeler.crossings.verdicts import MATCH_MARGIN
from labeler.errors import LabelerError, option
from labeler.project.history import Edit
from labeler.project.project import Project


def give_verdict(
    project: Project,
    times: Sequence[int],
    verdict: Verdict,
    probe: int | None = None,
    model: str | None = None,
) -> Edit | None:
    """Give one verdict to the crossing nearest to each time, as one undoable step."""
    if not times:
        return None
    span = min(times) - MATCH_MARGIN, max(times) + MATCH_MARGIN
    found = Searcher(*span, probe, model).project(project).found
    found_times, chosen = np.array([each.time for each in found], np.int64), {}
    for time in times:
        distance = np.abs(found_times - time)
        near = np.flatnonzero(distance <= MATCH_MARGIN)
        if not len(near):
            seconds = MATCH_MARGIN // utc.SECOND
            raise LabelerError(f"there is no crossing within {seconds} s of {utc.show(time)}")
        if distance.min() and len({found[index].probe for index in near.tolist()}) > 1:
            raise LabelerError(
                f"several spacecraft cross near {utc.show(time)}; choose one with {option('probe')}"
            )
        nearest = int(distance.argmin())
        chosen[nearest] = replace(found[nearest], verdict=verdict)
    return project.verdicts.give(list(chosen.values()))
