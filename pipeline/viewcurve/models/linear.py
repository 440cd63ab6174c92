"""Linear baselines: ridge, and PCA then LassoLarsCV. Both are tuned on folds of videos.

They hold one video at a time: all that they need of a fold is the Gram matrix of its rows.
"""

from collections.abc import Sequence
from itertools import compress
from typing import ClassVar

import numpy as np
from pydantic import Field
from scipy import linalg, ndimage

from viewcurve.episodes import Episode, Inputs
from viewcurve.models import scaling
from viewcurve.models.base import Arrays, Fitted, Lesson, Model, Predictor
from viewcurve.spans import Array

_KNOTS = np.linspace(0, 1, 11)  # position enters as a piecewise-linear curve through these
_PENALTIES = np.logspace(4, -4, 17)  # times the mean of the Gram matrix's diagonal
_SMOOTHING = (0.0, 0.5, 1.0, 2.0, 4.0, 8.0)  # a Gaussian's sigma, in steps


class _Linear(Model):
    folds: int = Field(4, ge=2)

    def predictor(self, arrays: Arrays) -> Predictor:
        def predict(inputs: Inputs) -> Array:
            scores = _design(arrays, inputs) @ arrays["weights"] + arrays["intercept"]
            return _smooth(scores, arrays["smoothing"].item())

        return predict

    def _start(self, lesson: Lesson) -> tuple[Arrays, list[Sequence[Episode]]]:
        """What `_design` needs, the intercept, and the training videos in folds."""
        fold_of = lesson.folds(self.folds)
        arrays = scaling.fit(episode.load() for episode in lesson.train)
        arrays["per_video"] = np.array([lesson.per_video])
        labels = np.concatenate([e.labels.values for e in lesson.train if e.labels])
        arrays["intercept"] = np.array([np.nanmean(labels)])
        return arrays, [
            list(compress(lesson.train, fold_of == fold)) for fold in np.unique(fold_of)
        ]


class Ridge(_Linear):
    """Ridge regression, smoothed over time."""

    kind: ClassVar[str] = "linear"

    def fit(self, lesson: Lesson) -> Fitted:
        arrays, folds = self._start(lesson)
        grams = [_gram(arrays, fold)[0] for fold in folds]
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
        errors = np.zeros((len(_SMOOTHING), len(tried)))
        for fold, weights in zip(folds, np.transpose(tried, (1, 2, 0)), strict=True):
            for inputs in (episode.load() for episode in fold):
                scores = _design(arrays, inputs) @ weights + arrays["intercept"]
                misses = np.array([_smooth(scores, s) - inputs.target[:, None] for s in _SMOOTHING])
                errors += np.nansum(np.square(misses), axis=1)
        smoothing, best = np.unravel_index(errors.argmin(), errors.shape)

        sigma, penalty = _SMOOTHING[smoothing], float(penalties[best])
        arrays |= {"weights": _solve(total, penalty), "smoothing": np.array([sigma])}
        return Fitted(arrays, {"penalty": penalty, "smoothing_steps": sigma})


class LassoLars(_Linear):
    kind: ClassVar[str] = "lasso_lars"

    components: int = Field(256, ge=1)

    def fit(self, lesson: Lesson) -> Fitted:
        from sklearn.linear_model import LassoLarsCV
        from sklearn.model_selection import PredefinedSplit

        arrays, folds = self._start(lesson)
        grams, counts = zip(*(_gram(arrays, fold) for fold in folds), strict=True)
        # The design's columns are centred already, so the Gram matrix's eigenvectors are the PCA.
        total = sum(grams[1:], grams[0])[:-1, :-1]
        top = max(len(total) - self.components, 0), len(total) - 1
        variances, axes = linalg.eigh(total, subset_by_index=top)
        axes = axes[:, variances > 1e-5 * variances[-1]]

        # Least squares cannot tell a fold's rows from a few with the same Gram matrix.
        with_target = linalg.block_diag(axes, 1)
        rows = np.vstack([_square_root(with_target.T @ gram @ with_target) for gram in grams])
        rows *= np.sqrt(len(rows) / sum(counts))
        fold_of = np.arange(len(folds)).repeat(len(rows) // len(folds))
        lasso = LassoLarsCV(cv=PredefinedSplit(fold_of), fit_intercept=False)
        lasso.fit(rows[:, :-1], rows[:, -1])
        arrays |= {"weights": (axes @ lasso.coef_).astype(np.float32), "smoothing": np.zeros(1)}
        kept = int(np.count_nonzero(lasso.coef_))
        return Fitted(arrays, {"penalty": float(lasso.alpha_), "components_kept": kept})


def _design(arrays: Arrays, inputs: Inputs) -> Array:
    """A row for each step: every feature at about unit length, then the position."""
    blocks = []
    for track, block in zip(inputs.tracks, scaling.apply(arrays, inputs), strict=True):
        if arrays["per_video"].item() and track.present.any():
            block[track.present] -= block[track.present].mean(axis=0)
        blocks.append(block / np.sqrt(block.shape[1]))
    hats = np.maximum(1 - np.abs(inputs.positions[:, None] - _KNOTS) / _KNOTS[1], 0)
    return np.hstack([*blocks, hats - 1 / len(_KNOTS)], dtype=np.float32)


def _gram(arrays: Arrays, episodes: Sequence[Episode]) -> tuple[Array, int]:
    """Z'Z and the number of rows, where Z is the labelled design with the target beside it."""
    lower, count = None, 0
    for inputs in (episode.load() for episode in episodes):
        target = inputs.target[:, None] - arrays["intercept"]
        z = np.hstack([_design(arrays, inputs), target], dtype=np.float32)[~np.isnan(inputs.target)]
        lower = linalg.blas.ssyrk(1, z.T, beta=lower is not None, c=lower, lower=1, overwrite_c=1)
        count += len(z)
    return np.asarray(lower) + np.tril(np.asarray(lower), -1).T, count


def _solve(gram: Array, penalty: float) -> Array:
    penalised = gram[:-1, :-1].copy(order="F")
    penalised[np.diag_indices_from(penalised)] += penalty
    factor = linalg.cho_factor(penalised, lower=True, overwrite_a=True, check_finite=False)
    return np.asarray(linalg.cho_solve(factor, gram[:-1, -1], check_finite=False))


def _squared_error(gram: Array, weights: Array) -> float:
    """Less the target's own sum of squares, which would drown the differences."""
    return float(weights @ (gram[:-1, :-1] @ weights - 2 * gram[:-1, -1]))


def _square_root(gram: Array) -> Array:
    values, vectors = linalg.eigh(gram)
    return np.asarray((vectors * np.sqrt(values.clip(0))).T)


def _smooth(scores: Array, sigma: float) -> Array:
    return ndimage.gaussian_filter1d(scores, sigma, axis=0, mode="nearest") if sigma else scores
