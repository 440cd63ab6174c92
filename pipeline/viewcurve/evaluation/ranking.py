"""Metrics of one film's ranked shots, as `f(hits)`: whether each, from the top, is a positive.

A film with no positive scores 0, as in trec_eval.
"""

import posixpath
from urllib.parse import quote

import numpy as np
import pandas as pd

from viewcurve.spans import Array


def names(film: pd.DataFrame) -> list[str]:
    """What its shots are called in a run file, up to the extension. Ties go by these."""
    if film["video"].duplicated().any():
        times = film[["start_s", "end_s"]].to_numpy()
        return [f"{start_s:.10g}-{end_s:.10g}." for start_s, end_s in times]
    folder = posixpath.commonpath([posixpath.dirname(id) for id in film["video"]])
    return [quote(id.removeprefix(f"{folder}/")) + "." for id in film["video"]]


def hits(truth: Array, predicted: Array) -> Array:
    """Best first. As in trec_eval, scores are compared in float32, and the later wins a tie."""
    return np.asarray(truth[np.argsort(predicted.astype(np.float32), kind="stable")[::-1]] > 0)


def average_precision(hits: Array, cutoff: int | None = None) -> float:
    """With a cutoff too, it divides by all positives: trec_eval's `map_cut`."""
    return float(_precisions(hits[:cutoff]) @ hits[:cutoff] / max(hits.sum(), 1))


def trapezoid_precision(hits: Array) -> float:
    """The area under precision over recall by trapezoids, starting from a precision of 1."""
    precisions = np.concatenate([[1], _precisions(hits)])
    return float((precisions[:-1] + precisions[1:]) / 2 @ hits / max(hits.sum(), 1))


def _precisions(hits: Array) -> Array:
    return np.asarray(hits.cumsum() / np.arange(1, len(hits) + 1))
