"""SavedModels as backbones: TensorFlow Hub's Inceptions, and any handle or folder.

A SavedModel is a program. So a trained run never brings or names one that this machine is to run:
it holds a digest, and the user supplies the model.
"""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from viewcurve import files, machine
from viewcurve.errors import InputError
from viewcurve.features.backbones import BACKBONES, UNIT, Backbone
from viewcurve.features.base import Precision
from viewcurve.features.embedding import OfPictures
from viewcurve.features.pretrained import Compile
from viewcurve.features.runtimes import in_keras
from viewcurve.features.runtimes.in_keras import Function
from viewcurve.features.weights import Hub, Weights


class SavedModel(OfPictures):
    has_sixteen_bits: ClassVar[bool] = False
    suits_openvino: ClassVar[bool] = False

    @property
    def published(self) -> Weights:
        if self.output == "logits":
            return Hub.of(self.backbone.weights.url.replace("feature_vector", "classification"))
        return self.backbone.weights

    @property
    def source(self) -> Weights:
        return Hub.of(self.weights) if self.weights and "://" in self.weights else super().source

    def recipe(self, precision: Precision) -> dict[str, Any]:
        recipe = super().recipe(precision)
        if self.weights:
            recipe["settings"]["weights"] = "own"
            note, place = _note(recipe["weights_sha256"]), str(self.source.path().resolve())
            if not note.exists() or note.read_text("utf-8") != place:
                files.write_text(note, place)
        return recipe

    def files(self) -> dict[str, Path]:
        return {}

    @classmethod
    def own_weights(cls, sha256: str, run: Path) -> Path:
        if (folder := machine.weights_folder()) and (folder / sha256).exists():
            return folder / sha256
        if _note(sha256).exists() and (place := Path(_note(sha256).read_text("utf-8"))).exists():
            return place
        raise InputError(
            f"{run} was trained with a SavedModel that this machine has not used. If you trust "
            f"it, copy it to FOLDER/{sha256} and set VIEWCURVE_WEIGHTS=FOLDER."
        )

    def function(self, path: Path, compiled: Compile) -> Function:
        from viewcurve import backend

        model, size = backend.saved_model(path), self.backbone.size

        def function(pictures: Any) -> Any:
            return model(pictures / np.float32(255)).reshape(len(pictures), -1)

        self.check_width(function(np.zeros((1, size, size, 3), np.uint8)).shape[1])
        return in_keras.in_turn(function)


KINDS = [
    SavedModel.of_backbone(name) for name, row in BACKBONES.items() if row.network == "saved_model"
]


class AnyHub(SavedModel):
    """Any model that takes RGB from 0 to 1, as TensorFlow Hub's do."""

    name: ClassVar[str] = "hub"

    weights: str = Field(min_length=1)  # a handle, or a SavedModel's folder
    size: int = Field(224, ge=1, le=4096)
    dimensions: int = Field(ge=1)  # stated, so that stored tracks are found without TensorFlow

    @property
    def backbone(self) -> Backbone:
        return Backbone("saved_model", self.size, self.dimensions, 0, 0, *UNIT, self.source)

    def check_width(self, width: int) -> None:
        if width != self.width:
            raise InputError(f"{self.weights} gives {width} numbers. Set `dimensions` to {width}.")


def _note(sha256: str) -> Path:
    """Holds the place of a SavedModel that the user has named on this machine."""
    return machine.cache_folder() / "saved_models" / sha256
