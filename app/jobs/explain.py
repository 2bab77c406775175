import base64
import io
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from app.jobs.reporter import Reporter
from classifier.explanation.saliency import explain
from classifier.models.catalogue import choose
from classifier.models.inputs import Ions
from labeler.ions import Distributions, Spectra
from labeler.project.project import Project


def question(model_hash: str, ions: Ions) -> dict[str, Any]:
    """A request for `answer_questions`."""
    packed = io.BytesIO()
    np.savez(packed, **asdict(ions))
    return {"model": model_hash, "ions": base64.b64encode(packed.getvalue()).decode()}


def answer_questions(reporter: Reporter, project: str, model: str) -> None:
    """Keep the networks loaded, and explain one sample after another."""
    from classifier.models.inference import Predictor

    with Project(Path(project)) as opened:
        predictors = {each.hash: Predictor(each) for each in choose(model, opened).models}
    for request in iter(reporter.requests.get, None):
        arrays = np.load(io.BytesIO(base64.b64decode(request["ions"])))
        ions = (Distributions if "psd" in arrays else Spectra)(**arrays)
        found = explain(predictors[request["model"]], ions)
        reporter.send("answer", found and asdict(found))
