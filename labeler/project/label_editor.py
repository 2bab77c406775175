"""Editing one spacecraft's labels sample by sample."""

from collections.abc import Sequence

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Indices, Mask
from labeler.classes import UNLABELLED
from labeler.labels.intervals import Intervals, Origin, Provenance, covering
from labeler.project.label_store import Edit, LabelStore


class LabelEditor:
    """The stored labels as they fall on some samples. Each method makes one undoable step."""

    def __init__(self, store: LabelStore, probe: int, samples: Samples) -> None:
        self.store, self.probe, self.samples = store, probe, samples
        self.codes, self.provenance_id = store.at(probe, samples.centre)

    def refresh(self, start: int = utc.EARLIEST, stop: int = utc.LATEST) -> None:
        """Catch up with an edit that was made on the store itself."""
        part = self.samples.within(start, stop)
        self.codes[part], self.provenance_id[part] = self.store.at(
            self.probe, self.samples.centre[part]
        )

    def origins(self, part: slice = slice(None)) -> Array:
        return self.store.origins(self.provenance_id[part])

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
        return self._write(rows, [Provenance.painted()], description)

    def accept(
        self, part: slice, codes: Codes, source: Array, sources: Sequence[str], description: str
    ) -> Edit | None:
        """Take a model's `codes` for the slice wherever no painted or imported label is.

        `source` says for each sample which of `sources`, the models, its code came from.
        """
        free = (self.codes[part] == UNLABELLED) | (self.origins(part) == Origin.ACCEPTED)
        only = free & (codes != UNLABELLED) & (codes != self.codes[part])
        rows = covering(self.samples, part, codes, only=only, provenance_id=source)
        return self._write(rows, [Provenance(Origin.ACCEPTED, s) for s in sources], description)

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

    def undo(self) -> Edit | None:
        return self._seen(self.store.undo())

    def redo(self) -> Edit | None:
        return self._seen(self.store.redo())

    def _write(
        self, rows: Intervals, provenance_id: list[Provenance], description: str
    ) -> Edit | None:
        return self._seen(self.store.write({self.probe: rows}, provenance_id, description))

    def _seen(self, edit: Edit | None) -> Edit | None:
        if edit and edit.probe == self.probe:
            self.refresh(edit.start, edit.stop)
        elif edit:
            self.refresh()
        return edit


def run_around(codes: Codes, samples: Samples, index: int) -> slice:
    """The run of equal codes around a sample, up to the nearest gaps."""
    begins = np.flatnonzero((codes != np.roll(codes, 1)) | samples.after_gap)
    after = int(np.searchsorted(begins, index, side="right"))
    return slice(int(begins[after - 1]), int(begins[after]) if after < len(begins) else len(codes))
