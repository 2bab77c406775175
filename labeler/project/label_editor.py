"""Editing one spacecraft's labels sample by sample."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Indices, Mask, runs
from labeler.classes import UNLABELLED
from labeler.labels.intervals import Intervals, Origin, Provenance, covering
from labeler.lazy_rows import Chosen, LazyRows, blocks
from labeler.project.history import Edit
from labeler.project.label_store import LabelStore


class LabelEditor:
    """The stored labels as they fall on some samples. Each method makes one undoable step."""

    def __init__(self, store: LabelStore, probe: int, samples: Samples) -> None:
        self.store, self.probe, self.samples = store, probe, samples
        self.provenance_id = LazyRows(len(samples), partial(_provenance_id, store, probe, samples))
        self.codes: Codes = np.empty(len(samples), np.int8)
        self._checked = np.empty(len(samples), bool)
        self.refresh(probe, utc.EARLIEST, utc.LATEST)
        store.editors.add(self)

    def refresh(self, probe: int, start: int, stop: int) -> None:
        """Read the labels of a range again. The store calls this for each change."""
        if probe == self.probe:
            for part in blocks(self.samples.touching(start, stop)):
                self.codes[part], numbers = self.store.at(probe, self.samples.centre[part])
                self._checked[part] = self.store.checked(numbers)

    def origins(self, part: slice = slice(None)) -> Array:
        return self.store.origins(self.provenance_id[part])

    def checked(self, part: slice = slice(None)) -> Mask:
        """A view that cannot be written to, and follows later edits."""
        view = self._checked[part]
        view.flags.writeable = False
        return view

    def counts(self) -> tuple[int, int]:
        """How many samples are labelled, and how many checked."""
        parts = blocks(slice(0, len(self.codes)))
        labelled = sum(int(np.count_nonzero(self.codes[part] != UNLABELLED)) for part in parts)
        return labelled, int(np.count_nonzero(self._checked))

    def segment_at(self, index: int) -> slice:
        """The run of equal labels around a sample, up to the nearest gaps."""
        return run_around(self.codes, self.samples, index)

    def paint(
        self, part: slice, code: int, description: str, only: Mask | None = None
    ) -> Edit | None:
        """Give samples a class; `UNLABELLED` erases. Repeating a stroke makes no new step."""
        only = np.ones(len(self.codes[part]), bool) if only is None else only
        done = self.codes[part] == code
        if code != UNLABELLED:
            done &= self.origins(part) == Origin.PAINTED
        if done[only].all():
            return None
        rows = covering(self.samples, part, code, only=only)
        return self.store.paint(self.probe, rows, description)

    def write(
        self, rows: Intervals, provenance: Sequence[Provenance], description: str
    ) -> Edit | None:
        return self.store.write({self.probe: rows}, provenance, description)

    def move_edge(self, edge: int, to: int) -> Edit | None:
        """Move the boundary that lies before sample `edge`, so that it lies before sample `to`."""
        part, code = self.edge_move(edge, to)
        return self.paint(part, code, "Move edge")

    def edge_move(self, edge: int, to: int) -> tuple[slice, int]:
        """The samples that such a move would change, and their new code."""
        if to > edge:
            return slice(edge, to), int(self.codes[edge - 1])
        return slice(to, edge), int(self.codes[edge])

    def edges(self, part: slice = slice(None)) -> Indices:
        """The samples of a slice whose label differs from their neighbour's before them."""
        first, stop, _ = part.indices(len(self.codes))
        after = slice(first := max(first, 1), stop := max(stop, first))
        differs = self.codes[after] != self.codes[first - 1 : stop - 1]
        return np.flatnonzero(differs & ~self.samples.after_gap[after]) + first


def _provenance_id(store: LabelStore, probe: int, samples: Samples, rows: Chosen) -> Array:
    times = samples.centre[rows]
    if isinstance(rows, slice):
        return store.at(probe, times)[1]
    rising, place = np.unique(times, return_inverse=True)
    return store.at(probe, rising)[1][place]


def run_around(codes: Codes, samples: Samples, index: int) -> slice:
    """The run of equal codes around a sample, up to the nearest gaps."""
    starts, stops = samples.stretches
    number = np.searchsorted(starts, samples.epoch[index], side="right") - 1
    stretch = samples.within(starts[number], stops[number])
    first, stop = np.add(runs(codes[stretch]), stretch.start)
    run = np.searchsorted(first, index, side="right") - 1
    return slice(int(first[run]), int(stop[run]))
