"""Ridge regression, smoothed over time and tuned on folds of videos.

It holds one video at a time: all that it needs of a fold is the Gram matrix of its rows.
"""

from collections.abc import Sequence
from itertools import compress
from typing import ClassVar

import numpy as np
from pydantic import Field
from scipy import linalg, ndimage

from viewcurve.episodes import Episode, Film, Inputs
from viewcurve.models import position, scaling
from viewcurve.models.base import Arrays, Fitted, Lesson, Model, Predictor
from viewcurve.spans import Array

_PENALTIES = np.logspace(4, -4, 17)  # times the mean of the Gram matrix's diagonal
_SMOOTHING = (0.0, 0.5, 1.0, 2.0, 4.0, 8.0)  # a Gaussian's sigma, in steps


class Ridge(Model):
    kind: ClassVar[str] = "linear"

    folds: int = Field(4, ge=2)

    def fit(self, lesson: Lesson) -> Fitted:
        fold_of = lesson.folds(self.folds)
        folds = [list(compress(lesson.train, fold_of == fold)) for fold in np.unique(fold_of)]
        arrays = scaling.fit(episode.load() for episode in lesson.train)
        arrays["per_video"] = np.array([lesson.per_video])
        labels = np.concatenate([e.labels.values for e in lesson.train if e.labels])
        arrays["intercept"] = np.array([np.nanmean(labels)])
        grams = [_gram(arrays, fold) for fold in folds]
        total = sum(grams[1:], grams[0])
        penalties = _PENALTIES * total.diagonal()[:-1].mean()

        # The Gram matrices tell how far down the penalties are worth trying. Smoothing does not
        # show in them, so one more pass over the videos chooses it, together with the penalty.
        tried, unsmoothed = [], []
        for penalty in penalties:
            tried.append([_solve(total - gram, penalty) for gram in grams])
            unsmoothed.append(sum(map(_squared_error, grams, tried[-1])))
            if len(tried) - np.argmin(unsmoothed) > 2:  # worse twice running
                break
        sigmas = (0.0,) if isinstance(lesson.train[0], Film) else _SMOOTHING  # files have no order
        errors = np.zeros((len(sigmas), len(tried)))
        for fold, weights in zip(folds, np.transpose(tried, (1, 2, 0)), strict=True):
            for inputs in (episode.load() for episode in fold):
                scores = _design(arrays, inputs) @ weights + arrays["intercept"]
                misses = np.array([_smooth(scores, s) - inputs.target[:, None] for s in sigmas])
                errors += np.nansum(np.square(misses), axis=1)
        smoothing, best = np.unravel_index(errors.argmin(), errors.shape)

        sigma, penalty = sigmas[smoothing], float(penalties[best])
        arrays |= {"weights": _solve(total, penalty), "smoothing": np.array([sigma])}
        return Fitted(arrays, {"penalty": penalty, "smoothing_steps": sigma})

    def predictor(self, arrays: Arrays) -> Predictor:
        def predict(inputs: Inputs) -> Array:
            scores = _design(arrays, inputs) @ arrays["weights"] + arrays["intercept"]
            return _smooth(scores, arrays["smoothing"].item())

        return predict


def _design(arrays: Arrays, inputs: Inputs) -> Array:
    """A row for each step: every feature at about unit length, then the position."""
    blocks = scaling.apply(arrays, inputs, centred=arrays["per_video"].item())
    units = [block / np.sqrt(block.shape[1]) for block in blocks]
    return np.hstack([*units, position.hats(inputs.positions)], dtype=np.float32)


def _gram(arrays: Arrays, episodes: Sequence[Episode]) -> Array:
    """Z'Z, where Z is the labelled design with the target beside it."""
    lower = None
    for inputs in (episode.load() for episode in episodes):
        target = inputs.target[:, None] - arrays["intercept"]
        z = np.hstack([_design(arrays, inputs), target], dtype=np.float32)[~np.isnan(inputs.target)]
        lower = linalg.blas.ssyrk(1, z.T, beta=lower is not None, c=lower, lower=1, overwrite_c=1)
    return np.asarray(np.asarray(lower) + np.tril(np.asarray(lower), -1).T)


def _solve(gram: Array, penalty: float) -> Array:
    penalised = gram[:-1, :-1].copy(order="F")
    # The position's columns sum to 0, and on millions of rows rounding outweighs a small penalty.
    penalised[np.diag_indices_from(penalised)] += penalty + 1e-4 * penalised.diagonal()
    factor = linalg.cho_factor(penalised, lower=True, overwrite_a=True, check_finite=False)
    return np.asarray(linalg.cho_solve(factor, gram[:-1, -1], check_finite=False))


def _squared_error(gram: Array, weights: Array) -> float:
    """Less the target's own sum of squares, which would drown the differences."""
    return float(weights @ (gram[:-1, :-1] @ weights - 2 * gram[:-1, -1]))


def _smooth(scores: Array, sigma: float) -> Array:
    return ndimage.gaussian_filter1d(scores, sigma, axis=0, mode="nearest") if sigma else scores
