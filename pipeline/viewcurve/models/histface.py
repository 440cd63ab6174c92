"""A heuristic for shots that needs no training: unusual colours, and a large face.

The idea is Liem's (MediaEval 2016). We could not get that formula, so this one is our own.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from viewcurve.audience.kinds import Kind
from viewcurve.episodes import Inputs
from viewcurve.models import scaling
from viewcurve.models.base import Arrays, Fitted, Lesson, Model, Predictor
from viewcurve.spans import Array


class HistFace(Model):
    kind: ClassVar[str] = "histface"
    tasks: ClassVar[tuple[Kind, ...]] = ("shot",)
    only_features: ClassVar[tuple[str, ...]] = ("hsv", "faces")

    def fit(self, lesson: Lesson) -> Fitted:
        return Fitted({})

    def predictor(self, arrays: Arrays) -> Predictor:
        return lambda inputs: _hist(inputs) + _face(inputs)

    def members(self, arrays: Arrays, features: Sequence[str]) -> dict[str, Predictor]:
        return {"hist": _hist, "face": _face}


def _hist(inputs: Inputs) -> Array:
    """How far each shot's histogram is from its film's mean."""
    shares = inputs.tracks[0].vectors.astype(float)
    return scaling.within_film(np.abs(shares - shares.mean(axis=0)).sum(axis=1).round(6))


def _face(inputs: Inputs) -> Array:
    """The side of each shot's largest face."""
    return scaling.within_film(np.sqrt(inputs.tracks[1].vectors[:, -1].astype(float)).round(6))
