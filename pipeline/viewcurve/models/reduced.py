"""The memorability paper's models: PCA of each feature, early fusion, and a regressor.

The encoding is fitted on a sample of the steps, and then the videos pass through one at a time.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress
from typing import ClassVar

import numpy as np
from pydantic import Field

from viewcurve import console
from viewcurve.episodes import Episode, Inputs
from viewcurve.models import encoding, regressors, scaling
from viewcurve.models.base import Arrays, Fitted, Lesson, Model, Predictor
from viewcurve.models.encoding import Steps
from viewcurve.models.regressors import Regressor
from viewcurve.spans import Array

_BATCH_STEPS = 512
_SAMPLED_BAG_ROWS = 16

Chosen = list[tuple[Episode, Array]]  # some steps of each video


class _Reduced(Model):
    components: int | None = Field(256, ge=1)
    folds: int = Field(4, ge=2)
    sample: int = Field(10_000, ge=100)
    seed: int = Field(0, ge=0, lt=2**32)

    def predictor(self, arrays: Arrays) -> Predictor:
        def predict(inputs: Inputs) -> Array:
            rows = encoding.apply(arrays, Steps.of(arrays, inputs))
            return np.asarray(regressors.predict(arrays, rows) + arrays["intercept"])

        return predict

    def _fit(
        self, lesson: Lesson, regressor: Regressor, gaussians: int = 0, window_s: float = 0
    ) -> Fitted:
        fold_of = lesson.folds(self.folds, self.seed)
        arrays, labelled, has_many_rows = _survey(lesson, of_rows=gaussians > 0)
        arrays["is_fisher"] = has_many_rows & (gaussians > 0)
        arrays["window_s"] = np.array([window_s if lesson.kind == "curve" else 0.0])
        encoded = list(compress(lesson.features, arrays["is_fisher"]))
        if gaussians and not encoded:
            console.say(f"fisher: no feature has several rows a {lesson.kind}, so none is encoded.")

        sample = _sample(labelled, fold_of, self.sample, self.seed)
        steps = Steps.joined(_steps(arrays, sample, _SAMPLED_BAG_ROWS))
        arrays |= encoding.fit(steps, self.components, gaussians, self.seed)
        del steps

        chosen = sample if encoded or regressor == "svr" else labelled
        folds = [list(compress(chosen, fold_of == fold)) for fold in np.unique(fold_of)]
        count = sum(len(steps) for _, steps in chosen)
        fitted = regressors.fit(regressor, [_rows(arrays, fold) for fold in folds], count)
        notes = fitted.notes | {"steps": count} | ({"fisher": encoded} if gaussians else {})
        return Fitted(arrays | fitted.arrays, notes)


class LassoLars(_Reduced):
    kind: ClassVar[str] = "lasso_lars"

    def fit(self, lesson: Lesson) -> Fitted:
        return self._fit(lesson, "lasso_lars")


class ElasticNet(_Reduced):
    kind: ClassVar[str] = "elastic_net"

    def fit(self, lesson: Lesson) -> Fitted:
        return self._fit(lesson, "elastic_net")


class Svr(_Reduced):
    kind: ClassVar[str] = "svr"

    def fit(self, lesson: Lesson) -> Fitted:
        return self._fit(lesson, "svr")


class Fisher(_Reduced):
    """A feature with several rows in a step, or in a curve's window, becomes a Fisher vector."""

    kind: ClassVar[str] = "fisher"

    regressor: Regressor = "lasso_lars"
    gaussians: int = Field(64, ge=1)
    window_s: float = Field(5, gt=0)

    def fit(self, lesson: Lesson) -> Fitted:
        return self._fit(lesson, self.regressor, self.gaussians, self.window_s)


def _survey(lesson: Lesson, of_rows: bool) -> tuple[Arrays, Chosen, Array]:
    """In one pass: the scaling, the labelled steps, and which features have rows to pool.

    The scaling is that of the steps' means, or `of_rows`.
    """
    labelled: Chosen = []
    targets, has_many_rows = [], np.zeros(len(lesson.features), bool)

    def videos() -> Iterator[Inputs]:
        for episode in lesson.train:
            inputs = episode.load()
            yield replace(inputs, tracks=list(inputs.rows)) if of_rows else inputs
            labelled.append((episode, np.flatnonzero(~np.isnan(inputs.target))))
            targets.append(inputs.target)
            few = 1 if lesson.kind == "curve" else len(inputs.steps)
            has_many_rows[[track.present.sum() > few for track in inputs.rows]] = True

    arrays = scaling.fit(videos()) | {"per_video": np.array([lesson.per_video])}
    arrays["intercept"] = np.array([np.nanmean(np.concatenate(targets))])
    return arrays, labelled, has_many_rows


def _sample(labelled: Chosen, fold_of: Array, size: int, seed: int) -> Chosen:
    """About that many steps at random, with one at least from every fold."""
    counts = np.array([len(steps) for _, steps in labelled])
    drawn = np.random.default_rng(seed).permutation(counts.sum()) < size
    drawn[np.unique(fold_of.repeat(counts), return_index=True)[1]] = True
    each = np.split(drawn, counts.cumsum()[:-1])
    return [(e, steps[taken]) for (e, steps), taken in zip(labelled, each, strict=True)]


def _steps(arrays: Arrays, chosen: Chosen, most_rows: int | None = None) -> Iterator[Steps]:
    for episode, steps in chosen:
        if len(steps):
            yield Steps.of(arrays, episode.load()).take(steps, most_rows)


def _rows(arrays: Arrays, chosen: Chosen) -> Iterator[Array]:
    for batch in _batches(_steps(arrays, chosen)):
        target = batch.target[:, None] - arrays["intercept"]
        yield np.hstack([encoding.apply(arrays, batch), target], dtype=np.float32)


def _batches(videos: Iterable[Steps]) -> Iterator[Steps]:
    """Clips go through together, since a matrix product with one row is slow."""
    held, count = [], 0
    for steps in videos:
        held.append(steps)
        if (count := count + len(steps.target)) >= _BATCH_STEPS:
            yield Steps.joined(held)
            held, count = [], 0
    if held:
        yield Steps.joined(held)
