"""What position in the video says by itself: the mean curve of some videos."""

from collections.abc import Iterable

import numpy as np

from viewcurve.spans import Array, Curve, Spans

BINS = 100


def fit(curves: Iterable[tuple[Curve, float]], bins: int = BINS) -> tuple[Array, Array]:
    """Positions and values to interpolate between, from curves and their videos' durations.

    Videos are stretched to one length, so a long one counts no more than a short one.
    """
    binned = np.array(
        [curve.aligned(Spans.regular(bins, length_s / bins)).values for curve, length_s in curves]
    )
    known = np.flatnonzero(~np.isnan(binned).all(axis=0))
    return (known + 0.5) / bins, np.nanmean(binned[:, known], axis=0)


def positions(spans: Spans, duration_s: float | Array) -> Array:
    """Each span's middle, from 0 at the video's start to 1 at its end."""
    return np.asarray(np.minimum((spans.start_s + spans.end_s) / 2 / duration_s, 1))
