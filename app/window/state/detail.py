"""What is worked out once for each timeline, off the window's thread. No Qt here."""

import numpy as np

from labeler import utc
from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, runs, union
from labeler.panels.catalogue import Limits
from labeler.panels.columns import Columns
from labeler.panels.probabilities import MeanProbabilities
from labeler.panels.spectrogram import ENERGY_LIMITS, Spectrogram
from labeler.predictions.predictions import Predictions

LOG_ENERGY = (float(np.log10(ENERGY_LIMITS[0])), float(np.log10(ENERGY_LIMITS[1])))
_LONGEST_GAP_IN_GROUP = 3 * utc.DAY


class DataDetail:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline, samples = timeline, timeline.samples
        spectra = timeline.tables_ev, timeline.table, timeline.flux
        self._spectrogram = Spectrogram(samples, *spectra, peaks=timeline.peaks)
        starts, stops = samples.stretches if len(samples) else timeline.field.stretches
        gap = min(max(int((stops - starts).sum()) // 2, utc.HOUR), _LONGEST_GAP_IN_GROUP)
        starts, stops = union(starts, stops + gap)
        self.groups = starts, stops - gap
        """Starts and stops of the data, with the gaps that are short beside them closed."""
        _ = samples.bins  # Worked out here, rather than in the window's thread.

    def spectrogram(
        self, columns: Columns, height: int, limits_ev: Limits = ENERGY_LIMITS
    ) -> Array:
        """(height, columns) levels, each the highest of the samples in its column."""
        return self._spectrogram.image(columns, height, limits_ev)


class PredictionDetail:
    def __init__(self, samples: Samples, predictions: Predictions) -> None:
        self.predictions = predictions
        self.means = MeanProbabilities(samples, predictions)
        self.known = predictions.known_columns()
        first, _ = runs(predictions.model)
        first = first[predictions.model[first] >= 0]
        self.model_changes = first[runs(predictions.model[first])[0]]
        """The first predicted sample, and each one where another model takes over."""
