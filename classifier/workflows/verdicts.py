"""Giving verdicts on a project's crossings and transients, which are named by their times."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from classifier.workflows.crossings import Searcher
from labeler import utc
from labeler.crossings.records import Item, Kind, Verdict
from labeler.crossings.verdicts import MATCH_MARGIN
from labeler.errors import LabelerError, option
from labeler.project.history import Edit
from labeler.project.project import Project


@dataclass(frozen=True)
class Named:
    """A moment names what is nearest to it, and an interval all that stands in it."""

    start: int
    stop: int
    probe: int | None = None
    kind: Kind | None = None


def give_verdict(
    project: Project, named: Sequence[Named], verdict: Verdict, model: str | None = None
) -> Edit | None:
    """Give one verdict to all that is named, as one undoable step."""
    if not named:
        return None
    probes = {each.probe for each in named}
    start, stop = min(each.start for each in named), max(each.stop for each in named)
    margin, probe = 10 * MATCH_MARGIN, probes.pop() if len(probes) == 1 else None
    search = Searcher(start - margin, stop + margin, probe, model).project(project)
    items: list[Item] = [*search.found, *search.found_transients]
    starts, stops = np.array([(i.start, i.stop) for i in items], np.int64).reshape(-1, 2).T
    chosen: set[int] = set()
    for each in named:
        distance = np.maximum(starts - each.stop, each.start - stops).clip(0)
        near = [
            index
            for index in np.flatnonzero(distance <= MATCH_MARGIN).tolist()
            if each.probe in (None, items[index].probe) and each.kind in (None, items[index].kind)
        ]
        if not near:
            seconds = MATCH_MARGIN // utc.SECOND
            raise LabelerError(f"there is no crossing within {seconds} s of {utc.show(each.start)}")
        if len({items[index].probe for index in near}) > 1:
            raise LabelerError(
                f"several spacecraft cross near {utc.show(each.start)}; "
                f"choose one with {option('probe')}"
            )
        touched = [index for index in near if not distance[index]]
        standing = [index for index in touched if items[index].stands]
        chosen.update(standing or touched or [min(near, key=distance.__getitem__)])
    return project.verdicts.give([replace(items[n], verdict=verdict) for n in sorted(chosen)])
