"""What a merge takes from another project besides labels and notes, which no export holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from labeler.crossings.records import Crossing
from labeler.crossings.verdicts import matched
from labeler.predictions.predictions import ModelId
from labeler.project.project import Project
from labeler.words import counted


@dataclass(frozen=True)
class MergeExtras:
    verdicts: Sequence[Crossing] = ()
    """On crossings that have none here."""
    disputed: int = 0
    """How many crossings have another verdict here."""
    models: Sequence[tuple[ModelId, str, bytes]] = ()
    layers: Sequence[bytes] = ()
    """With these, accepted labels can be traced and run again."""

    @classmethod
    def lacking(cls, project: Project, other: Project, probes: Sequence[int]) -> "MergeExtras":
        verdicts, disputed = [], 0
        for probe in probes:
            mine, theirs = project.verdicts.of(probe), other.verdicts.of(probe)
            same = matched(mine, theirs)
            verdicts += [each for number, each in enumerate(theirs) if number not in same]
            disputed += sum(theirs[t].verdict != mine[m].verdict for t, m in same.items())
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
            ("New: {} on crossings.", len(self.verdicts), "verdict"),
            ("Your verdict stands on {} where theirs differs.", self.disputed, "crossing"),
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
