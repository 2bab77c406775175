"""The menu entries for exchanging labels, and the project's reference tracks."""

from functools import partial

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtWidgets import QDialog

from app.window.exchange.tracks import ReferenceTrack
from app.window.review.state import Review
from app.window.shell import Shell
from app.window.widgets.dialogs import ListDialog
from labeler.exchange.agreement import TrackAgreement
from labeler.exchange.references import CONFLICTS, Reference, References
from labeler.labels.intervals import Intervals
from labeler.project.history import Edit


class ExchangeFeature(QObject):
    """The dialogs are imported when they are first asked for, to keep the launch short."""

    references_changed = pyqtSignal()

    def __init__(self, window: Shell, review: Review) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._review = review
        self._stored = References(window.session.project.history)
        self.references: dict[str, Reference] = {}
        self._tracks: dict[str, ReferenceTrack] = {}
        add = partial(window.menus.add, "File", group=40)
        add("Import…", partial(self._import_file, "Import"), "Ctrl+I", icon="mdi6.import")
        add("Export…", self._export, "Ctrl+E", icon="mdi6.export")
        add("Merge a colleague's labels…", partial(self._import_file, "Merge"))
        window.add_view("File", "Reference tracks…", lambda: ReferenceList(self), group=40)
        window.add_view("Review", "Compare tracks…", self._comparison, group=80)
        self._session.timeline_changed.connect(self._show_tracks)
        self._session.history_moved.connect(self._follow_history)
        self._load()

    def _export(self) -> None:
        from app.window.exchange.exporting import ExportDialog

        ExportDialog(self._window).open()

    def _import_file(self, verb: str) -> None:
        from app.window.exchange.importing import ImportDialog

        ImportDialog(self._window, verb).show()

    def _comparison(self) -> QDialog:
        from app.window.exchange.comparing import CompareDialog

        return CompareDialog(self._session, self)

    def _follow_history(self, edit: Edit) -> None:
        if self._session.project.history.touched(edit, "reference_tracks"):
            before = set(self.references)
            self._load()
            if self._review.compared_track in before - set(self.references):
                self._review.drop_disagreements()
            self._review_conflicts(set(self._tracks) - before)

    def _load(self) -> None:
        known = self.references
        self.references = {n: known.get(n) or self._stored.get(n) for n in self._stored.names()}
        self._show_tracks()
        self.references_changed.emit()

    def _review_conflicts(self, names: set[str]) -> None:
        session = self._session
        for name in names:
            if name.startswith(CONFLICTS):
                mine = session.project.labels.intervals(session.probe)
                theirs = self.references[name].intervals_in(session.classes)
                found = TrackAgreement.between(mine, theirs, session.classes, session.samples)
                self.review(name, found.disagreements)

    def review(self, name: str, disagreements: Intervals) -> None:
        self._review.mark_disagreements(name, disagreements)

    def remove(self, name: str) -> None:
        self._stored.remove(name)

    def _show_tracks(self) -> None:
        plots, probe = self._window.plots, self._session.probe
        wanted = {name: each for name, each in self.references.items() if each.probe == probe}
        for name in set(self._tracks) - set(wanted):
            plots.remove(self._tracks.pop(name))
        for name in wanted:
            if name not in self._tracks:
                self._tracks[name] = ReferenceTrack(self._session, wanted[name])
                plots.add(self._tracks[name], 70)


class ReferenceList(ListDialog):
    def __init__(self, exchange: ExchangeFeature) -> None:
        about = "Import (Ctrl+I) adds a file as a read-only track."
        super().__init__(about, {"&Remove": self._remove})
        self._exchange = exchange
        exchange.references_changed.connect(self._list_tracks)
        self._list_tracks()

    def _list_tracks(self) -> None:
        self.fill(f"{each.name}: {each.summary()}" for each in self._exchange.references.values())

    def _remove(self) -> None:
        if self.list.currentRow() >= 0:
            self._exchange.remove(list(self._exchange.references)[self.list.currentRow()])
