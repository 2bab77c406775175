"""What the analysis views share."""

from dataclasses import dataclass

from app.window.analysis.highlight import Highlight
from app.window.analysis.player import Player
from app.window.distribution.pane import SamplePane
from app.window.review.state import Review
from app.window.state.session import Session


@dataclass(frozen=True)
class AnalysisContext:
    session: Session
    pane: SamplePane
    review: Review
    highlight: Highlight
    player: Player
