"""Where the window opens: where it was asked to, where it was left, or else on the data."""

from contextlib import suppress

from app.opening import OpenRequest
from app.window.state.background import single_shot
from app.window.state.detail import DataDetail
from app.window.state.viewport import Viewport
from labeler import utc
from labeler.project.database import StorageError
from labeler.project.project import Project

_SAVED_AFTER_MS = 500


class ViewState:
    def __init__(self, project: Project, viewport: Viewport, request: OpenRequest) -> None:
        self._project, self._viewport = project, viewport
        self._saved = project.database.setting(self._key(), {})
        self._has_data = self._changing_probe = False
        self.probe: int | None = request.probe or self._saved.get("probe")
        self.asked_for = request.view
        if self._saved and not request.view and self.probe == self._saved["probe"]:
            viewport.show(*self._saved["view"])
            viewport.anchor = viewport.cursor = self._saved["cursor"]
        saver = single_shot(viewport, self.save)
        for moved in (viewport.range_changed, viewport.cursor_changed):
            moved.connect(lambda: saver.start(_SAVED_AFTER_MS))

    def _key(self) -> str:
        # A default project remembers a place for each set of folders.
        return " ".join(["place", *map(str, self._project.shown_roots)])

    def change_probe(self, probe: int) -> None:
        """The view stays, unless the other spacecraft has no data in it."""
        self.probe, self._changing_probe = probe, True

    def follow(self, data: DataDetail, more_to_come: bool) -> None:
        """Until a person moves the view, keep it on the largest group of data."""
        view, samples = self._viewport, data.timeline.samples
        self._has_data, self.probe = True, self.probe or data.timeline.probe
        starts, stops = data.groups
        if self._changing_probe and data.timeline.probe == self.probe and not more_to_come:
            self._changing_probe, self.asked_for = False, None
            view.placed = bool(((starts < view.stop) & (stops > view.start)).any())
        if view.placed:
            return
        largest = (stops - starts).argmax()
        start, stop = self.asked_for or (int(starts[largest]), int(stops[largest]))
        if start == utc.EARLIEST:
            start = int(starts[0]) if starts[0] < stop else stop - utc.HOUR
        if stop == utc.LATEST:
            stop = int(stops[-1]) if stops[-1] > start else start + utc.HOUR
        view.show(start, stop)
        inside = samples.centre[samples.within(start, stop)]
        view.go_to(int(inside[0]) if len(inside) else start)
        view.placed = not more_to_come

    def save(self) -> None:
        view = self._viewport
        place = {"probe": self.probe, "view": list(view.span), "cursor": view.anchor}
        if view.placed and self._has_data and place != self._saved:
            with suppress(StorageError):  # The next edit will say that the disk is full.
                self._project.database.set(self._key(), place)
                self._saved = place
