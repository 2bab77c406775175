"""The figures on the model cards. No real sample here was trained on."""

from collections.abc import Iterable
from pathlib import Path
from typing import Final

import numpy as np

from classifier import simulator
from classifier.bundle import real
from classifier.bundle.lifting import lift
from classifier.bundle.real import Labelled
from classifier.evaluation.scores import Scores
from classifier.models.inference import Predictor
from labeler import utc
from labeler.arrays import Codes, Floats, Mask, runs
from labeler.classes import IF, MSH, REGIONS, SW, TOKENS, UNK
from labeler.ions import SAMPLE_NS

LIFTS: Final = {
    "with beams and counting noise": {"beamed": 1.0, "counted": 1.0},
    "isotropic, with counting noise": {"beamed": 0.0, "counted": 1.0},
    "with beams, no noise": {"beamed": 1.0, "counted": 0.0},
    "isotropic, no noise": {"beamed": 0.0, "counted": 0.0},
}
"""The first is the usual one."""

_USUAL_LIFT: Final = next(iter(LIFTS))
_SEED: Final = 7
"""Training draws its seeds from a million up."""
_CHUNK: Final = 500
_SIMULATED: Final = 4000


def on_spectra(predictor: Predictor, spectra: Labelled, lifted: str = _USUAL_LIFT) -> Scores:
    """On real spectra, which are lifted for a model that needs distributions."""

    def predict(first: int) -> Floats:
        part = spectra.take(np.arange(first, min(first + _CHUNK, len(spectra)))).spectra()
        in_3d = predictor.model.needs_distributions
        ions = lift(part, _SEED + first, **LIFTS[lifted]) if in_3d else part
        return predictor.predict(ions).probability

    return Scores(spectra.codes, np.concatenate([*map(predict, range(0, len(spectra), _CHUNK))]))


def on_simulated(predictor: Predictor, count: int, table: str | None = None) -> Scores:
    in_3d = predictor.model.needs_distributions
    draw = simulator.draw_distributions if in_3d else simulator.draw_spectra
    conditions, codes = simulator.Conditions(table=table), simulator.balanced_codes(count)
    parts = np.array_split(codes, max(count // _CHUNK, 1))
    drawn = (draw(part, seed=_SEED + n, conditions=conditions) for n, part in enumerate(parts))
    return Scores(codes, np.concatenate([predictor.predict(ions).probability for ions in drawn]))


def on_burst_file(predictor: Predictor, data: Path) -> Scores:
    """On the only real distributions at hand."""
    timeline, chosen, codes = real.pass_timeline(data, real.BURST_PASS)
    parts = list(timeline.distributions(chosen))
    found = np.isin(chosen, np.concatenate([rows for rows, _ in parts]))
    probability = [predictor.predict(ions).probability for _, ions in parts]
    return Scores(codes[found], np.concatenate(probability))


def card_figures(predictor: Predictor, data: Path) -> str:
    """Markdown tables of accuracy and of calibration."""
    in_3d = predictor.model.needs_distributions
    kind = "Lifted" if in_3d else "Real"
    days = real.load(data, real.TEST_PASSES)
    together = on_spectra(predictor, days)
    rows = {f"{kind}: the three test days" + f", {_USUAL_LIFT}" * in_3d: together}
    for name in real.TEST_PASSES:
        own = days.source == name
        rows[f"{kind}: {name} alone"] = Scores(days.codes[own], together.probability[own])
    for style in list(LIFTS)[1:] if in_3d else ():
        rows[f"Lifted: the three test days, {style}"] = on_spectra(predictor, days, style)
    tail = on_spectra(predictor, real.load(data, [real.TAIL_PASS]))
    rows[f"{kind}: the tail, {real.TAIL_PASS}"] = tail
    astray = _percent(float(np.isin(tail.predicted, (SW, IF, MSH)).mean()))
    unbroken = unbroken_sheath(days.codes)
    rows[f"{kind}: test days' sheath, unbroken for 30 minutes"] = Scores(
        days.codes[unbroken], together.probability[unbroken]
    )
    rows[f"Real: the burst distributions of {real.BURST_PASS}"] = on_burst_file(predictor, data)
    rows["Simulated: any energy table"] = on_simulated(predictor, _SIMULATED)
    rows["Simulated: solar-wind mode"] = on_simulated(predictor, _SIMULATED // 2, "12-14")

    def doubtful(chosen: Mask) -> str:
        return _percent(1 - Scores(days.codes[chosen], together.probability[chosen]).fraction_clear)

    calibration = _table(
        ("Mean top probability", "Right", "Samples"),
        (
            (_percent(each.confidence), _percent(each.accuracy), f"{each.count:,}")
            for each in together.calibration
        ),
    )
    return (
        f"For the file whose SHA-256 begins {predictor.model.hash[:12]}. A class's column is its "
        "recall, and a verdict of UNK\ncounts as an error. Samples labelled UNK are left out.\n\n"
        f"{accuracy_table(rows)}\n\nOf the tail's samples, {astray} are called SW, IF or MSH.\n\n"
        f"Calibration on the three test days ({kind.lower()}):\n\n"
        f"{calibration}\n\nThe top probability is 0.7 or less for {doubtful(days.codes == UNK)} "
        f"of their samples\nlabelled UNK, and for {doubtful(days.codes != UNK)} of the others.\n"
    )


def accuracy_table(rows: dict[str, Scores]) -> str:
    return _table(
        ("Data", "Samples", "All", *(TOKENS[code] for code in REGIONS), "Calibration error"),
        (
            (
                name,
                f"{np.sum(scores.truth != UNK):,}",
                *map(_percent, (scores.accuracy, *scores.recall, scores.calibration_error)),
            )
            for name, scores in rows.items()
        ),
    )


def unbroken_sheath(codes: Codes) -> Mask:
    """Samples within half an hour or more of nothing but sheath."""
    first, stop = runs(codes)
    long = (codes[first] == MSH) & ((stop - first) * SAMPLE_NS >= 30 * utc.MINUTE)
    return np.repeat(long, stop - first)


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [header, ("---", *["--:"] * (len(header) - 1)), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _percent(fraction: float) -> str:
    return "" if np.isnan(fraction) else f"{100 * fraction:.1f}%"
