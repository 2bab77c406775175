"""What a merge takes from another project besides labels and notes, which no export holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from labeler.project.project import Project
from labeler.project.verdicts import REACH, Judgement, Verdicts
from labeler.words import counted

_SHOWN_DIGITS = 12
"""Of a model's hash, in the source of a label that was accepted from it."""


@dataclass(frozen=True)
class MergeExtras:
    verdicts: Sequence[Judgement] = ()
    """On crossings that have none here."""
    disputed: int = 0
    """How many crossings have another verdict here."""
    models: Sequence[tuple[str, str, str, bytes]] = ()
    layers: Sequence[tuple[str, bytes]] = ()
    """Rows of the tables of these names, so that accepted labels can be traced and run again."""

    @classmethod
    def lacking(cls, project: Project, other: Project, probes: Sequence[int]) -> "MergeExtras":
        verdicts, disputed = [], 0
        for probe in probes:
            mine = Verdicts(project.database).of(probe)
            for said in Verdicts(other.database).of(probe):
                near = [
                    each.verdict
                    for each in mine
                    if abs(each.time - said.time) <= REACH
                    and (each.kind, each.direction) == (said.kind, said.direction)
                ]
                verdicts += [said] * (not near)
                disputed += bool(near) and said.verdict not in near
        sources = " ".join({made.source for made in other.labels.provenance})

        def used(table: str) -> list[Any]:
            listed = f"SELECT sha256 FROM {table}"
            new = set(other.database.query(listed)) - set(project.database.query(listed))
            return [
                other.database.query(f"SELECT * FROM {table} WHERE sha256 = ?", sha256)[0]
                for (sha256,) in sorted(new)
                if sha256[:_SHOWN_DIGITS] in sources
            ]

        return cls(verdicts, disputed, used("models"), used("layers"))

    def summary(self) -> list[str]:
        counts = (
            ("New: {} on crossings.", len(self.verdicts), "verdict"),
            ("Your verdict stands on {} where theirs differs.", self.disputed, "crossing"),
            ("New: {} that labels were accepted from.", len(self.models), "model"),
        )
        return [line.format(counted(count, noun)) for line, count, noun in counts if count]

    def store(self, project: Project) -> bool:
        """Says whether there was anything to store."""
        with project.database.transaction() as sql:
            for said in self.verdicts:
                Verdicts(project.database).swap(None, said)
            for sha256, name, *file in self.models:
                # A name finds a model, so it must not be that of one here, kept or bundled.
                row = sha256, f"{name.removesuffix(f'-{sha256[:6]}')}-{sha256[:6]}", *file
                sql.execute("INSERT OR IGNORE INTO models VALUES (?, ?, ?, ?)", row)
            sql.executemany("INSERT OR IGNORE INTO layers VALUES (?, ?)", self.layers)
        return bool(self.verdicts or self.models or self.layers)
