"""The baseline that knows nothing of the content: the training videos' mean curve."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from viewcurve.models.base import Arrays, Fitted, Lesson, Model, Predictor
from viewcurve.spans import Spans


class Position(Model):
    """Videos are stretched to one length, so a long one counts no more than a short one."""

    kind: ClassVar[str] = "position"
    min_features: ClassVar[int] = 0

    bins: int = Field(100, ge=1, le=100_000)

    def fit(self, lesson: Lesson) -> Fitted:
        curves = np.array(
            [
                episode.labels.aligned(
                    Spans.regular(self.bins, episode.duration_s / self.bins)
                ).values
                for episode in lesson.train
                if episode.labels
            ]
        )
        known = np.flatnonzero(~np.isnan(curves).all(axis=0))
        middles = (known + 0.5) / self.bins
        return Fitted({"positions": middles, "curve": np.nanmean(curves[:, known], axis=0)})

    def predictor(self, arrays: Arrays) -> Predictor:
        return lambda inputs: np.interp(inputs.positions, arrays["positions"], arrays["curve"])
