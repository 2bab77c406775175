"""Editing one spacecraft's labels sample by sample."""

from collections.abc import Sequence

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Indices, Mask
from labeler.classes import UNLABELLED
from labeler.labels.intervals import Intervals, Origin, Provenance, covering
from labeler.project.history import Edit
from labeler.project.label_store import LabelStore


class LabelEditor:
    """The stored labels as they fall on some samples. Each method makes one undoable step."""

    def __init__(self, store: LabelStore, probe: int, samples: Samples) -> None:
        self.store, self.probe, self.samples = store, probe, samples
        self.codes, self.provenance_id = store.at(probe, samples.centre)
        self._checked = store.checked(self.provenance_id)
        store.editors.add(self)

    def refresh(self, probe: int, start: int, stop: int) -> None:
        """Read the labels of a range again. The store calls this for each change."""
        if probe == self.probe:
            part = self.samples.touching(start, stop)
            labels = self.store.at(probe, self.samples.centre[part])
            self.codes[part], self.provenance_id[part] = labels
            self._checked[part] = self.store.checked(self.provenance_id[part])

    def origins(self, part: slice = slice(None)) -> Array:
        return self.store.origins(self.provenance_id[part])

    def checked(self, part: slice = slice(None)) -> Mask:
        return self._checked[part].copy()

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


def run_around(codes: Codes, samples: Samples, index: int) -> slice:
    """The run of equal codes around a sample, up to the nearest gaps."""
    begins = np.flatnonzero((codes != np.roll(codes, 1)) | samples.after_gap)
    after = int(np.searchsorted(begins, index, side="right"))
    return slice(int(begins[after - 1]), int(begins[after]) if after < len(begins) else len(codes))
