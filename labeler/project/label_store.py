"""A project's labels, as its history has them now."""

from collections.abc import Mapping, Sequence
from typing import Final, Protocol
from weakref import WeakSet

import numpy as np

from labeler.arrays import Array, Codes, Epochs, Mask
from labeler.classes import UNLABELLED
from labeler.labels.intervals import (
    INTERVAL,
    Intervals,
    Provenance,
    in_order,
    labels_at,
    overlapping,
    touched,
    without,
)
from labeler.project.history import Edit, History
from labeler.project.provenance_table import ProvenanceTable, store_provenance
from labeler.project.verdicts import Verdicts, count_items

STORED_INTERVAL: Final = INTERVAL.newbyteorder("<")
PROBES: Final = (1, 2, 3, 4)


def packed(rows: Intervals) -> bytes:
    return rows.astype(STORED_INTERVAL, copy=False).tobytes()


def unpacked(content: bytes) -> Intervals:
    return np.frombuffer(content, STORED_INTERVAL).astype(INTERVAL, copy=False)


class _Editor(Protocol):
    def refresh(self, probe: int, start: int, stop: int) -> None: ...


class LabelStore:
    """Memory changes only after the disk has, so that nothing unstored is ever shown."""

    def __init__(self, history: History) -> None:
        self._history, self._database = history, history.database
        self.editors: WeakSet[_Editor] = WeakSet()
        """Each is told of every change."""
        with self._database.snapshot():
            self.provenance = ProvenanceTable(self._database)
            self._rows = {probe: self._read(probe) for probe in PROBES}
        history.followers.append(self._follow)

    def _read(self, probe: int) -> Intervals:
        changes = self._history.rows("label_changes", "removed, added", "probe = ?", probe)
        removed, added = (unpacked(b"".join(row[n] for row in changes)) for n in (0, 1))
        # Rows with one start come and go in turn, so the last one is left if one more came.
        order = np.argsort(added["start"], kind="stable")
        starts, gone = added["start"][order], np.sort(removed["start"])
        last = np.flatnonzero(starts != np.append(starts[1:], starts[-1:] + 1))
        went = np.searchsorted(gone, starts[last], "right") - np.searchsorted(gone, starts[last])
        return added.take(order[last[np.diff(last, prepend=-1) > went]])

    def _follow(self, edit: Edit, done: bool) -> None:
        self.provenance.catch_up()
        query = "SELECT probe, removed, added FROM label_changes WHERE step = ?"
        for probe, *sides in self._database.query(query, edit.id):
            leaving, coming = map(unpacked, sides if done else sides[::-1])
            rows, changed = self._rows[probe], np.concatenate([leaving, coming])
            start, stop = int(changed["start"].min()), int(changed["stop"].max())
            near = overlapping(rows, start, stop)
            kept = rows[near][~np.isin(rows[near]["start"], leaving["start"])]
            middle = in_order(np.concatenate([kept, coming]))
            self._rows[probe] = np.concatenate([rows[: near.start], middle, rows[near.stop :]])
            for editor in self.editors:
                editor.refresh(probe, start, stop)

    @property
    def probes(self) -> list[int]:
        """The spacecraft that have labels."""
        return [probe for probe, rows in self._rows.items() if len(rows)]

    def intervals(self, probe: int) -> Intervals:
        return self._rows[probe]

    def at(self, probe: int, times: Epochs) -> tuple[Codes, Array]:
        """The code and provenance number at each of some rising times, such as sample centres."""
        return labels_at(self._rows[probe], times)

    def origins(self, provenance_id: Array) -> Array:
        """The `Origin` of each provenance number, or `NO_PROVENANCE`."""
        return self.provenance.origins.take(provenance_id)

    def checked(self, provenance_id: Array) -> Mask:
        """Whether a person looked at the labels of each provenance number."""
        return self.provenance.checked.take(provenance_id)

    def ever_used(self, code: int) -> bool:
        """Whether any step, done or undone, gave a label this class."""
        added = self._database.query("SELECT added FROM label_changes")
        return code in unpacked(b"".join(content for (content,) in added))["code"]

    def paint(self, probe: int, stroke: Intervals, description: str) -> Edit | None:
        """Store a person's stroke; `UNLABELLED` erases. A class ends the verdicts that it crosses.

        The step's description says how many those are.
        """
        verdicts = Verdicts(self._history)
        crossed = verdicts.under(probe, stroke)
        if crossed:
            description += f", removing {count_items(crossed, 'reviewed ')} under it"
        with self._history.step(description) as step:
            self.write({probe: stroke}, [Provenance.painted()], description)
            verdicts.withdraw(crossed)
        return step.edit

    def write(
        self, changes: Mapping[int, Intervals], provenance: Sequence[Provenance], description: str
    ) -> Edit | None:
        """Lay intervals over each spacecraft's labels, once in a step; `UNLABELLED` erases.

        The intervals' `provenance_id` indexes `provenance`. With nothing to do it returns None.
        """
        with self._history.step(description) as step:
            for probe, rows in sorted(changes.items()):
                removed, added = self._plan(probe, rows) if len(rows) else (rows, rows)
                if len(removed) or len(added):
                    where = probe, rows["start"][0], rows["stop"][-1]
                    change = probe, packed(removed), packed(added)
                    self._history.add("label_changes", [change], where)
            if step.edit:
                store_provenance(self._database, len(self.provenance), provenance)
        return step.edit

    def _plan(self, probe: int, new: Intervals) -> tuple[Intervals, Intervals]:
        """The rows to remove and the rows to add."""
        if (new["stop"] <= new["start"]).any() or (new["start"][1:] < new["stop"][:-1]).any():
            raise ValueError("intervals must be in time order, and must not overlap or be empty")
        rows = self._rows[probe]
        near = rows[overlapping(rows, new["start"][0], new["stop"][-1])]
        removed = near[touched(near, new)]
        fresh = new[new["code"] != UNLABELLED]
        fresh["provenance_id"] += len(self.provenance)
        return removed, in_order(np.concatenate([without(removed, new), fresh]))
