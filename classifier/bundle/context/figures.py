"""The figures on the second stage's card. Neither stage was trained on the days scored here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import numpy as np

from classifier.bundle import real
from classifier.bundle.context.passes import WINDOW, Pass, boundary_layers, mixtures, with_only
from classifier.models.context import ContextStage
from labeler import utc
from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes
from labeler.classes import MSH, MSP, REGIONS, TOKENS, UNK
from labeler.crossings.finding import find_crossings
from labeler.crossings.records import Crossing, Kind
from labeler.exchange.reading import read_labels
from labeler.predictions.predictions import FIELD, IONS, SPEED, ModelId, Predictions
from labeler.predictions.proposals import Proposals, propose

_ALL: Final = IONS + FIELD + SPEED
_SETTINGS: Final = {
    "The network alone": 0,
    "Context, ions only": IONS,
    "Context, no field": IONS + SPEED,
    "Context, all inputs": _ALL,
}
CLASS_COLUMNS: Final = tuple(TOKENS[code] for code in REGIONS)
_NEAR_SHOCK: Final = 30 * utc.SECOND
_NEAR_LABEL: Final = 4


@dataclass(frozen=True)
class HeldOut:
    """A pass, and a stage that was fitted without it."""

    seen: Pass
    stage: ContextStage

    @property
    def samples(self) -> Samples:
        return Samples(self.seen.evidence[1].epoch)

    def proposals(self, inputs: int, scale: float = 1) -> Proposals:
        """With those of the `inputs` that the pass has; from the network alone with 0."""
        evidence = with_only(self.seen.evidence[scale], inputs)
        valid, samples = evidence.inputs > 0, self.samples
        probability = self.stage.probability(evidence) if inputs else evidence.probability
        predictions = replace(
            Predictions.on(samples),
            models=(ModelId(self.seen.network, ""),),
            model=np.zeros(len(samples), np.int8),
            probability=np.where(valid[:, None], probability, np.float32(1 / len(REGIONS))),
            valid=valid,
        )
        return propose(samples, predictions)

    def codes(self, inputs: int, scale: float = 1) -> Codes:
        """As `classify` writes them."""
        return self.proposals(inputs, scale).predictions.codes

    def crossings(self, kind: Kind, inputs: int, scale: float = 1) -> list[Crossing]:
        found = find_crossings(1, self.samples, self.proposals(inputs, scale)).crossings
        return [each for each in found if each.kind is kind]

    def false_magnetopauses(self, inputs: int, scale: float) -> int:
        """Those away from every MSP label and from every UNK stretch with no wind beside it."""
        possible = (self.seen.truth == MSP) | boundary_layers(self.seen.truth)
        possible = np.convolve(possible, np.ones(2 * _NEAR_LABEL + 1), "same") > 0
        found = self.crossings(Kind.MAGNETOPAUSE, inputs, scale)
        return sum(not possible[self.samples.nearest(each.time)] for each in found)


def real_figures(held_out: Sequence[HeldOut], data: Path) -> str:
    """Markdown tables for the passes of one network."""
    passes = [each for each in held_out if each.seen.name != real.AHMADI]
    ahmadi = [each for each in held_out if each.seen.name == real.AHMADI]
    labels = table(
        ("Against", "Labels from", "Count", "All", *CLASS_COLUMNS),
        [*_against_paper([p for p in passes if (p.seen.paper >= 0).any()]), *_by_window(ahmadi)],
    )
    shocks = read_labels(data / "lists" / "SDB_10-Mar-2022_V1.0.csv").markers
    listed = [(each.time, each.direction) for each in shocks]
    header = ("Labels from", "False magnetopauses", "Listed shocks found", "Shocks reported")
    boundaries = table(
        (*header, "Sheath", "Tail", "Mixtures as UNK"),
        ((name, *_boundaries(passes, inputs, listed)) for name, inputs in _SETTINGS.items()),
    )
    return f"{labels}\n\n{boundaries}"


def _against_paper(passes: Sequence[HeldOut]) -> Iterator[tuple[str, ...]]:
    against, truth = "The paper's network", np.concatenate([each.seen.paper for each in passes])
    for name, inputs in _SETTINGS.items():
        yield against, name, *agreement(truth, np.concatenate([p.codes(inputs) for p in passes]))
    proposed = np.concatenate([each.proposals(_ALL).codes for each in passes])
    yield against, "The same, as proposed", *agreement(truth, proposed)
    for day in sorted(passes, key=lambda each: each.seen.name):
        yield (
            f"... on {day.seen.name}",
            "Context, all inputs",
            *agreement(day.seen.paper, day.codes(_ALL)),
        )


def _by_window(ahmadi: Sequence[HeldOut]) -> Iterator[tuple[str, ...]]:
    """A window gets its commonest label."""
    for each in ahmadi:
        for name, inputs in list(_SETTINGS.items())[:2]:
            votes = each.codes(inputs).reshape(-1, WINDOW, 1) == np.arange(UNK, MSP + 1)
            commonest = votes.sum(axis=1).argmax(axis=1) + UNK
            yield "Ahmadi's windows", name, *agreement(each.seen.truth[::WINDOW], commonest)


def _boundaries(
    passes: Sequence[HeldOut], inputs: int, listed: Sequence[tuple[int, int]]
) -> tuple[str, ...]:
    scales = [scale for scale in passes[0].seen.evidence if scale >= 0.1]
    false = sum(each.false_magnetopauses(inputs, scale) for each in passes for scale in scales)
    found = [crossing for each in passes for crossing in each.crossings(Kind.BOW_SHOCK, inputs)]
    listed = [s for s in listed if any(each.samples.at(s[0]) is not None for each in passes)]
    matched = sum(
        any(each.direction == direction and abs(each.time - time) <= _NEAR_SHOCK for each in found)
        for time, direction in listed
    )
    truth = np.concatenate([each.seen.truth for each in passes])
    codes = np.concatenate([each.codes(inputs) for each in passes])
    tail = np.concatenate([np.full(len(p.samples), (p.seen.truth == MSP).all()) for p in passes])
    mixed = np.concatenate([mixtures(each.seen.truth) & (each.seen.paper < 0) for each in passes])
    proposed = np.concatenate([each.proposals(inputs).codes for each in passes])
    return (
        str(false),
        f"{matched} of {len(listed)}",
        str(len(found)),
        percent(codes[truth == MSH] == MSH),
        percent(codes[tail] == MSP),
        f"{percent(codes[mixed] == UNK)}; {percent(proposed[mixed] == UNK)} as proposed",
    )


def agreement(truth: Array, codes: Array) -> tuple[str, ...]:
    """The count and the accuracy; then each class's recall, with its precision in brackets."""
    truth, codes = truth[truth >= 0], codes[truth >= 0]
    right = truth == codes
    classes = (
        f"{percent(right[truth == code])} ({percent(right[codes == code])})"
        if code in truth
        else ""
        for code in REGIONS
    )
    return f"{len(truth):,}", percent(right), *classes


def percent(hits: Array) -> str:
    return f"{100 * hits.mean():.1f}%" if len(hits) else "-"


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ("---",) * len(header), *rows])
