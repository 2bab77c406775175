"""The figures on the model cards. Each real sample is scored by a model that never saw its day."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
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
from labeler.classes import IF, MSH, MSP, REGIONS, SW, TOKENS, UNK
from labeler.ions import SAMPLE_NS

FLUX_FACTORS: Final = (0.1, 1.0, 3.0)

_SEED: Final = 7
"""Training draws its seeds from a million up."""
_CHUNK: Final = 500
_SIMULATED: Final = 2000
_RESCALED_STEP: Final = 5


def on_spectra(predictor: Predictor, spectra: Labelled) -> Scores:
    """Score real spectra. For a 3D model they are lifted, with beams and counting noise."""

    def predict(first: int) -> Floats:
        part = spectra.take(np.arange(first, min(first + _CHUNK, len(spectra)))).spectra()
        in_3d = predictor.model.needs_distributions
        ions = lift(part, _SEED + first, beamed=1, counted=1) if in_3d else part
        return predictor.predict(ions).probability

    return Scores(spectra.codes, np.concatenate([*map(predict, range(0, len(spectra), _CHUNK))]))


def on_simulated(
    predictor: Predictor, count: int, conditions: simulator.Conditions = simulator.USUAL
) -> Scores:
    in_3d = predictor.model.needs_distributions
    draw = simulator.draw_distributions if in_3d else simulator.draw_spectra
    codes = simulator.balanced_codes(count)
    parts = np.array_split(codes, max(count // _CHUNK, 1))
    drawn = (draw(part, seed=_SEED + n, conditions=conditions) for n, part in enumerate(parts))
    return Scores(codes, np.concatenate([predictor.predict(ions).probability for ions in drawn]))


def on_burst_file(predictor: Predictor, data: Path) -> Scores:
    """Score the only real distributions at hand."""
    timeline, chosen, codes = real.pass_timeline(data, real.BURST_PASS)
    parts = list(timeline.distributions(chosen))
    found = np.isin(chosen, np.concatenate([rows for rows, _ in parts]))
    probability = [predictor.predict(ions).probability for _, ions in parts]
    return Scores(codes[found], np.concatenate(probability))


def unbroken_sheath(codes: Codes) -> Mask:
    """Samples within half an hour or more of nothing but sheath."""
    first, stop = runs(codes)
    long = (codes[first] == MSH) & ((stop - first) * SAMPLE_NS >= 30 * utc.MINUTE)
    return np.repeat(long, stop - first)


def card_figures(bundled: Predictor, folds: Iterable[Predictor], data: Path) -> str:
    """Markdown tables for a bundled model and its models of `real.FOLDS`."""
    predictors = dict.fromkeys((real.TEST_PASS, real.TAIL_PASS), bundled)
    for names, predictor in zip(real.FOLDS, folds, strict=True):
        predictors |= dict.fromkeys(names, predictor)
    days = {name: real.load(data, [name]) for name in sorted(predictors)}
    by_plots = {name: on_spectra(predictors[name], day) for name, day in days.items()}
    ahmadi = by_plots.pop(real.AHMADI)
    by_network = {
        name: Scores(np.maximum(days[name].paper_codes, UNK), scores.probability)
        for name, scores in by_plots.items()
        if (days[name].paper_codes >= 0).any()
    }
    windows = ahmadi.probability.reshape(-1, real.AHMADI_WINDOW, len(REGIONS)).mean(axis=1)
    by_people = {
        "Three-minute windows": Scores(ahmadi.truth[:: real.AHMADI_WINDOW], windows),
        "Samples": ahmadi,
    }
    together = _pooled(by_plots.values())
    sheath = np.concatenate([unbroken_sheath(scores.truth) for scores in by_plots.values()])
    others = {
        "Sheath, unbroken for 30 minutes": Scores(
            together.truth[sheath], together.probability[sheath]
        ),
        f"{real.BURST_PASS}: real 3D burst data": on_burst_file(bundled, data),
    }
    simulated = {
        "Any energy table": simulator.USUAL,
        "Solar-wind mode": simulator.Conditions(table="12-14"),
        "Storm": simulator.UNFAMILIAR,
    }
    kind = "lifted to 3D" if bundled.model.needs_distributions else "as measured"
    sections = {
        "Against the paper's network": _scores_table(_with_total(by_network)),
        "Against people (N. Ahmadi and colleagues)": _scores_table(by_people),
        "Against a language model reading plots": _scores_table(_with_total(by_plots) | others),
        "With the flux scaled": _rescaled_table(predictors, days),
        "Simulated": _scores_table(
            {name: on_simulated(bundled, _SIMULATED, each) for name, each in simulated.items()}
        ),
    }
    return (
        f"For the file whose SHA-256 begins {bundled.model.hash[:12]}. Real spectra are {kind}. "
        "All figures are\npercentages, and a class's column is recall / precision. "
        "[The README](README.md#how-they-are-measured)\ngives the method.\n"
    ) + "".join(f"\n### {title}\n\n{table}\n" for title, table in sections.items())


def _rescaled_table(predictors: Mapping[str, Predictor], days: Mapping[str, Labelled]) -> str:
    """How often a sample lands on the wrong side of the magnetopause."""
    rows = []
    for factor in FLUX_FACTORS:
        scores = {}
        for name, day in days.items():
            part = day.take(np.arange(0, len(day), _RESCALED_STEP))
            scores[name] = on_spectra(predictors[name], replace(part, flux=part.flux * factor))
        for title, truth, wrong in (
            ("SW, IF or MSH called MSP", (SW, IF, MSH), (MSP,)),
            ("MSP called SW, IF or MSH", (MSP,), (SW, IF, MSH)),
        ):
            errors = {
                name: np.isin(each.predicted, wrong)[np.isin(each.truth, truth)]
                for name, each in scores.items()
            }
            means = {name: each.mean() for name, each in errors.items() if len(each) >= 100}
            worst = max(means, key=means.__getitem__)
            pooled = _percent(np.concatenate(list(errors.values())).mean())
            rows.append((f"× {factor:g}: {title}", pooled, f"{_percent(means[worst])} ({worst})"))
    return _table(("Error", "All days", "Worst day"), rows)


def _pooled(parts: Iterable[Scores]) -> Scores:
    truth, probability = zip(*((part.truth, part.probability) for part in parts), strict=True)
    return Scores(np.concatenate(truth), np.concatenate(probability))


def _with_total(days: dict[str, Scores]) -> dict[str, Scores]:
    return {"**All days**": _pooled(days.values())} | days


def _scores_table(rows: dict[str, Scores]) -> str:
    def cells(scores: Scores) -> Iterable[str]:
        for recall, precision in zip(scores.recall, scores.precision, strict=True):
            yield "" if np.isnan(recall) else f"{_percent(recall)} / {_percent(precision)}"

    return _table(
        ("Data", "Count", "Right", *(TOKENS[code] for code in REGIONS), "Calibration error"),
        (
            (
                name,
                f"{scores.counted:,}",
                _percent(scores.accuracy),
                *cells(scores),
                _percent(scores.calibration_error),
            )
            for name, scores in rows.items()
        ),
    )


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [header, ("---", *["--:"] * (len(header) - 1)), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _percent(fraction: float) -> str:
    return "" if np.isnan(fraction) else f"{100 * fraction:.1f}"
