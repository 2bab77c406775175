"""The Export dialog. Its work is a job, so labelling goes on meanwhile."""

import re
from pathlib import Path
from typing import Final

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
)

from app.window.shell import Shell
from app.window.widgets.dialogs import output_folder, remember_output
from app.window.widgets.forms import FormDialog, PathField, side_by_side
from classifier.workflows.exporting import Export, check, parse_split, replaced_by
from labeler import utc
from labeler.errors import LabelerError
from labeler.exchange.label_kinds import ALL_LABELS, CHECKED, ORIGINS
from labeler.exchange.output_formats import LISTS, Format, format_of

_PRODUCT = re.compile(r"(?<=^mms\d_)(?:regions|dataset|crossings)(?=_l3_)")
"""The part of the suggested name that follows the format."""
_CHOICES: Final = {
    **{each.title: (each, False) for each in Format if each not in LISTS},
    **{f"Intervals as {each.title}": (each, False) for each in LISTS},
    **{f"Crossings as {each.title}": (each, True) for each in LISTS},
}
"""The format, and whether the crossings are listed."""
_ABOUT: Final = {
    Format.ISTP: "A record for each sample: its label, who made it, and the model's probabilities.",
    Format.PAPER: "For the paper's code and SpacePhyML. A folder gets a file for each month.",
    Format.DATASET: "Distributions, spectra and labels, in several files if they are many.",
}


class ExportDialog(FormDialog):
    def __init__(self, window: Shell) -> None:
        super().__init__(window, "Export")
        self._session = session = window.session
        self.path = PathField(self._browse)
        self.format, self.range = QComboBox(), QComboBox()
        self.format.addItems(_CHOICES)
        self.start, self.stop = QLineEdit(), QLineEdit()
        self.start.setPlaceholderText("the beginning")
        self.stop.setPlaceholderText("the end")
        self._ranges = {"The whole project": None, "The view": session.viewport.span}
        if session.viewport.selection:
            self._ranges["The selection"] = session.viewport.selection
        self.range.addItems([*self._ranges, "As typed"])
        self.origins = {each: QCheckBox(f"&{each.capitalize()}") for each in ORIGINS}
        for box in self.origins.values():
            box.setChecked(True)
        self.only_checked = QCheckBox("Only chec&ked labels")
        self.only_checked.setToolTip("What a person painted, or accepted while looking at it")
        self.keep_gaps = QCheckBox("Keep intervals whole across &gaps in the data")
        self.balanced = QCheckBox("Balan&ced between the classes, as in the paper")
        self.split = QLineEdit("70/15/15")
        self.split.setToolTip("The proportions for training, validation and test, in time order")
        self._labels = side_by_side(*self.origins.values())
        self.only_checked.toggled.connect(self._labels.setDisabled)
        form = self.form
        form.addRow("&File", self.path)
        form.addRow("F&ormat", self.format)
        form.addRow("&Range", self.range)
        form.addRow("S&tart and stop, UTC", side_by_side(self.start, self.stop))
        form.addRow("Labels", self._labels)
        form.addRow("", self.only_checked)
        form.addRow("", self.keep_gaps)
        form.addRow("", self.balanced)
        form.addRow("Sp&lit", self.split)
        self.button = self.add_button("Export", self._export)
        self.path.edit.setText(str(self._usual_path()))
        self.path.edit.selectAll()
        self.path.edit.textChanged.connect(self._follow_suffix)
        self.format.currentIndexChanged.connect(self._follow_format)
        self.range.currentTextChanged.connect(self._fill_range)
        for edge in (self.start, self.stop):
            edge.textEdited.connect(lambda: self.range.setCurrentText("As typed"))
        self._follow_format()
        self.order_tabs()

    @property
    def _choice(self) -> tuple[Format, bool]:
        return _CHOICES[self.format.currentText()]

    def _usual_path(self) -> Path:
        session = self._session
        first = (session.timeline.extent or session.viewport.span)[0]
        name = f"mms{session.probe}_regions_l3_{utc.iso(first)[:10].replace('-', '')}_v01.cdf"
        return output_folder(session.project) / name

    def _browse(self) -> str:
        return QFileDialog.getSaveFileName(
            self, "Export", self.path.edit.text(), options=QFileDialog.Option.DontConfirmOverwrite
        )[0]

    def _follow_suffix(self, text: str) -> None:
        (format, crossings), path = self._choice, Path(text.strip())
        if (found := format_of(path)) and path.suffix.lower() not in format.suffixes:
            choice = found, crossings and found in LISTS
            self.format.setCurrentIndex(list(_CHOICES.values()).index(choice))

    def _follow_format(self) -> None:
        (format, crossings), path = self._choice, Path(self.path.edit.text().strip())
        product = "dataset" if format is Format.DATASET else "crossings" if crossings else "regions"
        if path.name:
            named = path.with_name(_PRODUCT.sub(product, path.name))
            if named.suffix.lower() not in format.suffixes:
                named = named.with_suffix(format.suffixes[0])
            if named != path:
                self.path.edit.setText(str(named))
        for row in (self._labels, self.only_checked):
            self.form.setRowVisible(row, not crossings)
        self.form.setRowVisible(self.keep_gaps, format in LISTS and not crossings)
        for widget in (self.balanced, self.split):
            self.form.setRowVisible(widget, format is Format.DATASET)
        listed = "From the labels, else the model." if crossings else "With authors and notes."
        self.explain(_ABOUT.get(format, listed))

    def _fill_range(self, name: str) -> None:
        if name in self._ranges:
            span = self._ranges[name]
            self.start.setText(utc.show(span[0]) if span else "")
            self.stop.setText(utc.show(span[1]) if span else "")

    def _span(self) -> tuple[int, int]:
        if span := self._ranges.get(self.range.currentText()):
            return span
        first, last = self.start.text().strip(), self.stop.text().strip()
        start = utc.parse(first, self._session.viewport.start) if first else utc.EARLIEST
        stop = utc.parse(last, max(start, self._session.viewport.start)) if last else utc.LATEST
        if stop <= start:
            raise LabelerError("the stop is not after the start")
        return start, stop

    def _chosen_labels(self) -> str:
        if self.only_checked.isChecked():
            return CHECKED
        if kinds := [origin for origin, box in self.origins.items() if box.isChecked()]:
            return ",".join(kinds)
        raise LabelerError("choose at least one kind of label")

    def _wanted(self) -> Export:
        (format, crossings), output = self._choice, self.path.value(self._usual_path().parent)
        if not output.suffix and not output.is_dir():
            output = output.with_suffix(format.suffixes[0])
        whole, dataset = self.range.currentIndex() == 0, format is Format.DATASET
        return Export(
            output,
            format.name,
            *self._span(),
            probe=None if whole and format in LISTS else self._session.probe,
            labels=ALL_LABELS if crossings else self._chosen_labels(),
            overwrite=True,
            crossings=crossings,
            keep_gaps=self.keep_gaps.isChecked(),
            balanced=dataset and self.balanced.isChecked(),
            split=parse_split(self.split.text()) if dataset else Export.split,
        )

    def _export(self) -> None:
        wanted = self._wanted()
        check(self._session.project, wanted)
        if not (existing := replaced_by(wanted)):
            self._start(wanted, overwrite=False)
            return
        more = f", with {len(existing) - 1} more," if len(existing) > 1 else ""
        box = QMessageBox(QMessageBox.Icon.Question, "Export", "", parent=self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"{existing[0]}{more} exists already. Replace it?")
        box.addButton("&Replace", QMessageBox.ButtonRole.AcceptRole)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
        box.accepted.connect(lambda: self._start(wanted, overwrite=True))
        box.open()

    def _start(self, wanted: Export, overwrite: bool) -> None:
        session = self._session
        remember_output(wanted.output)
        arguments = vars(wanted) | {"overwrite": overwrite, "project": session.project.folder}
        session.jobs.start("export", "Exporting", **arguments).succeeded.connect(
            session.status_message.emit
        )
        self.accept()
