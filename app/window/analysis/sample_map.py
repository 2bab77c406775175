"""Every sample on its principal components: the paper's figures 2 to 4, live."""

from collections.abc import Callable
from functools import partial
from typing import Final

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QLabel, QSplitter, QStackedWidget

from app.window.analysis.colouring import Colouring
from app.window.analysis.components import ComponentView
from app.window.analysis.context import AnalysisContext
from app.window.analysis.scatter import Points, Scatter
from app.window.analysis.similar import SimilarList
from app.window.widgets.controls import LiveView, button, choice, row, switch
from labeler.analysis import sample_map
from labeler.analysis.pca import Components

DISTRIBUTIONS, SPECTRA = "Log distributions", "Log spectra"
SHOWN: Final = 8
"""Components."""
_HEIGHT_FOR_BOTH: Final = 600


class MapView(LiveView):
    def __init__(self, context: AnalysisContext) -> None:
        super().__init__()
        self._session = session = context.session
        self._mapping, self._placing = session.background(), session.background()
        self.components: Components | None = None
        self._mapped: tuple[object, ...] = ()
        self._job_ran_for: object = None
        self._chosen = ""
        self._then_find = False
        self.source, self.colouring = choice("What is compared"), Colouring(session)
        names = [f"PC{number + 1}" for number in range(SHOWN)]
        self.across, self.up = choice("Across", names), choice("Up", names)
        self.up.setCurrentIndex(1)
        self.scatter = Scatter(context, self.colouring)
        self.component_view, self.similar = ComponentView(context, SHOWN), SimilarList(session)
        self.details = switch("Components", "The explained variance, and each component's shape")
        find = button(
            "Find similar", "Samples like the cursor's, from other times (I)", self.find_similar
        )
        self._below, split = QStackedWidget(), QSplitter(Qt.Orientation.Vertical)
        self._below.addWidget(self.component_view)
        self._below.addWidget(self.similar)
        self._below.hide()
        split.addWidget(self.scatter)
        split.addWidget(self._below)
        split.setHandleWidth(1)
        split.setSizes([200, 190])
        self.column.addLayout(row(self.source, self.across, self.up, None))
        self.column.addLayout(row(QLabel("Colour"), self.colouring.box, None, self.details, find))
        self.column.addWidget(split, 1)
        self.source.textActivated.connect(self.compare)
        self.details.toggled.connect(self._show_components)
        self.similar.closed.connect(self._below.hide)
        self.across.currentIndexChanged.connect(self._place)
        self.up.currentIndexChanged.connect(self._place)
        self.follow(self._map, session.refreshed)

    def compare(self, source: str) -> None:
        self._chosen, self._mapped, self._job_ran_for = source, (), None
        self._map()

    def _sources(self) -> dict[str, Callable[[], Components | None]]:
        timeline, predictions = self._session.timeline, self._session.predictions
        return {
            DISTRIBUTIONS: partial(sample_map.cached_distribution_map, timeline),
            SPECTRA: partial(sample_map.spectrum_map, timeline),
        } | {
            f"Embeddings of {model.name}": partial(sample_map.embedding_map, predictions, number)
            for number, model in enumerate(predictions.models)
        }

    def _map(self) -> None:
        session, sources = self._session, self._sources()
        usual = (
            DISTRIBUTIONS
            if 2 * (session.timeline.dist_file >= 0).sum() > len(session.samples)
            else SPECTRA
        )
        source = self._chosen if self._chosen in sources else usual
        if list(sources) != [self.source.itemText(row) for row in range(self.source.count())]:
            self.source.clear()
            self.source.addItems(sources)
        self.source.setCurrentText(source)
        learnt = session.predicted if source not in (DISTRIBUTIONS, SPECTRA) else None
        if (wanted := (source, session.data, session.reading, learnt)) == self._mapped:
            return
        if wanted[:2] != self._mapped[:2]:
            self._forget("Reading files…" if session.reading else "Finding the components…")
        if source != DISTRIBUTIONS:
            session.jobs.cancel("map")
        self._mapped = wanted
        if not session.reading:
            self._mapping.submit(sources[source], partial(self._take, session.data))

    def _forget(self, notice: str) -> None:
        self._mapping.drop()
        self._placing.drop()
        self.components = None
        self.scatter.show_notice(notice)
        self.component_view.show_components(None)

    def _take(self, data: object, found: Components | None) -> None:
        session, source = self._session, self.source.currentText()
        if data is not session.data:
            return
        if found and len(found.explained) >= SHOWN:
            self.components = found
            self.component_view.show_components(found, on_energies=source == SPECTRA)
            self._place()
            if self._then_find:
                self.find_similar()
        elif source != DISTRIBUTIONS or self._job_ran_for is data:
            self._forget("There are too few samples that differ for a map")
        elif not session.timeline.dist_files:
            self._forget(f"There are no dis-dist files among the data. Choose '{SPECTRA}'.")
        else:
            self._read_distributions()

    def _read_distributions(self) -> None:
        session, data = self._session, self._session.data
        session.jobs.cancel("map")
        self._forget(f"Reading every distribution, once. '{SPECTRA}' is quicker.")
        job = session.jobs.start(
            "map",
            "Mapping",
            roots=session.roots,
            probe=session.probe,
            simulated=session.timeline.simulated,
        )

        def succeeded() -> None:
            self._job_ran_for, self._mapped = data, ()

        def ended() -> None:
            if self._mapped[:2] == (DISTRIBUTIONS, data) and not session.jobs.named("map"):
                self._forget(f"Stopped. Choose '{DISTRIBUTIONS}' to start again.")

        job.succeeded.connect(succeeded)
        job.ended.connect(ended)

    def _place(self) -> None:
        if not (found := self.components):
            return
        pair, data = [self.across.currentIndex(), self.up.currentIndex()], self._session.data
        across, up = (f"PC{n + 1} ({found.explained[n]:.1%})" for n in pair)

        def show(points: Points) -> None:
            if data is self._session.data:
                self.scatter.show_points(points, (across, up))

        self._placing.submit(
            lambda: Points(found.rows, np.ascontiguousarray(found.scores[:, pair].T)), show
        )

    def _show_components(self, on: bool) -> None:
        self._below.setCurrentWidget(self.component_view)
        self._below.setVisible(on)
        self.scatter.setHidden(on and self.height() < _HEIGHT_FOR_BOTH)

    def find_similar(self) -> None:
        """Asked before the map is there, it waits for it."""
        self._then_find = not self.components
        if self.components:
            self.details.setChecked(False)
            self._below.setCurrentWidget(self.similar)
            self._below.show()
            self.similar.search(self.components)
