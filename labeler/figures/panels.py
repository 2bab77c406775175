"""Each kind of panel, drawn with matplotlib. x is in seconds, and y in fractions of the height."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, Final

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch

from labeler import utc
from labeler.arrays import Array
from labeler.classes import RegionClass, class_positions
from labeler.figures.pages import Page, Subject
from labeler.panels.burst import LONGEST_AT_BURST_CADENCE, Burst
from labeler.panels.captions import captions
from labeler.panels.catalogue import (
    FLUX_COLOUR_MAP,
    FLUX_UNIT,
    RANGE_OPACITY,
    Kind,
    Panel,
)
from labeler.panels.columns import Columns, even_edges
from labeler.panels.curves import Envelope
from labeler.panels.scale import Scale, curve_scale, scale_of
from labeler.panels.spectrogram import ENERGY_LIMITS, NO_COUNTS_COLOUR, colour_positions

COLUMNS: Final = 1800
"""Over 300 to the inch."""
_IMAGE_ROWS: Final = 300
_LONGEST_AS_LINES: Final = 3 * utc.HOUR
"""Over longer ranges the probabilities are stacked, as their lines would hide one another."""

Drawer = Callable[[Axes], None]


class PrintedPanels:
    def __init__(self, subject: Subject, page: Page) -> None:
        self._subject, self._timeline, self._page = subject, subject.timeline, page
        samples = subject.timeline.samples
        self._columns = Columns(samples, even_edges(page.start, page.stop, COLUMNS), exact=True)
        self._part = samples.touching(page.start, page.stop - 1)
        self._x = (self._columns.middles - page.start) / utc.SECOND
        self._in_key: list[RegionClass] = []
        self.remarks: dict[str, list[str]] = {}
        """Each sentence for the foot of the page, and the panels drawn that it applies to."""
        self.model_names = ""
        """Of the models whose probabilities have been drawn."""

    @cached_property
    def _records(self) -> Burst:
        return Burst(self._timeline, self._page.start, self._page.stop, mean=True)

    def _burst(self, panel: Panel) -> Burst | None:
        near = self._page.stop - self._page.start <= LONGEST_AT_BURST_CADENCE
        return self._records if near and Burst.serves(panel) else None

    def drawer(self, panel: Panel) -> Drawer | None:
        """What draws a panel, or None if it has no data on this page."""
        subject, columns = self._subject, self._columns
        if panel.kind is Kind.CURVES:
            envelope = subject.curves[panel.name].envelope(columns)
            if burst := self._burst(panel):
                envelope = burst.over_envelope(envelope, columns, panel)
            known = np.isfinite(envelope).all(axis=0).any()
            return partial(self._curves, panel, envelope) if known else None
        if not columns.filled.any():
            return None
        if panel.kind is Kind.SPECTROGRAM:
            return partial(self._spectrogram, panel)
        if panel.kind is Kind.PROBABILITIES:
            source = subject.network_probabilities if panel.network_alone else subject.probabilities
            means = source.over(columns)
            return partial(self._probabilities, panel, means) if means.any() else None
        index = np.full(COLUMNS, -1)
        codes = subject.labels[columns.first[columns.filled]]
        index[columns.filled] = class_positions(codes, subject.classes)
        return partial(self._labels, index) if (index >= 0).any() else None

    def _set_axis(self, axes: Axes, panel: Panel, scale: Scale) -> None:
        label, remarks = captions(panel, self._timeline, self._columns, self._burst(panel))
        axes.set_ylabel(label)
        _set_ticks(axes, scale)
        for remark in remarks:
            self.remarks.setdefault(remark.sentence, []).append(panel.name)

    def _image(self, axes: Axes, index: Array, colours: Sequence[Any]) -> None:
        """(rows from the top, columns) indices into the colours."""
        seconds = (self._page.stop - self._page.start) / utc.SECOND
        palette = np.rint(to_rgba_array(colours) * 255).astype(np.uint8)
        axes.imshow(palette[index], aspect="auto", interpolation="none", extent=(0, seconds, 0, 1))

    def _curves(self, panel: Panel, envelope: Envelope, axes: Axes) -> None:
        scale = curve_scale(panel, envelope, self._columns, self._timeline.field)
        if panel.signed:
            axes.axhline(float(scale.fractions(0)), color="0.8", linewidth=0.4)
        single = len(panel.curves) == 1
        # One line runs through both extremes of each column.
        for number, values in enumerate(np.stack(envelope, axis=1).reshape(2 * COLUMNS, -1).T):
            name, colour = panel.curves[0 if single else number]
            x, y = np.repeat(self._x, 2), scale.fractions(values)
            if panel.wraps:
                breaks = 2 * (np.flatnonzero(np.abs(values[2::2] - values[1:-1:2]) > 180) + 1)
                x, y = np.insert(x, breaks, np.nan), np.insert(y, breaks, np.nan)
            opacity = RANGE_OPACITY if single and not number else 1
            axes.plot(x, y, color=colour or "black", alpha=opacity, label=name, linewidth=0.5)
        self._set_axis(axes, panel, scale)
        if not single:
            _key(axes, axes.get_legend_handles_labels()[0])

    def _spectrogram(self, panel: Panel, axes: Axes) -> None:
        limits, colour_map = panel.limits or ENERGY_LIMITS, colormaps[FLUX_COLOUR_MAP]
        levels = self._subject.spectrogram.image(self._columns, _IMAGE_ROWS, limits)
        if burst := self._burst(panel):
            levels = burst.over_image(levels, self._columns, limits)
        colours = colour_map(colour_positions(panel.colour_limits))
        self._image(axes, levels, ["white", NO_COUNTS_COLOUR, *colours])
        self._set_axis(axes, panel, scale_of(panel, limits))
        bar = axes.inset_axes((1.015, 0.03, 0.018, 0.94), xticks=[])
        bar.imshow(np.arange(256)[::-1, None], colour_map, aspect="auto", extent=(0, 1, 0, 1))
        bar.yaxis.tick_right()
        bar.yaxis.set_label_position("right")
        bar.set_ylabel(f"Energy flux\n{FLUX_UNIT}", size=7)
        _set_ticks(bar, Scale(*panel.colour_limits, log=True))

    def _probabilities(self, panel: Panel, means: Array, axes: Axes) -> None:
        predictions = self._subject.predictions
        numbers, shown = zip(*predictions.known_columns(self._part), strict=True)
        means, known = means[:, numbers], means.any(axis=1)
        if self._page.stop - self._page.start > _LONGEST_AS_LINES:
            # An image of the stack, so that a column alone between two gaps still shows.
            heights = np.linspace(0.998, 0.002, _IMAGE_ROWS)[:, None, None]
            stack = 1 + (heights > means.cumsum(axis=1)[:, :-1]).sum(axis=2)
            self._image(axes, stack * known, ["white", *(each.colour for each in shown)])
            scale = Scale(0, 1)
        else:
            scale = Scale(-0.05, 1.05)
            for values, each in zip(means.T, shown, strict=True):
                y = np.where(known, scale.fractions(values), np.nan)
                axes.plot(self._x, y, color=each.colour, linewidth=0.8)
        self._set_axis(axes, panel, scale)
        if not self._in_key:
            self._in_key = list(shown)
            _key(axes, [Patch(color=each.colour, label=each.token) for each in shown[::-1]])
        used = np.flatnonzero(np.bincount(predictions.model[self._part] + 1)[1:])
        self.model_names = ", ".join(str(predictions.models[number]) for number in used)

    def _labels(self, index: Array, axes: Axes) -> None:
        classes = self._subject.classes
        self._image(axes, index[None], [*(each.colour for each in classes), "white"])
        axes.set_yticks([0.5], ["Labels"])
        axes.tick_params(axis="y", length=0)
        # The probabilities' key serves for the classes that it names.
        drawn = [classes[number] for number in np.unique(index[index >= 0])]
        if rest := [each for each in drawn if each not in self._in_key]:
            _key(axes, [Patch(color=each.colour, label=each.token) for each in rest])


def _lines_in(axes: Axes) -> float:
    """How many lines of text are as high as the axes."""
    return float(axes.bbox.height / axes.figure.dpi * 72 / 10)


def _set_ticks(axes: Axes, scale: Scale) -> None:
    ticks = scale.ticks(_lines_in(axes))
    axes.set_yticks([fraction for fraction, _ in ticks], [text for _, text in ticks])
    axes.set_ylim(0, 1)
    for (fraction, _), label in zip(ticks, axes.get_yticklabels(), strict=True):
        if min(fraction, 1 - fraction) * _lines_in(axes) < 0.2:  # Clear of the next panel's.
            label.set_verticalalignment("top" if fraction > 0.5 else "baseline")


def _key(axes: Axes, handles: Sequence[Any]) -> None:
    """Beside a panel, in as many columns as it takes."""
    across = -(-len(handles) // max(round(_lines_in(axes) + 0.3), 2))
    axes.legend(
        handles=handles,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        ncols=across,
        fontsize=7 if across == 1 else 5.5,
        handlelength=1.2 / across,
        columnspacing=0.5,
    )
