"""Train the experts on folds of videos, then blend them. It holds one video at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from viewcurve.episodes import Episode, Film, Inputs
from viewcurve.evaluation.metrics import is_constant
from viewcurve.models.auto import blend, experts, filters, ridge, timing, views
from viewcurve.models.auto.experts import Expert
from viewcurve.models.auto.views import View
from viewcurve.models.base import Arrays, Fitted, Lesson, Model, Predictor
from viewcurve.spans import Array

_STRENGTHS = np.logspace(-0.5, -5, 10)  # of an expert's penalty, for each unit of the rows' weight
_BLEND_FOLDS = 10


class Auto(Model):
    kind: ClassVar[str] = "auto"

    folds: int = Field(5, ge=2)
    seed: int = Field(0, ge=0)

    def fit(self, lesson: Lesson) -> Fitted:
        fold_of = lesson.folds(self.folds, self.seed)
        arrays = views.fit(lesson.train, lesson.per_video, np.random.default_rng(self.seed))
        has_order = lesson.kind != "clip" and not any(isinstance(e, Film) for e in lesson.train)
        labels = np.concatenate([e.labels.values for e in lesson.train if e.labels])
        arrays |= {"ordered": np.array([has_order]), "intercept": np.array([np.nanmean(labels)])}
        panel = experts.panel(arrays)

        solutions, trend_penalty = _train(panel, _videos(arrays, lesson.train), fold_of)
        for expert, solution in zip(panel, solutions, strict=True):
            arrays[expert.name] = solution.weights

        # The blend learns from the scores of experts that did not see the video.
        blend_fold_of = lesson.folds(_BLEND_FOLDS, self.seed)
        sums = [ridge.Gram() for _ in np.unique(blend_fold_of)]
        for n, video in enumerate(_videos(arrays, lesson.train)):
            held_out = [solution.without_fold[fold_of[n]] for solution in solutions]
            sums[blend_fold_of[n]].add(video.labelled(video.scores(panel, held_out)))
        grams = np.array([gram.total() for gram in sums])

        # One blend for videos that have every feature, and one for those that lack each.
        columns = [expert for expert in panel for _ in filters.of_scores(has_order)]
        view_of, joint = [expert.view for expert in columns], len(lesson.features)
        arrays["blends"] = np.array(
            [
                blend.weights(grams, ~np.isin(view_of, lacking), len(lesson.train), trend_penalty)
                for lacking in [[], *([n, joint] for n in range(joint))]
            ]
        )
        return Fitted(
            arrays, _notes(columns, arrays["blends"][0], grams, [*lesson.features, "(all)"])
        )

    def predictor(self, arrays: Arrays) -> Predictor:
        panel = experts.panel(arrays)
        weights = [arrays[expert.name] for expert in panel]

        def predict(inputs: Inputs) -> Array:
            video = _Video.of(arrays, inputs)
            lacking = next((n for n, view in enumerate(video.views) if not view.present.any()), -1)
            columns = np.hstack([video.scores(panel, weights), video.timing])
            return np.asarray(columns @ arrays["blends"][lacking + 1] + arrays["intercept"])

        return predict


@dataclass(frozen=True)
class _Video:
    views: list[View]
    timing: Array
    target: Array
    ordered: bool
    centred: bool

    @classmethod
    def of(cls, arrays: Arrays, inputs: Inputs) -> "_Video":
        how = arrays["ordered"].item(), arrays["per_video"].item()
        target = inputs.target - arrays["intercept"]
        if arrays["per_video"].item() and not is_constant(known := target[np.isfinite(target)]):
            target = target / known.std()  # or a film with few positives would count for little
        return cls(views.of(arrays, inputs), timing.columns(inputs, *how), target, *how)

    @property
    def mass(self) -> float:
        """Metrics are means over videos, and so one that is 16 times as long only counts twice."""
        return float(np.isfinite(self.target).sum() ** 0.25)

    def design(self, expert: Expert) -> Array:
        return expert.design(self.views[expert.view], self.centred)

    def scores(self, panel: Sequence[Expert], weights: Sequence[Array]) -> Array:
        """A column for each expert under each filter."""
        columns = []
        for expert, its_weights in zip(panel, weights, strict=True):
            design, keys = self.design(expert), self.views[expert.view].gist
            scores = np.asarray(design @ its_weights[: design.shape[1]], np.float64)
            columns += [apply(scores, keys) for apply in filters.of_scores(self.ordered)]
        return np.column_stack(columns)

    def labelled(self, columns: Array) -> Array:
        """Weighted rows for a Gram matrix: these columns, then the timing, then the target."""
        rows = np.hstack([columns, self.timing, self.target[:, None]], dtype=columns.dtype)
        rows = rows[np.isfinite(self.target)]
        if len(rows):
            rows -= rows.mean(axis=0) * self.centred
            rows *= np.sqrt(self.mass / len(rows))
        return rows


def _videos(arrays: Arrays, episodes: Sequence[Episode]) -> Iterator[_Video]:
    return (_Video.of(arrays, episode.load()) for episode in episodes)


def _train(
    panel: Sequence[Expert], videos: Iterator[_Video], fold_of: Array
) -> tuple[list[ridge.Solution], float]:
    """Each expert learns beside the timing, so that a steep trend is not put down to content.

    Also gives the penalty on the timing, which is the one that suits it alone.
    """
    trend, *sums = ([ridge.Gram() for _ in np.unique(fold_of)] for _ in range(1 + len(panel)))
    mass = 0.0
    for video, fold in zip(videos, fold_of, strict=True):
        mass += video.mass
        trend[fold].add(video.labelled(np.zeros((len(video.target), 0))))
        for expert, of_expert in zip(panel, sums, strict=True):
            of_expert[fold].add(video.labelled(video.design(expert)))
    strengths, timings = _STRENGTHS * mass, len(trend[0].total()) - 1
    trend_penalty = ridge.tuned([g.total() for g in trend], np.eye(timings), strengths).strength
    solutions = []
    for expert in panel:
        grams = [gram.total() for gram in sums.pop(0)]
        width = len(grams[0]) - timings - 1
        prior = expert.prior() if expert.prior else np.eye(width, dtype=np.float32)
        solutions.append(ridge.tuned(grams, prior, strengths, trend_penalty))
    return solutions, trend_penalty


def _notes(
    columns: Sequence[Expert], weights: Array, grams: Array, features: Sequence[str]
) -> dict[str, Any]:
    """The share of the target's variance that each part explains in held-out training videos."""
    total = grams.sum(axis=0)
    parts = weights * total[:-1, -1] / max(total[-1, -1], 1e-12)
    explained: dict[str, dict[str, float]] = {}
    for expert, part in zip(columns, parts, strict=False):
        of_feature = explained.setdefault(features[expert.view], {})
        of_feature[expert.kind] = round(of_feature.get(expert.kind, 0) + float(part), 4)
    return {
        "explained": explained,
        "explained_by_timing": round(float(parts[len(columns) :].sum()), 4),
    }
