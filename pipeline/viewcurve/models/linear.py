"""Linear baselines: ridge, and PCA then LassoLarsCV. Both are tuned on folds of videos."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field
from scipy import linalg, ndimage

from viewcurve.episodes import Episode, Inputs
from viewcurve.errors import InputError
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
        """What `_design` needs, and the training videos in folds."""
        count = min(self.folds, len(lesson.train))
        if count < 2:
            raise InputError(f"{self.kind} needs two training videos or more. Label more videos.")
        arrays = scaling.fit(episode.load() for episode in lesson.train)
        arrays["per_video"] = np.array([lesson.per_video])
        return arrays, [lesson.train[fold::count] for fold in range(count)]


class Ridge(_Linear):
    """Ridge regression, smoothed over time. It holds one video at a time, whatever their number."""

    kind: ClassVar[str] = "linear"

    def fit(self, lesson: Lesson) -> Fitted:
        arrays, folds = self._start(lesson)
        intercept = np.nanmean(np.concatenate([e.labels.values for e in lesson.train if e.labels]))
        sums = [
            _normal_equations((x, y - intercept) for x, y in _labelled(arrays, fold))
            for fold in folds
        ]
        gram, moment = (sum(parts[1:], parts[0]) for parts in zip(*sums, strict=True))
        unit = gram.diagonal().mean()

        errors: dict[tuple[float, float], float] = {}
        for penalty in _PENALTIES:
            for fold, (fold_gram, fold_moment) in zip(folds, sums, strict=True):
                weights = _solve(gram - fold_gram, moment - fold_moment, penalty * unit)
                for inputs in (episode.load() for episode in fold):
                    scores = _design(arrays, inputs) @ weights + intercept
                    for sigma in _SMOOTHING:
                        error = np.nansum(np.square(_smooth(scores, sigma) - inputs.target))
                        errors[penalty, sigma] = errors.get((penalty, sigma), 0) + error
            best, sigma = min(errors, key=errors.__getitem__)
            if penalty < best / 5:  # worse twice running: from here on it only overfits more
                break

        arrays["weights"] = _solve(gram, moment, best * unit)
        arrays |= {"intercept": np.array([intercept]), "smoothing": np.array([sigma])}
        return Fitted(arrays, {"penalty": float(best * unit), "smoothing_steps": sigma})


class LassoLars(_Linear):
    kind: ClassVar[str] = "lasso_lars"

    components: int = Field(256, ge=1)

    def fit(self, lesson: Lesson) -> Fitted:
        from sklearn.linear_model import LassoLarsCV
        from sklearn.model_selection import PredefinedSplit

        arrays, folds = self._start(lesson)
        # The design's columns are centred already, so the Gram matrix's eigenvectors are the PCA.
        gram, _ = _normal_equations(_labelled(arrays, lesson.train))
        top = max(len(gram) - self.components, 0), len(gram) - 1
        variances, axes = linalg.eigh(gram, subset_by_index=top)
        axes = axes[:, variances > 1e-5 * variances[-1]]

        parts = [
            (x @ axes, y, np.full(len(y), number))
            for number, fold in enumerate(folds)
            for x, y in _labelled(arrays, fold)
        ]
        x, y, fold_of = map(np.concatenate, zip(*parts, strict=True))
        lasso = LassoLarsCV(cv=PredefinedSplit(fold_of)).fit(x.astype(np.float64), y)
        arrays["weights"] = (axes @ lasso.coef_).astype(np.float32)
        arrays |= {"intercept": np.array([lasso.intercept_]), "smoothing": np.zeros(1)}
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


def _labelled(arrays: Arrays, episodes: Sequence[Episode]) -> Iterator[tuple[Array, Array]]:
    for inputs in (episode.load() for episode in episodes):
        known = ~np.isnan(inputs.target)
        yield _design(arrays, inputs)[known], inputs.target[known]


def _normal_equations(videos: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """The lower triangle of X'X, and X'y."""
    gram, moment = None, np.zeros(1)
    for x, y in videos:
        gram = linalg.blas.ssyrk(1, x.T, beta=gram is not None, c=gram, lower=1, overwrite_c=1)
        moment = moment + y @ x
    return np.asarray(gram), moment.astype(np.float32)


def _solve(gram: Array, moment: Array, penalty: float) -> Array:
    """Overwrites `gram`."""
    gram[np.diag_indices_from(gram)] += penalty
    factor = linalg.cho_factor(gram, lower=True, overwrite_a=True, check_finite=False)
    return np.asarray(linalg.cho_solve(factor, moment, check_finite=False))


def _smooth(scores: Array, sigma: float) -> Array:
    return ndimage.gaussian_filter1d(scores, sigma, mode="nearest") if sigma else scores
