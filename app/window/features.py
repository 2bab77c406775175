"""The parts that plug into the window. Each is called once with it, in this order."""

from typing import Final

FEATURES: Final = (
    "app.window.project.projects:Projects",
    "app.window.project.data_folders:install",
    "app.window.downloading:install",
    "app.window.timeline.navigation:Navigation",
    "app.window.timeline.panels:install",
    "app.window.models.predicting:Predicting",
    "app.window.review.state:Review",
    "app.window.review.parts:ReviewParts",
    "app.window.models:install",
    "app.window.distribution.pane:install",
    "app.window.exchange.feature:Exchange",
    "app.window.analysis.feature:Analysis",
    "app.window.help_sheet:install",
)
