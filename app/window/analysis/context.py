"""What the analysis views share."""

from dataclasses import dataclass

from app.window.analysis.highlight import Highlight
from app.window.crossings.state import CrossingState
from app.window.distribution.render_client import RenderClient
from app.window.state.session import Session


@dataclass(frozen=True)
class AnalysisContext:
    session: Session
    crossings: CrossingState
    highlight: Highlight
    renderer: RenderClient
