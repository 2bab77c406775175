"""Who made a project's labels. Entries are only ever added, so their numbers stay valid."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Final, overload

import numpy as np

from labeler.labels.intervals import NO_PROVENANCE, Origin, Provenance
from labeler.project.database import Database

_ALL_BUT_THE_TIME: Final = attrgetter("origin", "source", "author", "checked", "model")
_SEPARATOR: Final = "\x1f"


def store_provenance(database: Database, first: int, entries: Sequence[Provenance]) -> None:
    """Neighbours that differ only in their time share a row, so that a large project opens fast."""
    rows = []
    for shared, run in groupby(entries, _ALL_BUT_THE_TIME):
        times = [each.made_at.replace(_SEPARATOR, " ") for each in run]
        rows.append((first, len(times), *shared, _SEPARATOR.join(times)))
        first += len(times)
    database.insert("provenance", rows)


class ProvenanceTable(Sequence[Provenance]):
    """Indexed by the intervals' `provenance_id`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._firsts: list[int] = []
        self._runs: list[Provenance] = []
        self._times: dict[int, list[str]] = {}
        self.origins, self.checked = np.array([NO_PROVENANCE], np.int8), np.array([False])
        """For each entry, and last for `NO_PROVENANCE`."""
        self.catch_up()

    def catch_up(self) -> None:
        """Read the entries that were stored since the last call."""
        rows = self._database.query(
            "SELECT first, count, origin, source, author, made_at, checked, model "
            "FROM provenance WHERE first >= ? ORDER BY first",
            len(self),
        )
        runs = [Provenance(Origin(o), s, a, t, bool(c), m) for _, _, o, s, a, t, c, m in rows]
        counts = np.array([row[1] for row in rows], np.intp)
        self._firsts += [row[0] for row in rows]
        self._runs += runs
        origins, checked = [run.origin for run in runs], [run.checked for run in runs]
        self.origins = np.insert(self.origins, -1, np.repeat(origins, counts))
        self.checked = np.insert(self.checked, -1, np.repeat(checked, counts))

    @property
    def models(self) -> set[str]:
        """The short hashes of the models that labels came from."""
        return {run.model for run in self._runs if run.model}

    def __len__(self) -> int:
        return len(self.origins) - 1

    def __iter__(self) -> Iterator[Provenance]:
        for run in self._runs:
            for time in run.made_at.split(_SEPARATOR):
                yield Provenance(run.origin, run.source, run.author, time, run.checked, run.model)

    @overload
    def __getitem__(self, index: int) -> Provenance: ...
    @overload
    def __getitem__(self, index: slice) -> list[Provenance]: ...
    def __getitem__(self, index: int | slice) -> Provenance | list[Provenance]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        number = range(len(self))[index]
        run = bisect_right(self._firsts, number) - 1
        if run not in self._times:
            self._times[run] = self._runs[run].made_at.split(_SEPARATOR)
        return replace(self._runs[run], made_at=self._times[run][number - self._firsts[run]])
