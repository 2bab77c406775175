"""The one training path of every architecture."""

import math
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Final

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from classifier.models import devices, networks
from classifier.models.backend import keras
from classifier.models.files import LOGITS, Model, ModelCard, add_card, read_model
from classifier.models.networks import ops
from classifier.models.novelty import Novelty
from classifier.training.examples import Examples
from classifier.training.settings import EpochResult, Settings
from labeler.arrays import Array, Floats, Indices
from labeler.classes import REGIONS
from labeler.errors import LabelerError
from labeler.output import atomic_output

_FEWEST_STEPS: Final = 30
"""A small set is gone through several times an epoch, or it would stop before it had learned."""
_PER_REHEARSED: Final = 4
"""Labelled samples in a batch for each rehearsed one."""
_NOVELTY_SAMPLES: Final = 4000


def train(
    path: Path,
    card: ModelCard,
    training: Examples,
    validation: Examples,
    settings: Settings,
    *,
    parent: Model | None = None,
    rehearsal: Examples | None = None,
    on_step: Callable[[int, int], None] = lambda done, total: None,
    on_epoch: Callable[[EpochResult], None] = lambda result: None,
) -> Model:
    """Train `card.architecture`, from scratch or from `parent`, and return the best epoch's model.

    Each better epoch replaces `path` with a complete, calibrated model, so the run can be stopped
    at any moment: by killing it, or by raising from a callback. The card gains the seed, the
    settings and the parent's provenance. Its classes must begin with the parent's.

    A few of `rehearsal` join every batch, and count in no accuracy. Their targets have four more
    columns, for the regions: a probability there may go to any of that region's classes.

    If a GPU fails, the run starts again on the CPU, and the callbacks count from 1 again.
    """
    given = path, card, training, validation, settings, parent, rehearsal
    return devices.run(lambda: _train(*given, on_step, on_epoch))


def _train(
    path: Path,
    card: ModelCard,
    training: Examples,
    validation: Examples,
    settings: Settings,
    parent: Model | None,
    rehearsal: Examples | None,
    on_step: Callable[[int, int], None],
    on_epoch: Callable[[EpochResult], None],
) -> Model:
    keras.utils.set_random_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    if parent:
        network = networks.load(_widened(parent, card))
    else:
        network = networks.build(card.architecture, len(card.classes))
    whole, body = networks.fastest(network)
    steps = max(math.ceil(len(training) / settings.batch_size), _FEWEST_STEPS)
    _compile(whole, card, settings, steps * settings.epochs)
    card = _descended(replace(card, seed=settings.seed), parent)
    training = replace(training, weights=_weights(training))
    typical = random.permutation(len(training))[:_NOVELTY_SAMPLES]
    familiar, kinds, _ = _batch(training, typical, rehearsal, random, len(rehearsal or ()))

    best: EpochResult | None = None
    for number in range(1, settings.epochs + 1):
        # Wrapping around fills the last batch, so that the step is compiled for one shape.
        order = np.resize(random.permutation(len(training)), (steps, settings.batch_size))
        scores = np.zeros(2)
        for step, rows in enumerate(order, (number - 1) * steps + 1):
            batch = _batch(training, rows, rehearsal, random, len(rows) // _PER_REHEARSED)
            loss, hits = whole.train_on_batch(*batch)
            scores += loss, hits * batch[2].sum()
            on_step(step, steps * settings.epochs)

        kernel, bias = network.get_layer(LOGITS).get_weights()
        logits = np.einsum("nd,dc->nc", networks.embed(body, validation.values), kernel) + bias
        loss = _loss(logits, validation.targets, _weights(validation))
        if not math.isfinite(loss):
            break
        right = logits.argmax(axis=1) == validation.targets.argmax(axis=1)
        result = EpochResult(
            number,
            float(scores[0] / steps),
            min(float(scores[1] / _weights(training)[order].sum()), 1),
            loss,
            float(np.average(right, weights=_weights(validation))),
            best=best is None or loss < best.validation_loss,
        )
        if result.best:
            best = result
            temperature = _temperature(logits, validation, sharpen=rehearsal is None)
            record = {
                "settings": asdict(settings),
                "samples": [len(training), len(validation)],
                "best_epoch": asdict(result),
                "temperature": temperature,
            }
            novelty = Novelty.fit(networks.embed(body, familiar), kinds[:, :-1].argmax(axis=1))
            details = card.details | {"training": record}
            _save(path, network, replace(card, details=details), novelty, temperature)
        on_epoch(result)
        if best and settings.patience and number - best.number >= settings.patience:
            break
    if best is None:
        raise LabelerError(
            "Training failed in its first epoch: the loss is not finite. Try another seed."
        )
    return read_model(path)


def _widened(parent: Model, card: ModelCard) -> Model:
    """The parent with the card's outputs. New classes share what their region had equally."""
    known = len(parent.card.classes)
    kernel, bias = parent.last_layer
    source = np.array([*range(known), *card.parents[known:]])
    sharing = (source[:, None] == source).sum(axis=1)
    last = [kernel[:, source], bias[source] - np.log(sharing, dtype=np.float32)]
    return replace(parent, card=card, weights=parent.weights | {LOGITS: last})


def _batch(
    training: Examples,
    rows: Indices,
    rehearsal: Examples | None,
    random: np.random.Generator,
    rehearsed: int,
) -> tuple[Array, Floats, Floats]:
    """Values, targets and weights. After the regions' columns, a last one marks a real label."""
    assert training.weights is not None
    values, weights = training.values[rows], training.weights[rows]
    targets = np.pad(training.targets[rows], ((0, 0), (0, len(REGIONS) + 1)))
    targets[:, -1] = 1
    if rehearsal is None:
        return values, targets, weights
    extra = random.choice(len(rehearsal), rehearsed, replace=rehearsed > len(rehearsal))
    return (
        np.concatenate([values, rehearsal.values[extra]], dtype=values.dtype),
        np.concatenate([targets, np.pad(rehearsal.targets[extra], ((0, 0), (0, 1)))]),
        np.append(weights, np.ones(rehearsed, np.float32)),
    )


def _compile(network: networks.Network, card: ModelCard, settings: Settings, steps: int) -> None:
    outside = np.where(np.equal.outer(card.parents, REGIONS), 0, -1e4).astype(np.float32)

    def cross_entropy(targets: networks.Tensor, logits: networks.Tensor) -> networks.Tensor:
        of_class = ops.log_softmax(logits)
        of_region = ops.logsumexp(ops.expand_dims(of_class, 2) + outside, axis=1)
        return -ops.sum(targets[:, :-1] * ops.concatenate([of_class, of_region], axis=1), axis=1)

    def hits(targets: networks.Tensor, logits: networks.Tensor) -> networks.Tensor:
        right = ops.argmax(targets[:, : len(card.classes)], axis=1) == ops.argmax(logits, axis=1)
        return ops.cast(right, "float32") * targets[:, -1]

    rate = settings.learning_rate
    network.compile(
        keras.optimizers.Adam(
            keras.optimizers.schedules.CosineDecay(rate, steps) if settings.decay else rate,
            weight_decay=settings.weight_decay or None,
        ),
        cross_entropy,
        weighted_metrics=[hits],
        jit_compile=network.jit_compile,
    )


def _descended(card: ModelCard, parent: Model | None) -> ModelCard:
    if parent is None:
        return card
    return replace(
        card,
        days=tuple(sorted({*card.days, *parent.card.days})),
        simulated_days=tuple(sorted({*card.simulated_days, *parent.card.simulated_days})),
        simulated=card.simulated or parent.card.simulated,
        ancestors=(parent.hash, *parent.card.ancestors),
    )


def _weights(examples: Examples) -> Floats:
    """Sample weights with a mean of 1, so that they leave the loss's scale alone."""
    if examples.weights is None:
        return np.ones(len(examples), np.float32)
    return np.asarray(examples.weights / examples.weights.mean(), np.float32)


def _loss(logits: Floats, targets: Floats, weights: Floats) -> float:
    return float(-np.mean(weights * (targets * log_softmax(logits, axis=1)).sum(axis=1)))


def _temperature(logits: Floats, validation: Examples, *, sharpen: bool) -> float:
    """The divisor of the logits that makes the validation samples likeliest.

    They are no ground to `sharpen` what was only rehearsed.
    """
    # N samples without an error show an error rate near 1/N, not zero (Platt's correction).
    doubt = np.float32(1 / (len(validation) + 2))
    targets = (1 - doubt) * validation.targets + doubt / logits.shape[1]
    weights = _weights(validation)
    bounds = (0.5 if sharpen else 1.0, 10.0)
    fit = minimize_scalar(lambda t: _loss(logits / t, targets, weights), bounds=bounds)
    return float(fit.x)


def _save(
    path: Path, network: networks.Network, card: ModelCard, novelty: Novelty, temperature: float
) -> None:
    last = network.get_layer(LOGITS)
    uncalibrated = last.get_weights()
    last.set_weights([array / temperature for array in uncalibrated])
    with atomic_output(path) as scratch:
        network.save(scratch)
        add_card(scratch, card, novelty)
    last.set_weights(uncalibrated)
