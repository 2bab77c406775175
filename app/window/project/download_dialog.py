"""The dialog that measures a download, and then runs it."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, Final

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QGridLayout,
    QLabel,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from app.opening import OpenRequest
from app.window.project.download_addresses import Addresses
from app.window.shell import Shell
from app.window.state.background import single_shot
from app.window.state.jobs import Job
from app.window.widgets import error_dialogs, theme
from app.window.widgets.dialogs import row
from app.window.widgets.text import plain_label
from labeler import utc
from labeler.archive.files import DIST, FGM, MOMS
from labeler.download import services
from labeler.download.order import PRODUCTS, DownloadSize, Order
from labeler.errors import LabelerError
from labeler.words import counted

_PRODUCTS: Final = {
    MOMS: ("Ion moments", "dis-moms: the spectrogram and the spectrum model. Small files."),
    FGM: ("Magnetic field", "FGM: the field and the position."),
    DIST: ("Ion distributions", "dis-dist: the 3D view and the 3D models. Most of the size."),
}
_EXAMPLE: Final = "2017-12-14 18:00", "2017-12-15 04:00"
"""A pass through all four regions."""
_REST_MS: Final = 700
_STEPS: Final = 1000


class DownloadDialog(QDialog):
    """The main button first asks for the size, and then downloads. Closing it stops nothing."""

    def __init__(self, window: Shell) -> None:
        super().__init__()
        self._window, self._session = window, window.session
        self._job: Job | None = None
        self._sizes: dict[str, DownloadSize] | None = None
        self._arrived, self._unseen, self._remark = 0, False, ""
        self._look = single_shot(self._session, self._show_arrivals)
        self._form = self._make_form()
        self.status = plain_label()
        self.status.setWordWrap(True)
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.status.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self._bar = QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setFixedHeight(8)
        self.go, self.open_data = QPushButton(), QPushButton("Open the folder")
        self.go.clicked.connect(self._go)
        self.open_data.clicked.connect(self._open)
        self.open_data.hide()
        addresses, close = QPushButton("Addresses…"), QPushButton("Close")
        addresses.clicked.connect(self._edit_addresses)
        close.clicked.connect(self.close)
        buttons = row(addresses, None, self.open_data, self.go, close)
        column = QVBoxLayout(self)
        for part in (self._form, self._bar, self.status):
            column.addWidget(part, part is self.status)
        column.addLayout(buttons)
        self.go.setDefault(True)
        self.setMinimumWidth(660)
        self._forget_size()

    def _make_form(self) -> QWidget:
        session = self._session
        real = len(session.samples) and not self._simulated
        span = [utc.show(time) for time in session.viewport.span] if real else _EXAMPLE
        self.start, self.stop = map(QLineEdit, span)
        self.stop.setAccessibleName("To")
        self.probes = {probe: QCheckBox(f"MMS{probe}") for probe in (1, 2, 3, 4)}
        self.probes[session.probe].setChecked(True)
        self.burst = QCheckBox("Burst files, not survey ones")
        remembered = theme.settings().value("download-folder")
        self.folder = QLineEdit(remembered or str(services.usual_folder(Path.home())))
        browse = QPushButton("Choose…")
        browse.clicked.connect(self._browse)
        self.products, self.sizes, table = {}, {}, QGridLayout()
        for line, (product, (title, purpose)) in enumerate(_PRODUCTS.items()):
            self.products[product], self.sizes[product] = QCheckBox(title), plain_label()
            self.products[product].setChecked(True)
            self.products[product].toggled.connect(self._show_state)
            hint = plain_label(purpose)
            hint.setForegroundRole(self.palette().ColorRole.PlaceholderText)
            hint.setIndent(20)
            table.addWidget(self.products[product], 2 * line, 0)
            table.addWidget(self.sizes[product], 2 * line, 1, Qt.AlignmentFlag.AlignRight)
            table.addWidget(hint, 2 * line + 1, 0, 1, 2)
        table.setVerticalSpacing(2)
        for field in (self.start, self.stop, self.folder):
            field.textChanged.connect(self._forget_size)
        for box in (*self.probes.values(), self.burst):
            box.toggled.connect(self._forget_size)
        form = QFormLayout(whole := QWidget())
        form.setContentsMargins(0, 0, 0, 4)
        form.setVerticalSpacing(10)
        form.addRow("From", row(self.start, QLabel("to"), self.stop, QLabel("UTC")))
        form.addRow("Spacecraft", row(*self.probes.values(), None, self.burst))
        form.addRow("Data", table)
        form.addRow("Into", row(self.folder, browse))
        self.start.setAccessibleName("From")
        self.folder.setAccessibleName("Into")
        return whole

    @property
    def _simulated(self) -> bool:
        return bool(self._session.project.simulated)

    @property
    def _destination(self) -> Path:
        if not self.folder.text().strip():
            raise LabelerError("Name a folder to download into.")
        return Path(self.folder.text().strip()).expanduser().resolve()

    @property
    def _span(self) -> tuple[int, int]:
        return utc.parse(self.start.text()), utc.parse(self.stop.text())

    @property
    def _chosen(self) -> list[str]:
        return [product for product, box in self.products.items() if box.isChecked()]

    def offer_distributions(self) -> None:
        """Fill in the slot at the cursor, and ask for the size of its distributions."""
        session = self._session
        if self._job or (sample := session.cursor_sample) is None:
            return
        # A second in the sample's middle lies in one slot, even at a slot's edge.
        start = int(session.samples.centre[sample]) // utc.SECOND * utc.SECOND
        self.start.setText(utc.show(start))
        self.stop.setText(utc.show(start + utc.SECOND))
        slots = session.timeline.archive.select(session.probe, start, start + 1).ion_slots
        self.burst.setChecked(all(slot.files[0].burst for slot in slots))
        for probe, box in self.probes.items():
            box.setChecked(probe == session.probe)
        for product, box in self.products.items():
            box.setChecked(product == DIST)
        self._forget_size()
        self._go()

    def _edit_addresses(self) -> None:
        dialog = Addresses(self)
        dialog.accepted.connect(self._forget_size)
        dialog.open()

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Download into", self.folder.text()):
            self.folder.setText(folder)

    def _forget_size(self) -> None:
        self._sizes = None
        self.open_data.hide()
        self.status.setText("Nothing is downloaded until you have seen the size.")
        self._show_state()

    def _show_state(self) -> None:
        sizes = self._sizes or {}
        for product, label in self.sizes.items():
            label.setText(str(sizes.get(product, "")))
            label.setEnabled(self.products[product].isChecked())
        total = sum((sizes[product] for product in self._chosen if sizes), DownloadSize())
        ready = f"Download {total.amount}" if total.files else "Nothing to download"
        self.go.setText("Stop" if self._job else ready if sizes else "Show the size")
        self.go.setEnabled(bool(self._job or total.files or not sizes))
        self._form.setEnabled(not self._job)
        self._bar.setRange(0, 0 if self._job else _STEPS)
        self._bar.reset()

    def _go(self) -> None:
        if self._job:
            self._job.cancel()
        elif self._sizes is None:
            self._start("measure-download", "Listing files", PRODUCTS).succeeded.connect(
                self._show_size
            )
        else:
            self._download()

    def _start(self, name: str, title: str, products: Collection[str]) -> Job:
        probes = [probe for probe, box in self.probes.items() if box.isChecked()]
        order = Order(*self._span, probes, products, self.burst.isChecked())
        folder, roots = self._destination, self._session.roots
        if self._simulated and self._is_shown():
            raise LabelerError(f"{folder} holds this project's simulated data. Choose another.")
        self._job = job = self._session.jobs.start(
            name, title, order=vars(order), folder=folder, roots=[] if self._simulated else roots
        )
        job.progressed.connect(self._advance)
        job.reported.connect(self._hear)
        job.failed.connect(lambda text, _: self.status.setText(text.partition("\n")[0]))
        job.ended.connect(self._end)
        self._remark = ""
        self.status.setText(f"{title}…")
        self._show_state()
        return job

    def _show_size(self, measured: dict[str, Any]) -> None:
        self._sizes = {product: DownloadSize(**size) for product, size in measured["sizes"].items()}
        fate = "The folder joins this project, and the data appear as they arrive."
        if self._simulated:
            fate = "This project holds simulated data, so the files will open in another."
        self.status.setText(" ".join([*measured["notes"], fate]))
        present = any(size.present for size in self._sizes.values())
        self.open_data.setVisible(present and self._destination.is_dir() and not self._is_shown())

    def _is_shown(self) -> bool:
        folder = self._destination
        return any(folder.is_relative_to(root.resolve()) for root in self._session.roots)

    def _download(self) -> None:
        self._start("download", "Downloading", self._chosen).succeeded.connect(self._report)
        theme.settings().setValue("download-folder", str(self._destination))
        self._arrived = 0
        if not self._session.probes and not self._simulated:
            # Or the view would settle on the first file, and the others arrive out of sight.
            self._session.viewport.show(*self._span)
            self._session.viewport.go_to(self._span[0])

    def _advance(self, fraction: float, text: str) -> None:
        if fraction:
            self._bar.setRange(0, _STEPS)
            self._bar.setValue(round(fraction * _STEPS))
        self.status.setText(f"{text}\n{self._remark}")

    def _hear(self, kind: str, value: Any) -> None:
        self._remark = value if kind == "remark" else ""
        if kind == "remark":
            self._session.status_message.emit(value)
        else:
            self._arrived += 1
            self._unseen = not self._simulated
            if self._unseen:
                self._join()
            if not self._look.isActive():
                self._show_arrivals()

    def _show_arrivals(self) -> None:
        """A new scan while one is under way would keep the files from ever being read."""
        if self._unseen:
            self._look.start(_REST_MS)
            if not self._session.reading:
                self._unseen = False
                self._session.rescan()

    def _join(self) -> None:
        if not self._is_shown():
            # First, so that a fresh file wins over a damaged copy in another folder.
            self._session.project.set_roots([self._destination, *self._session.roots])

    def _open(self) -> None:
        if self._simulated:
            self._window.open_requested.emit(OpenRequest([self._destination]))
        else:
            self._join()
            self._session.rescan()
            self.close()

    def _report(self, failures: list[str]) -> None:
        text = f"Downloaded {counted(self._arrived, 'file')}."
        if failures:
            text += f" {counted(len(failures), 'file')} failed; download again to retry."
            error_dialogs.tell(
                self if self.isVisible() else self._window, text, "\n".join(failures)
            )
        self.status.setText(text)
        self._session.status_message.emit(text)

    def _end(self) -> None:
        job, self._job = self._job, None
        if job and job.cancelled:
            self.status.setText("Stopped. Download again to continue.")
        if job and job.name == "download":
            self._sizes = None
            self.open_data.setVisible(self._simulated and bool(self._arrived))
        self._show_state()
