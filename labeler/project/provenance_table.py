"""Who made a project's labels. Entries are only ever added, so their numbers stay valid."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Final, overload

import numpy as np

from labeler.arrays import Array, Indices
from labeler.labels.intervals import NO_PROVENANCE, Origin, Provenance
from labeler.project.database import Database

_ALL_BUT_THE_TIME: Final = attrgetter("origin", "source", "author", "checked", "model")
_SEPARATOR: Final = "\x1f"


def _run(shared: Provenance, times: Iterable[str]) -> Provenance:
    return replace(shared, made_at=_SEPARATOR.join(t.replace(_SEPARATOR, " ") for t in times))


class ProvenanceList(Sequence[Provenance]):
    """Neighbours that differ only in their time share a run, so that a long list costs little."""

    def __init__(self, runs: Iterable[Provenance] = ()) -> None:
        self.runs: list[Provenance] = []
        """The `made_at` of each holds the times of all its entries."""
        self.firsts = [0]
        """The number of each run's first entry, and last the number of entries."""
        self.origins, self.checked = np.array([NO_PROVENANCE], np.int8), np.array([False])
        """For each entry, and last for `NO_PROVENANCE`."""
        self._times: dict[int, list[str]] = {}
        self._extend(list(runs))

    def _extend(self, runs: list[Provenance]) -> None:
        counts = np.array([run.made_at.count(_SEPARATOR) + 1 for run in runs], np.intp)
        self.firsts += (len(self) + counts.cumsum()).tolist()
        self.runs += runs
        origins, checked = [run.origin for run in runs], [run.checked for run in runs]
        self.origins = np.insert(self.origins, -1, np.repeat(origins, counts))
        self.checked = np.insert(self.checked, -1, np.repeat(checked, counts))

    @staticmethod
    def of(entries: Sequence[Provenance]) -> ProvenanceList:
        if isinstance(entries, ProvenanceList):
            return entries
        groups = (list(group) for _, group in groupby(entries, _ALL_BUT_THE_TIME))
        return ProvenanceList(_run(group[0], (each.made_at for each in group)) for group in groups)

    @staticmethod
    def of_rows(
        kinds: Sequence[Provenance], kind_ids: Sequence[int], times: Sequence[str]
    ) -> tuple[ProvenanceList, Array]:
        """The distinct entries of rows that each have one of `kinds`, and each row's number.

        A row with an empty time has its kind's.
        """
        seen: list[dict[str, int]] = [{} for _ in kinds]
        rows = zip(kind_ids, times, strict=True)
        places = [seen[kind].setdefault(time, len(seen[kind])) for kind, time in rows]
        entries = ProvenanceList(
            _run(kind, (time.strip() or kind.made_at for time in own))
            for kind, own in zip(kinds, seen, strict=True)
        )
        return entries, np.array(entries.firsts)[list(kind_ids)] + np.array(places, int)

    def take(self, numbers: Indices) -> ProvenanceList:
        """The entries with these distinct, rising numbers."""
        runs, cuts = [], np.searchsorted(numbers, self.firsts)
        for index in np.flatnonzero(np.diff(cuts)).tolist():
            run, own = self.runs[index], numbers[cuts[index] : cuts[index + 1]] - self.firsts[index]
            if len(own) < self.firsts[index + 1] - self.firsts[index]:
                times = run.made_at.split(_SEPARATOR)
                run = replace(run, made_at=_SEPARATOR.join(map(times.__getitem__, own.tolist())))
            runs.append(run)
        return ProvenanceList(runs)

    @property
    def models(self) -> set[str]:
        """The short hashes of the models that labels came from."""
        return {run.model for run in self.runs if run.model}

    def __len__(self) -> int:
        return self.firsts[-1]

    def __iter__(self) -> Iterator[Provenance]:
        for run in self.runs:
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
        run = bisect_right(self.firsts, number) - 1
        if run not in self._times:
            self._times[run] = self.runs[run].made_at.split(_SEPARATOR)
        return replace(self.runs[run], made_at=self._times[run][number - self.firsts[run]])


def store_provenance(database: Database, first: int, entries: Sequence[Provenance]) -> None:
    """Store a row for each run, so that a large project opens fast."""
    listed = ProvenanceList.of(entries)
    rows = (
        (first + start, stop - start, *_ALL_BUT_THE_TIME(run), run.made_at)
        for run, start, stop in zip(listed.runs, listed.firsts, listed.firsts[1:], strict=False)
    )
    database.insert("provenance", rows)


class ProvenanceTable(ProvenanceList):
    """A project's entries, indexed by the intervals' `provenance_id`."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database
        self.catch_up()

    def catch_up(self) -> None:
        """Read the entries that were stored since the last call."""
        rows = self._database.query(
            "SELECT origin, source, author, made_at, checked, model "
            "FROM provenance WHERE first >= ? ORDER BY first",
            len(self),
        )
        self._extend([Provenance(Origin(o), s, a, t, bool(c), m) for o, s, a, t, c, m in rows])
