"""Marking, on the sample at the cursor, the cells that drove the model's prediction."""

from typing import Any

from PyQt6.QtCore import QObject

from app.jobs.explain import question
from app.window.distribution.reader import CursorSample
from app.window.distribution.view import DistributionView, model_for
from app.window.state.jobs import Job
from app.window.state.session import Session
from classifier.explanation.saliency import Explanation
from classifier.models.catalogue import Choice, chosen_name
from classifier.models.files import Model
from classifier.models.inputs import Ions
from labeler.ions import Distributions


class Why(QObject):
    """The models stay loaded in a process of their own, which has one question at a time."""

    def __init__(self, session: Session, at_cursor: CursorSample, view: DistributionView) -> None:
        super().__init__(session)
        self._session, self._at_cursor, self._view = session, at_cursor, view
        self.explanation: Explanation | None = None
        self._on = False
        self._job: Job | None = None
        self._loaded: Choice | None = None
        self._wanted: tuple[Model, Ions] | None = None
        self._asked: tuple[Model, Ions] | None = None
        self._about: object = None
        at_cursor.changed.connect(self._follow)
        session.refreshed.connect(self._follow)
        session.closing.connect(self._close)

    def switch(self, on: bool) -> None:
        self._on, self._about, self._wanted = on, None, None
        self._view.caption.setVisible(on)
        self._show_caption("")
        self._follow()

    def _show_caption(self, text: str) -> None:
        self.explanation = None
        self._view.caption.setText(text)
        self._view.mark(())

    def _follow(self) -> None:
        session, found, choice = self._session, self._at_cursor.sample, self._session.choice
        about = session.probe, found and (found.span, type(found.ions)), choice
        if not self._on or about == self._about or not self._at_cursor.arrived:
            return
        self._about, self._wanted = about, None
        if not found or not choice or (sample := session.cursor_sample) is None:
            self._show_caption(session.model_error)
            return
        distribution = found.ions if isinstance(found.ions, Distributions) else None
        model = model_for(choice, bool(distribution))
        part = slice(sample, sample + 1)
        ions = distribution if model.needs_distributions else session.timeline.spectra(part)
        if not ions:
            self._show_caption(
                f"The model '{model.name}' cannot classify this sample without its distribution."
            )
            return
        if choice != self._loaded:
            self._start(choice)
        self._wanted = model, ions
        self._view.mark(())
        self.explanation = None
        self._ask()

    def _start(self, choice: Choice) -> None:
        if self._job:
            self._job.reported.disconnect()
            self._job.cancel()
        self._asked = None
        self._show_caption("Loading the model…")
        project = self._session.project
        arguments = {"project": project.folder, "model": chosen_name(project)}
        self._job, self._loaded = Job(self, "explain", "Explaining", arguments), choice
        self._job.reported.connect(self._take)
        self._job.failed.connect(self._fail)
        self._job.ended.connect(self._job.deleteLater)

    def _ask(self) -> None:
        if self._job and self._wanted and not self._asked:
            self._asked = model, ions = self._wanted
            self._job.send(question(model.hash, ions))

    def _take(self, _: str, answer: dict[str, Any] | None) -> None:
        asked, self._asked = self._asked, None
        if not asked or asked is not self._wanted:
            self._ask()
        elif answer:
            self.explanation = found = Explanation(**answer)
            self._view.caption.setText(_in_words(asked[0], found))
            self._view.mark(found.blocks)
        else:
            self._show_caption("This sample is empty or damaged, so it has no prediction.")

    def _fail(self, text: str) -> None:
        self._job = self._loaded = self._asked = None
        self._show_caption(text)

    def _close(self) -> None:
        for job in self.findChildren(Job):
            job.blockSignals(True)
            job.stop_now()


def _in_words(model: Model, found: Explanation) -> str:
    prediction = (
        f"On this sample alone, '{model.name}' gives {found.token} {found.probability:.2f}."
    )
    if found.instead == found.token:
        return (
            f"{prediction} It is still {found.without:.2f} without the ions marked green, "
            "so it depends on many cells, or on ions that are absent."
        )
    return (
        f"{prediction} Without the ions marked green that is {found.without:.2f}, and "
        f"{found.instead} wins; without as many other cells, {found.without_others:.2f}."
    )
