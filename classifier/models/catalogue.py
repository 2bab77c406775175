"""Which models there are, and which one classifies which file. No Keras here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import resources
from classifier.models.context import ContextStage
from classifier.models.files import ARCHITECTURES, Model, read_model
from classifier.models.keras2 import read_keras2
from labeler.archive.files import DataFile, IonSlot
from labeler.classes import DEFAULT_CLASSES, UNK, RegionClass
from labeler.errors import LabelerError
from labeler.predictions.predictions import ModelId, Part, cached_parts
from labeler.project.project import Project

AUTO: Final = "auto"
"""`compact` on distributions, or `spectrum` where there are only moments, and then context."""
CONTEXT_FILE: Final = resources.MODELS / "context.json"
STARTING_POINTS: Final = ("bundled", "scratch")
"""What training takes in place of a model's name, so no model may have these names."""
_SETTING: Final = "model"


def model_names(project: Project | None = None) -> list[str]:
    """`auto`, the bundled models, then those that a project keeps."""
    return [AUTO, *ARCHITECTURES, *(own_model_names(project) if project else ())]


def own_model_names(project: Project) -> list[str]:
    """The kept models, without the copies of bundled ones that accepting labels makes."""
    return [name for kept in project.models.all() if (name := _name_of(kept)) not in ARCHITECTURES]


def _name_of(kept: ModelId) -> str:
    stem = kept.name.removesuffix(f"-{kept.sha256[:6]}")
    return stem if stem in ARCHITECTURES and open_model(stem).hash == kept.sha256 else kept.name


def open_model(name: str | Path, project: Project | None = None) -> Model:
    """A bundled model by name, a kept one by name or short hash, or a `.keras` or `.h5` file."""
    if str(name).lower() in ARCHITECTURES:
        return _read(resources.MODELS / f"{str(name).lower()}.keras")
    for kept in project.models.all() if project else ():
        if project and str(name).lower() in (kept.name.lower(), kept.short_hash):
            return replace(_read(project.models.file(kept)), name=kept.name)
    if not (path := Path(name).expanduser()).is_file():
        names = ", ".join(model_names(project))
        raise LabelerError(
            f"There is no model '{name}'. Name a .keras or .h5 file, or one of: {names}"
        )
    return _read(path)


def _read(path: Path) -> Model:
    return read_keras2(path) if path.suffix.lower() in (".h5", ".hdf5") else read_model(path)


def keep(project: Project, model: Model) -> str:
    """Copy a model into a project, under a name that no other has. Returns that name."""
    return _name_of(project.models.keep(_free_name(project, model.id), model.path))


def keep_trained(project: Project, model: Model) -> tuple[str, str | None]:
    """Keep a newly trained model under its own name. An earlier one of that name gains its hash.

    Returns the model's name, and the new name of the earlier one, if any. Where the earlier one was
    the project's choice it remains so, because proposals change only when a person asks for that.
    """
    renamed = None
    with project.database.transaction():
        for earlier in project.models.all():
            if earlier.name.lower() == model.name.lower() and earlier.sha256 != model.hash:
                renamed = _free_name(project, earlier)
                project.models.rename(earlier, renamed)
                if chosen_name(project).lower() == earlier.name.lower():
                    switch_model(project, renamed)
        return keep(project, model), renamed


def _free_name(project: Project, model: ModelId) -> str:
    taken = {name.lower() for name in (*model_names(project), *STARTING_POINTS)}
    names = model.name, f"{model.name}-{model.sha256[:6]}", model.sha256
    return next(name for name in names if name.lower() not in taken)


@dataclass(frozen=True)
class Choice:
    """The models that classify distribution files and moments files."""

    for_distributions: Model
    for_moments: Model | None
    context: ContextStage | None = None
    """The second stage. Only `auto` has one."""

    @property
    def models(self) -> list[Model]:
        return list(dict.fromkeys(filter(None, (self.for_distributions, self.for_moments))))

    def classes(self, known: Sequence[RegionClass] = DEFAULT_CLASSES) -> tuple[RegionClass, ...]:
        """The regions, UNK, and the own classes that these models predict, as `known` has them."""
        outputs = {
            token: parent
            for model in self.models
            for token, parent in zip(model.card.classes, model.card.parents, strict=True)
        }
        tokens, last = {each.token for each in known}, max(each.code for each in known)
        new = enumerate((token for token in outputs if token not in tokens), last + 1)
        colours = {each.code: each.colour for each in known}
        return (
            *(each for each in known if each.token in outputs or each.code == UNK),
            *(RegionClass(code, t, t, colours[outputs[t]], "", outputs[t]) for code, t in new),
        )

    def candidates(self, slot: IonSlot) -> list[tuple[DataFile, Model]]:
        """The slot's files that can be classified, each with its model, the preferred one first."""
        pairs = [(slot.dist, self.for_distributions), (slot.moms, self.for_moments)]
        if not self.for_distributions.needs_distributions:
            pairs.reverse()  # The same spectra, for a fortieth of the reading.
        return [(file, model) for file, model in pairs if file and model]

    def cached(self, slots: Iterable[IonSlot]) -> list[Part]:
        """What has been predicted already for these slots."""
        pairs = (pair for slot in slots for pair in self.candidates(slot))
        return cached_parts((file, model.id) for file, model in pairs)


def choose(name: str | Path | None = None, project: Project | None = None) -> Choice:
    """`auto`, or one model as `open_model` finds it. With no name, the project's own choice."""
    name = name or chosen_name(project)
    if str(name).lower() == AUTO:
        stage = ContextStage.read(CONTEXT_FILE)
        return Choice(_under(stage, "compact"), _under(stage, "spectrum"), stage)
    model = open_model(name, project)
    return Choice(model, None if model.needs_distributions else model)


def _under(stage: ContextStage, name: str) -> Model:
    """A bundled model whose card also has the stage's days, so that scores leave those out."""
    model = open_model(name)
    days = tuple(sorted({*model.card.days, *stage.days}))
    return replace(model, card=replace(model.card, days=days))


def chosen_name(project: Project | None) -> str:
    return str(project.database.setting(_SETTING, AUTO)) if project else AUTO


def switch_model(project: Project, name: str) -> None:
    """Make one of `model_names` the project's choice."""
    project.database.set(_SETTING, name)
