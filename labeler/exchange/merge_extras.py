"""What a merge takes from another project besides labels and notes, which no export holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from labeler.crossings.records import Crossing, Item, Transient
from labeler.crossings.verdicts import matched
from labeler.predictions.predictions import ModelId
from labeler.project.project import Project
from labeler.words import counted


def _crossings(
    theirs: Sequence[Crossing], mine: Sequence[Crossing], my_transients: Sequence[Transient]
) -> Iterator[Crossing | None]:
    """What is to be stored, and None for each that a decision here contradicts."""
    same = matched(mine, theirs)
    for number, each in enumerate(theirs):
        if number not in same:
            yield None if any(t.contradicts(each) for t in my_transients) else each
        elif (own := mine[same[number]]).verdict != each.verdict:
            yield None
        else:
            up, down = (a or b for a, b in zip(own.own_windows, each.own_windows, strict=True))
            if (up, down) != own.own_windows:
                yield replace(own, own_windows=(up, down))


def _transients(
    theirs: Sequence[Transient], my_crossings: Sequence[Crossing], mine: Sequence[Transient]
) -> Iterator[Transient | None]:
    """The same for transients."""
    for each in theirs:
        own = next(filter(each.overlaps, mine), None)
        if not own:
            yield None if any(map(each.contradicts, my_crossings)) else each
        elif own.verdict != each.verdict:
            yield None
        elif each.type and not own.type and each == next(filter(own.overlaps, theirs)):
            yield replace(own, type=each.type)


@dataclass(frozen=True)
class MergeExtras:
    verdicts: Sequence[Item] = ()
    """On crossings and transients that have none here, or that lack a window or a type."""
    disputed: int = 0
    """How many have another verdict here."""
    models: Sequence[tuple[ModelId, str, bytes]] = ()
    layers: Sequence[bytes] = ()
    """With these, accepted labels can be traced and run again."""

    @classmethod
    def lacking(cls, project: Project, other: Project, probes: Sequence[int]) -> MergeExtras:
        verdicts: list[Item] = []
        disputed = 0
        for probe in probes:
            mine, theirs = (
                (p.verdicts.of(probe), p.transients.of(probe)) for p in (project, other)
            )
            for taken in (*_crossings(theirs[0], *mine), *_transients(theirs[1], *mine)):
                if taken:
                    verdicts.append(taken)
                else:
                    disputed += 1
        wanted = other.labels.provenance.models
        wanted -= {model.short_hash for model in project.models.all()}
        models = [
            (m, *other.models.content(m)) for m in other.models.all() if m.short_hash in wanted
        ]
        had = project.layers.all()
        layers = [content for sha256, content in other.layers.all().items() if sha256 not in had]
        return cls(verdicts, disputed, models, layers)

    def summary(self) -> list[str]:
        counts = (
            ("New: {} on crossings and transients.", len(self.verdicts), "verdict"),
            ("Your verdict stays on {} where theirs differs.", self.disputed, "crossing"),
            ("New: {} that labels were accepted from.", len(self.models), "model"),
        )
        return [line.format(counted(count, noun)) for line, count, noun in counts if count]

    def store(self, project: Project) -> None:
        project.verdicts.give(self.verdicts)
        for model, suffix, content in self.models:
            # A name finds a model, so it must not be that of one here, kept or bundled.
            ending = f"-{model.sha256[:6]}"
            project.models.add(model.name.removesuffix(ending) + ending, suffix, content)
        for layer in self.layers:
            project.layers.keep(layer)
