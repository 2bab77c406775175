"""Bringing another's labels into a project: planned first, then stored as one step."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.archive.timeline import mixing
from labeler.arrays import Array, Mask
from labeler.classes import TOKENS, UNLABELLED, RegionClass, map_codes, tokens_by_code
from labeler.errors import LabelerError
from labeler.exchange.contents import ANY_PROBE, NO_INTERVALS, Contents
from labeler.exchange.formats.rows import Reading
from labeler.exchange.merge_extras import MergeExtras
from labeler.exchange.reading import read_labels
from labeler.exchange.references import CONFLICTS, PackedTracks, References, packed_tracks
from labeler.labels.intervals import (
    Intervals,
    Origin,
    Provenance,
    in_order,
    length,
    paired,
    without,
)
from labeler.project import class_table
from labeler.project.history import OpenStep
from labeler.project.notes import Note
from labeler.project.project import Project, file_of, is_project, is_simulated
from labeler.project.provenance_table import ProvenanceList
from labeler.words import counted


def _settled(contents: Contents, name: str, project: Project, probe: int | None) -> Contents:
    """The contents with their spacecraft decided, if they are of the project's kind.

    `probe` takes the place of the one that the file names, or picks one of several.
    """
    kind, archive = project.simulated, project.archive()
    if kind is None:
        kind = is_simulated(archive)
    try:
        if None not in (kind, contents.simulated) and kind != contents.simulated:
            raise LabelerError(mixing(not kind))
        empty = not (contents.interval_count or contents.notes or contents.markers)
        if empty and contents.format != "project":  # A project may hold verdicts alone.
            raise LabelerError("it holds no labels")
        if (probe and not empty) or ANY_PROBE in contents.probes:
            chosen = probe or project.only_probe(archive)
            if contents.probes == [ANY_PROBE] and contents.mentions not in (ANY_PROBE, chosen):
                remark = f"It mentions MMS{contents.mentions}, but is taken as MMS{chosen}'s."
                contents = replace(contents, remarks=[*contents.remarks, remark])
            return contents.for_probe(chosen)
    except LabelerError as error:
        raise LabelerError(f"{name}: {error}") from None
    if archive.probes and not empty and not {*archive.probes} & {*contents.probes}:
        theirs, ours = (" and ".join(f"MMS{n}" for n in of.probes) for of in (contents, archive))
        remark = f"It is for {theirs}, but the project has data only of {ours}."
        return replace(contents, remarks=[*contents.remarks, remark])
    return contents


@dataclass(frozen=True)
class Overlap:
    """How one spacecraft's incoming intervals lie on the project's."""

    fresh: Intervals
    """On unlabelled time, or confirming what nobody had checked."""
    agreeing: Intervals
    conflicts: Intervals
    mine: Intervals
    """The project's side of each of `conflicts`, on the same times."""
    winning: Intervals = field(default_factory=NO_INTERVALS.copy)
    """In a merge: checked, where the project has another label that is not."""
    losing: Intervals = field(default_factory=NO_INTERVALS.copy)
    """In a merge: not checked, where the project has another label that is."""

    def settled_by_checks(self, mine_checked: Mask, theirs_checked: Mask) -> Overlap:
        """Without the conflicts in which only one side is checked. Masks are by provenance."""
        mine = mine_checked[self.mine["provenance_id"]]
        theirs = theirs_checked[self.conflicts["provenance_id"]]
        rows, left = self.conflicts, mine == theirs
        winning, losing = rows[theirs & ~mine], rows[mine & ~theirs]
        return Overlap(self.fresh, self.agreeing, rows[left], self.mine[left], winning, losing)


@dataclass(frozen=True)
class ImportPlan:
    """What an import or a merge would do. It holds until the project's labels next change."""

    name: str
    contents: Contents
    overlaps: Mapping[int, Overlap]
    mine: ProvenanceList
    """The project's, for the `provenance_id` of each overlap's `mine`."""
    new_classes: Sequence[RegionClass]
    new_notes: Sequence[Note]
    history: object
    extras: MergeExtras = MergeExtras()
    verb: str = "Import"
    track: tuple[PackedTracks, list[str]] | None = None
    """After `as_track`: what is to be stored, and its summary."""

    @classmethod
    def read(
        cls,
        project: Project,
        path: Path,
        probe: int | None = None,
        how: Reading | None = None,
        *,
        unnamed: int | None = None,
    ) -> ImportPlan:
        """For a label file or another project. `unnamed` is the probe if the file names none."""
        name = file_of(path).resolve().parent.name if is_project(path) else path.name
        contents = read_labels(path, project.classes, how)
        probe = probe or (unnamed if ANY_PROBE in contents.probes else None)
        plan = cls.of(project, contents, name, probe)
        if contents.is_track or (how and how.reference):
            return plan.as_track()
        if not is_project(path):
            return plan
        with Project(path) as other:
            probes = [probe] if probe else range(1, 5)
            return replace(plan, extras=MergeExtras.lacking(project, other, probes))

    @classmethod
    def of(
        cls, project: Project, contents: Contents, name: str, probe: int | None = None
    ) -> ImportPlan:
        contents = _settled(contents, name, project, probe).in_classes(project.classes)
        store, overlaps = project.labels, {}
        runs = ProvenanceList.of(contents.provenance).runs
        provenance = ProvenanceList(_as_stored(each, name) for each in runs)
        my_standing, their_standing = _standing(store.provenance), _standing(provenance)
        for whose, theirs in contents.intervals.items():
            ours = store.intervals(whose)
            pieces, under = paired(ours, theirs)
            mine = ours[under]
            mine["start"], mine["stop"] = pieces["start"], pieces["stop"]
            same = (pieces["code"] == mine["code"]) | _between_samples(pieces, contents, whose)
            confirms = their_standing[pieces["provenance_id"]] > my_standing[mine["provenance_id"]]
            confirms &= pieces["code"] == mine["code"]
            agreeing, conflicts = pieces[same & ~confirms], pieces[~same]
            fresh = without(theirs, pieces[~(same & confirms)])
            overlaps[whose] = Overlap(fresh, agreeing, conflicts, mine[~same])
        known = {each.token for each in project.classes}
        return cls(
            name,
            replace(contents, provenance=provenance, samples={}),
            overlaps,
            ProvenanceList(store.provenance.runs),
            [each for each in contents.classes if each.token not in known],
            [] if contents.is_track else project.notes.lacking(contents.notes),
            _history(project),
        )

    def as_merge(self) -> ImportPlan:
        """The plan in which checked labels beat unchecked ones, whoever made them."""
        if self.verb == "Merge":
            return self
        checked = self.mine.checked, ProvenanceList.of(self.contents.provenance).checked
        overlaps = {p: each.settled_by_checks(*checked) for p, each in self.overlaps.items()}
        return replace(self, overlaps=overlaps, verb="Merge")

    def as_track(self) -> ImportPlan:
        """The plan of a reference track. It is packed, so that the window takes it in at once."""
        track = self.track or (packed_tracks(self.contents), _describe(self.contents))
        contents = replace(self.contents, notes=(), markers=(), provenance=())
        return replace(self, contents=contents, overlaps={}, new_notes=(), track=track)

    @property
    def conflict_count(self) -> int:
        return sum(len(each.conflicts) for each in self.overlaps.values())

    def into_labels(self, project: Project, *, overwrite: bool = True) -> str:
        """One undoable step. Without `overwrite`, the project's labels stay where they differ.

        Like the other two ways of storing a plan, it does all or nothing, and says what it did.
        """
        if self.contents.is_track or self.track:
            raise LabelerError(
                f"{self.name} lists crossings or events, not labels; import it as a track"
            )
        with self._storing(project, f"{self.verb} {self.name}") as step:
            self._write(project, overwrite)
        if not (step.edit or self.new_classes or self.extras.models or self.extras.layers):
            return f"Nothing in {self.name} is new."
        done = f"{self.verb.removesuffix('e')}ed {self.name}."
        if self.conflict_count:
            done += f" The labels that differed were {'replaced' if overwrite else 'kept'}."
        return done

    def merge(self, project: Project) -> str:
        """Take what is not in conflict, and keep the other side of the rest as a track."""
        if self.verb != "Merge":
            return self.as_merge().merge(project)
        if not self.conflict_count:
            return self.into_labels(project)
        rows = {p: each.conflicts for p, each in self.overlaps.items() if len(each.conflicts)}
        theirs = replace(self.contents, intervals=rows, notes=(), markers=())
        with self._storing(project, f"Merge {self.name}"):
            self._write(project, overwrite=False)
            names = References(project.history).add(
                CONFLICTS + Path(self.name).stem, packed_tracks(theirs)
            )
        return (
            f"Merged {self.name}, except for {counted(self.conflict_count, 'conflict')}. "
            f"Your labels stay there until you review them against the track {_quoted(names)}."
        )

    def keep_as_reference(self, project: Project) -> str:
        if not self.track:
            return self.as_track().keep_as_reference(project)
        with self._storing(project, f"Import {self.name} as a track"):
            title = self.contents.title or Path(self.name).stem
            names = References(project.history).add(title, self.track[0])
        return f"Kept as the reference track {_quoted(names)}."

    @contextmanager
    def _storing(self, project: Project, description: str) -> Iterator[OpenStep]:
        with project.history.step(description) as step:
            if _history(project) != self.history:
                raise LabelerError(f"the labels have changed since {self.name} was read")
            if self.contents.simulated is not None:
                project.settle_kind(self.contents.simulated)
            yield step

    def _write(self, project: Project, overwrite: bool) -> None:
        codes, changes = _add_classes(project, self.new_classes), {}
        for probe, each in self.overlaps.items():
            left = [each.agreeing, each.losing, NO_INTERVALS if overwrite else each.conflicts]
            changes[probe] = without(self.contents.intervals[probe], in_order(np.concatenate(left)))
        numbers = np.concatenate([NO_INTERVALS, *changes.values()])["provenance_id"]
        used = np.flatnonzero(np.bincount(numbers))
        provenance = ProvenanceList.of(self.contents.provenance).take(used)
        for rows in changes.values():
            rows["code"] = map_codes(rows["code"], codes, UNLABELLED)
            rows["provenance_id"] = np.searchsorted(used, rows["provenance_id"])
        project.labels.write(changes, provenance, self.name)
        project.notes.add(self.new_notes)
        self.extras.store(project)

    def summary(self) -> list[str]:
        """What the file holds, and what it would change."""
        if self.track:
            return list(self.track[1])
        lines = _describe(self.contents)
        parts = self.overlaps.values()
        totals = {
            "New": [part.fresh for part in parts],
            "Labelled the same here already": [part.agreeing for part in parts],
            "Their checked labels replace your unchecked ones": [part.winning for part in parts],
            "Your checked labels win over their unchecked ones": [part.losing for part in parts],
        }
        for title, rows in totals.items():
            if (total := sum(map(length, rows))) or (rows and title == "New"):
                lines.append(f"{title}: {utc.duration(total) if total else 'nothing'}.")
        if self.conflict_count:
            mine = np.concatenate([part.mine for part in parts])
            origins = self.mine.origins[mine["provenance_id"]]
            amounts = ", ".join(
                f"{utc.duration(length(mine[origins == origin]))} {origin.name.lower()}"
                for origin in Origin
                if origin in origins
            )
            lines.append(f"Labelled differently here: {amounts}.")
        lines += [
            f"New class: {each.token} ({each.name}), part of {TOKENS[each.parent]}."
            for each in self.new_classes
        ]
        return lines + self.extras.summary()

    def conflict_rows(self, most: int) -> Sequence[tuple[str, ...]]:
        """The first conflicts as text: spacecraft, start, stop, my label, and theirs."""
        tokens = tokens_by_code(self.contents.classes)
        return [
            (
                f"MMS{probe}",
                utc.show(start),
                utc.show(stop),
                f"{tokens[mine]} ({self.mine[my_id].author})",
                f"{tokens[theirs]} ({self.contents.provenance[their_id].author})",
            )
            for probe, each in self.overlaps.items()
            for (start, stop, mine, my_id), (_, _, theirs, their_id) in zip(
                each.mine[:most].tolist(), each.conflicts[:most].tolist(), strict=True
            )
        ][:most]


def _between_samples(pieces: Intervals, contents: Contents, probe: int) -> Mask:
    """A file of samples says nothing about the slivers by which its edges miss the project's."""
    if probe not in contents.samples:
        return np.zeros(len(pieces), bool)
    centre = Samples(contents.samples[probe].epoch).centre[:]
    return np.asarray(
        np.searchsorted(centre, pieces["start"]) == np.searchsorted(centre, pieces["stop"])
    )


def _standing(provenance: ProvenanceList) -> Array:
    """Of two labels that agree, the higher is kept: 2 checked, 0 accepted in bulk, 1 any other."""
    return np.where(provenance.checked, 2, provenance.origins != Origin.ACCEPTED)


def _history(project: Project) -> object:
    """Changes with every edit, undo and redo."""
    return project.history.undoable, len(project.labels.provenance), project.classes


def _as_stored(given: Provenance, name: str) -> Provenance:
    """Labels keep how they were made, except that projects hold no bare predictions."""
    if given.origin != Origin.PREDICTED:
        return given
    return replace(
        given,
        origin=Origin.IMPORTED,
        source=name if given.source == name else f"{name}, {given.source}",
    )


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)


def _add_classes(project: Project, classes: Sequence[RegionClass]) -> dict[int, int]:
    """Returns the project's code for each code of the incoming labels."""
    codes = {each.code: each.code for each in project.classes}
    for each in classes:
        taken = {word.casefold() for c in project.classes for word in (c.token, c.name)}
        name = each.token if each.name.casefold() in taken else each.name
        added = class_table.add(project, name, each.parent, token=each.token, colour=each.colour)
        codes[each.code] = added.code
    return codes


def _describe(contents: Contents) -> list[str]:
    lines = [f"Format: {'SIMULATED ' if contents.simulated else ''}{contents.format}."]
    for probe, rows in contents.intervals.items():
        if len(rows):
            amounts = ", ".join(
                f"{each.token} {utc.duration(length(own))}"
                for each in contents.classes
                if len(own := rows[rows["code"] == each.code])
            )
            extent = f"{utc.show(rows['start'][0])} to {utc.show(rows['stop'][-1])}"
            lines.append(f"MMS{probe}: {counted(len(rows), 'interval')}, {extent}: {amounts}.")
    events = [(each.probe, each.time, each.time) for each in contents.markers]
    events += [(each.probe, each.start, each.stop) for each in contents.notes if contents.is_track]
    for probe in sorted({row[0] for row in events}):
        _, starts, stops = zip(*(row for row in events if row[0] == probe), strict=True)
        count = counted(len(starts), "marker" if contents.markers else "band")
        lines.append(f"MMS{probe}: {count}, {utc.show(min(starts))} to {utc.show(max(stops))}.")
    if contents.notes and not contents.is_track:
        lines.append(f"{counted(len(contents.notes), 'note')}.")
    return [*lines, *contents.remarks]
