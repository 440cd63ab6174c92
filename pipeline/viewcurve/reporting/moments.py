"""A curve's strongest and weakest moments."""

from dataclasses import dataclass

import numpy as np
from scipy import signal

from viewcurve.spans import Array, Curve, Spans


@dataclass(frozen=True)
class Moment:
    start_s: float
    end_s: float
    score: float


def extremes(curve: Curve, count: int = 3) -> tuple[list[Moment], list[Moment]]:
    """The highest peaks above the curve's mean, and the deepest dips below it."""
    duration_s = float(curve.spans.end_s.max())
    length_s = float(np.clip(duration_s // 20, 1, 10))
    starts_s = np.arange(max(duration_s - length_s, 0) // 1 + 1)
    scores = curve.aligned(Spans(starts_s, starts_s + length_s)).values.round(9)

    def highest(heights: Array) -> list[Moment]:
        # A ripple on the side of a peak is no moment of its own.
        apart = {"distance": length_s + 1, "prominence": heights.std() / 2}
        peaks = signal.find_peaks(np.pad(heights, 1, "minimum"), height=1e-9, **apart)[0] - 1
        best = peaks[np.argsort(-heights[peaks], kind="stable")][:count]
        return [Moment(starts_s[at], starts_s[at] + length_s, scores[at]) for at in best]

    heights = np.nan_to_num(scores - np.nanmean(scores))
    return highest(heights), highest(-heights)
