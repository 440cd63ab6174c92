"""A trained run: what it takes in, what it learnt, and its folder on disk.

The folder is self-contained and holds no code: `run.json`, `arrays.safetensors`, any
extractor's unpublished `weights`, and for an ensemble its members' folders.
"""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from viewcurve import files, settings
from viewcurve.audience.kinds import Kind
from viewcurve.episodes import Episode
from viewcurve.errors import InputError
from viewcurve.models import registry
from viewcurve.models.base import Fitted, Model, Predictor
from viewcurve.models.vocabulary import Vocabulary, words_in
from viewcurve.spans import Array, Curve

FORMAT_VERSION = 1
MANIFEST = "run.json"
_ARRAYS = "arrays.safetensors"
_WORDS = "vocabulary of "


@dataclass(frozen=True)
class Input:
    """A feature as the run was fed it. There is no recipe for one that we did not extract."""

    name: str
    width: int
    row_s: list[float]  # the shortest and longest typical row of any video
    recipe: dict[str, Any] | None


@dataclass(frozen=True)
class Task:
    """What a run's scores are."""

    kind: Kind
    mean: float = 0  # with `spread`, from what the model predicts to the label's own units
    spread: float = 1
    of_files: bool = False  # whether each shot was a file of its own


@dataclass(frozen=True)
class Single:
    model: Model
    inputs: Sequence[Input]
    task: Task
    target: dict[str, Any]
    fitted: Fitted
    vocabularies: Mapping[str, Vocabulary] = field(default_factory=dict)  # by feature
    weights: Mapping[str, Path] = field(default_factory=dict)  # files, by their place in the folder

    @cached_property
    def _predictor(self) -> Predictor:
        return self.model.predictor(self.fitted.arrays)

    def predict(self, episode: Episode) -> Curve:
        inputs = episode.using(self._names, self.vocabularies).load()
        scores = np.asarray(self._predictor(inputs), float)
        return Curve(inputs.steps, scores * self.task.spread + self.task.mean)

    def of_members(self, episode: Episode) -> dict[str, Array]:
        """The scores of the models within this one, if it has any."""
        if not (members := self.model.members(self.fitted.arrays, self._names)):
            return {}
        inputs = episode.using(self._names, self.vocabularies).load()
        return {name: predict(inputs) for name, predict in members.items()}

    @property
    def _names(self) -> list[str]:
        return [feature.name for feature in self.inputs]


@dataclass(frozen=True)
class Ensemble:
    """The mean of its members' curves."""

    members: Mapping[str, "Run"]

    @property
    def task(self) -> Task:
        return next(iter(self.members.values())).task

    @property
    def inputs(self) -> Sequence[Input]:
        return list({i.name: i for run in self.members.values() for i in run.inputs}.values())

    def predict(self, episode: Episode) -> Curve:
        curves = [run.predict(episode) for run in self.members.values()]
        steps = max((curve.spans for curve in curves), key=len)
        return Curve(steps, np.nanmean([curve.aligned(steps).values for curve in curves], axis=0))


Run = Single | Ensemble


def save(run: Run, folder: Path) -> None:
    """Whole or not at all. A run that is there already is replaced."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        _write(run, made := Path(scratch, "new"))
        if (folder / MANIFEST).exists():
            folder.rename(Path(scratch, "old"))
        made.replace(folder)


def _write(run: Run, folder: Path) -> None:
    manifest: dict[str, Any] = {"format_version": FORMAT_VERSION}
    if isinstance(run, Ensemble):
        for name, member in run.members.items():
            _write(member, folder / "members" / name)
        manifest |= {"model": "ensemble", "members": list(run.members)}
    else:
        words = {_WORDS + name: known.centres for name, known in run.vocabularies.items()}
        arrays = {name: np.ascontiguousarray(a) for name, a in (run.fitted.arrays | words).items()}
        for name, file in run.weights.items():
            with files.replacing(folder / name) as scratch:
                shutil.copyfile(file, scratch)
        with files.replacing(folder / _ARRAYS) as scratch:
            scratch.write_bytes(safetensors.save(arrays))
        manifest |= {
            "model": run.model.kind,
            "settings": run.model.model_dump(),
            "task": vars(run.task),
            "target": run.target,
            "features": [vars(feature) for feature in run.inputs],
            "training": run.fitted.notes,
        }
    files.write_json(folder / MANIFEST, manifest)


def load(folder: Path) -> Run:
    try:
        manifest = files.read_json(folder / MANIFEST)
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was saved by a newer viewcurve. Upgrade this one.")
        if manifest["model"] == "ensemble":
            if not all(map(settings.is_name, manifest["members"])):
                raise ValueError("a member lies outside it")
            return Ensemble({name: load(folder / "members" / name) for name in manifest["members"]})
        inputs = [Input(**feature) for feature in manifest["features"]]
        names = [feature.name for feature in inputs]
        model = registry.named(manifest["model"], manifest["settings"], names, str(folder))
        arrays = safetensors.load_file(folder / _ARRAYS)
        words = {
            i.name: Vocabulary(arrays.pop(_WORDS + i.name)) for i in inputs if words_in(i.recipe)
        }
        carried = (file for file in folder.glob("weights/**/*") if file.is_file())
        weights = {file.relative_to(folder).as_posix(): file for file in carried}
        task, fitted = Task(**manifest["task"]), Fitted(arrays, manifest["training"])
        return Single(model, inputs, task, manifest["target"], fitted, words, weights)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise InputError(
            f"{folder} is not a whole trained run ({error}). Copy or train it again."
        ) from None
