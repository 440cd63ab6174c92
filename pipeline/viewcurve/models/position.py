"""The baseline that knows nothing of the content: the training videos' mean curve."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from viewcurve.audience import trend
from viewcurve.models.base import Arrays, Fitted, Lesson, Model, Predictor
from viewcurve.spans import Array

_KNOTS = np.linspace(0, 1, 11)


class Position(Model):
    kind: ClassVar[str] = "position"
    min_features: ClassVar[int] = 0

    bins: int = Field(trend.BINS, ge=1, le=100_000)

    def fit(self, lesson: Lesson) -> Fitted:
        curves = ((e.labels, e.duration_s) for e in lesson.train if e.labels)
        positions, curve = trend.fit(curves, self.bins)
        return Fitted({"positions": positions, "curve": curve})

    def predictor(self, arrays: Arrays) -> Predictor:
        return lambda inputs: np.interp(inputs.positions, arrays["positions"], arrays["curve"])


def hats(positions: Array) -> Array:
    """Position as columns for other models: any weights on them make a piecewise-linear curve."""
    heights = np.maximum(1 - np.abs(positions[:, None] - _KNOTS) / _KNOTS[1], 0)
    return np.asarray(heights - 1 / len(_KNOTS), np.float32)
