"""How well a curve finds a video's highlights, as the Mr. HiSum benchmark measures it."""

import math

import numpy as np

from viewcurve.evaluation.metrics import is_constant
from viewcurve.spans import Array, Curve, Spans

_SEGMENT_S = 5


def means(spans: Spans, truth: Array, predicted: Array) -> tuple[Array, Array]:
    """Both curves over the labelled part of each 5 s segment that has one."""
    segments = Spans.regular(math.ceil(spans.end_s.max() / _SEGMENT_S), _SEGMENT_S)
    true, scores = (
        Curve(spans, np.where(np.isnan(truth), np.nan, values)).aligned(segments).values
        for values in (truth, predicted)
    )
    known = ~np.isnan(true)
    return true[known].round(9), scores[known].round(9)  # so that ties stay ties


def top_precision(truth: Array, predicted: Array, percent: int) -> float | None:
    """Average precision, where the positives are that share of the segments, rounded down.

    Of equal true values the earlier are the positives. Equal scores share one precision.
    """
    if not (count := len(truth) * percent // 100) or is_constant(truth):
        return None
    of_top = np.sort(-predicted[np.argsort(-truth, kind="stable")[:count]])
    found, taken = (
        np.searchsorted(among, of_top, "right") for among in (of_top, np.sort(-predicted))
    )
    return float(np.mean(found / taken))
