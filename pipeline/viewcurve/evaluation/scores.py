"""Score curves: each video by itself, then the mean over videos, with pooled figures beside."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from viewcurve.audience import columns
from viewcurve.evaluation import metrics
from viewcurve.evaluation.metrics import Metrics
from viewcurve.spans import Array

Scores = dict[str, Any]


def of_curves(pairs: Sequence[tuple[Array, Array]], settings: Metrics) -> Scores:
    """For one (truth, predicted) pair a video. NaN in the truth is a span with no label.

    A video with a constant curve has no SRCC: it is left out of that mean, and counted.
    """
    pairs = [_labelled(*pair) for pair in pairs]
    each = [_of_one(*pair, settings) for pair in pairs]
    truth, predicted = map(np.concatenate, zip(*pairs, strict=True))
    pooled = _of_one(truth, predicted, settings)
    count = len(each)
    if len(truth) == count:  # whole clips, which can only be compared with each other
        each = [pooled]
    return {name: _mean(scores[name] for scores in each) for name in pooled} | {
        "videos": count,
        "constant_videos": sum(scores["srcc"] is None for scores in each) * (count // len(each)),
        "pooled": pooled,
    }


def of_table(held_out: pd.DataFrame, settings: Metrics) -> Scores:
    """For a table of spans with `target` and `score`, and perhaps single raters."""
    videos = [rows for _, rows in held_out.groupby("video")]
    pairs = [(rows[columns.TARGET].to_numpy(), rows["score"].to_numpy()) for rows in videos]
    scores = of_curves(pairs, settings)
    given = [columns.TARGET, "score", columns.POSITION, columns.TREND]
    scores["srcc_beyond_position"] = _mean(
        metrics.partial_srcc(*rows[given].dropna().to_numpy().T) for rows in videos
    )
    if raters := columns.raters(held_out):
        scores["srcc_per_rater"] = _mean(
            _mean(
                metrics.srcc(*_labelled(rows[rater].to_numpy(), rows["score"].to_numpy()))
                for rater in raters
            )
            for rows in videos
        )
    return scores


def by_part(held_out: pd.DataFrame, settings: Metrics) -> dict[str, Scores]:
    return {part: of_table(rows, settings) for part, rows in held_out.groupby("part")}


def _labelled(truth: Array, predicted: Array) -> tuple[Array, Array]:
    known = ~np.isnan(truth)
    return truth[known], predicted[known]


def _of_one(truth: Array, predicted: Array, settings: Metrics) -> Scores:
    return {
        "srcc": metrics.srcc(truth, predicted),
        "mae": metrics.mae(truth, predicted),
        "rmse": metrics.rmse(truth, predicted),
        "rmsle": metrics.rmsle(truth, predicted, settings.rmsle_shift),
    }


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None
