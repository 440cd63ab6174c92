"""Ways in which a step borrows from the other steps of its video. Each takes a row a step."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, ndimage

from viewcurve.spans import Array

Filter = Callable[[Array, Array], Array]


def of_scores(ordered: bool) -> list[Filter]:
    """The forms in which the blend may take an expert's scores, given each step's keys."""
    anyhow: list[Filter] = [lambda scores, _: scores, attended]
    in_time: list[Filter] = [
        lambda scores, keys: blurred(attended(scores, keys), 1),
        lambda scores, _: blurred(scores, 2),
    ]
    return anyhow + in_time if ordered else anyhow


def blurred(rows: Array, sigma: float) -> Array:
    return np.asarray(ndimage.gaussian_filter1d(rows, sigma, axis=0, mode="nearest"))


def remembered(rows: Array, steps: float) -> Array:
    """The mean of the past, which fades by a factor of e in that many steps."""
    kept = np.exp(-1 / steps)
    bands = np.repeat(np.array([[1], [-kept]], rows.dtype), len(rows), axis=1)
    return np.asarray(linalg.solve_banded((1, 0), bands, rows) * (1 - kept), rows.dtype)


def attended(scores: Array, keys: Array) -> Array:
    """Each step takes the scores of the steps that resemble it, wherever in the video they are.

    This is attention with no softmax, so its time is linear. Means and spreads are kept.
    """
    mean, keys = scores.mean(axis=0), keys - keys.mean(axis=0)
    shared = keys @ (keys.T @ (scores - mean))
    return np.asarray(mean + shared * scores.std(axis=0) / np.maximum(shared.std(axis=0), 1e-12))
