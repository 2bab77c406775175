"""The Model menu. The dialogs are imported on first use, to keep the launch short."""

from PyQt6.QtWidgets import QWidget

from app.window.models.checkpoints import Checkpoints
from app.window.models.predicting import Predicting
from app.window.shell import Shell


class ModelsFeature:
    def __init__(self, window: Shell) -> None:
        self._window = window
        self.predicting = Predicting(window)
        self._checkpoints = Checkpoints(window.session)
        train = window.add_view(
            "Model", "Train…", self._train, "Ctrl+T", group=30, icon="mdi6.school"
        )
        window.menus.add_tool(42, train, "Train")
        window.add_view("Model", "Evaluate…", self._evaluate, "Ctrl+Shift+T", group=30)
        window.add_view("Model", "Reserve days for testing…", self._reserve, group=30)

    def _train(self) -> QWidget:
        from app.window.models.train_dialog import TrainDialog

        return TrainDialog(self._window.session, self.predicting, self._checkpoints)

    def _reserve(self) -> QWidget:
        from app.window.models.reserved_days import ReservedDaysDialog

        return ReservedDaysDialog(self._window.session)

    def _evaluate(self) -> QWidget:
        from app.window.models.evaluate_view import EvaluateView

        return EvaluateView(self._window, self.predicting)
