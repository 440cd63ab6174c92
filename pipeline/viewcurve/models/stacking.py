"""The interestingness paper's late fusion: a classifier for each feature, and one over those."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations
from typing import Any, ClassVar, get_args

import numpy as np
from pydantic import Field

from viewcurve import console
from viewcurve.audience.kinds import Kind
from viewcurve.episodes import Inputs
from viewcurve.models import classifiers, scaling, stackers
from viewcurve.models.base import Arrays, Fitted, Lesson, Model, Predictor
from viewcurve.models.classifiers import Shots
from viewcurve.models.stackers import Stacker
from viewcurve.spans import Array

_VARIANTS = ("", " with context")
_MOST_COMBINED = 8  # of the best features, every combination is tried
_STACKER_REPEATS = 2


class Stacking(Model):
    kind: ClassVar[str] = "stacking"
    tasks: ClassVar[tuple[Kind, ...]] = ("shot",)

    context: bool = True
    folds: int = Field(5, ge=2)
    repeats: int = Field(10, ge=1)
    stackers: list[Stacker] = Field(list(get_args(Stacker)), min_length=1)
    margin: float = Field(2, ge=0)
    equal_films: bool = True
    seed: int = Field(0, ge=0, lt=2**31)

    def fit(self, lesson: Lesson) -> Fitted:
        arrays, shots = scaling.fit(e.load() for e in lesson.train), self._shots(lesson)
        tried: dict[str, Any] = {}
        best: list[tuple[str, int, int, classifiers.Classifier]] = []
        with console.progress(self.kind, len(lesson.features), "feature") as bar:
            for n, feature in enumerate(lesson.features):
                found = classifiers.search(*_rows(arrays, lesson, n), shots, self.context)
                for variant, one in enumerate(found):
                    arrays |= {f"{n}.{variant}.{key}": a for key, a in one.arrays.items()}
                    tried[feature + _VARIANTS[variant]] = {
                        "C": one.cost,
                        "map_at_10": one.map_at_10,
                    }
                variant = int(np.argmax([one.map_at_10 for one in found]))
                best.append((feature + _VARIANTS[variant], n, variant, found[variant]))
                bar.update()
        best = sorted(best, key=lambda entry: -entry[3].map_at_10)[:_MOST_COMBINED]

        films = np.split(np.column_stack([one.held_out for *_, one in best]), shots.starts)
        x = np.concatenate([scaling.within_film(film) for film in films])
        chosen = self._combination(x, shots)
        kind, settings = self._stacker(x[:, chosen], shots)
        top = stackers.fit(kind, settings, x[:, chosen], shots.labels, shots.weights, self.seed)
        arrays |= {f"top.{key}": array for key, array in top.items()}
        arrays["stacked"] = np.array([best[column][1:3] for column in chosen])
        stacked = [best[column][0] for column in chosen]
        return Fitted(
            arrays, {"classifiers": tried, "stacked": stacked, "stacker": [kind, settings]}
        )

    def predictor(self, arrays: Arrays) -> Predictor:
        def predict(inputs: Inputs) -> Array:
            x = np.column_stack([_base(arrays, n, v, inputs) for n, v in arrays["stacked"]])
            return stackers.predict(_under(arrays, "top."), x)

        return predict

    def members(self, arrays: Arrays, features: Sequence[str]) -> dict[str, Predictor]:
        return {
            feature + _VARIANTS[variant]: partial(_base, arrays, n, variant)
            for n, feature in enumerate(features)
            for variant in range(1 + self.context)
        }

    def _shots(self, lesson: Lesson) -> Shots:
        labels = [e.labels.values[~np.isnan(e.labels.values)] for e in lesson.train if e.labels]
        sizes = np.array([len(of_film) for of_film in labels])
        film = np.arange(len(sizes)).repeat(sizes)
        weights = (sizes.mean() / sizes)[film] if self.equal_films else np.ones(len(film))
        folds = [lesson.folds(self.folds, self.seed + repeat) for repeat in range(self.repeats)]
        return Shots(np.concatenate(labels), film, weights, np.column_stack(folds)[film])

    def _combination(self, x: Array, shots: Shots) -> list[int]:
        """The columns to stack, as judged by a logistic regression on top."""
        columns = range(x.shape[1])
        subsets = [list(s) for count in reversed(columns) for s in combinations(columns, count + 1)]
        held_out = (shots.regress(x[:, subset], [1])[0][0][..., 0] for subset in subsets)
        return subsets[self._winner(map(shots.precisions, held_out))]

    def _stacker(self, x: Array, shots: Shots) -> tuple[Stacker, dict[str, Any]]:
        def held_out(kind: Stacker, settings: dict[str, Any]) -> Array:
            scores = np.zeros(shots.folds[:, :_STACKER_REPEATS].shape)
            for fold_of, column in zip(shots.folds.T, scores.T, strict=False):
                for out in (fold_of == fold for fold in np.unique(fold_of)):
                    taught = x[~out], shots.labels[~out], shots.weights[~out]
                    top = stackers.fit(kind, settings, *taught, self.seed)
                    column[out] = stackers.predict(top, x[out])
            return scores

        options = [(kind, s) for kind in self.stackers for s in stackers.SETTINGS[kind]]
        return options[self._winner(shots.precisions(held_out(*option)) for option in options)]

    def _winner(self, precisions: Iterable[Array]) -> int:
        """The best of the options that beat the first by `margin` standard errors, or the first."""
        table = np.array(list(precisions))
        gains = table - table[0]
        errors = gains.std(axis=1, ddof=1) / np.sqrt(gains.shape[1])
        return int(np.argmax(gains.mean(axis=1) * (gains.mean(axis=1) > self.margin * errors)))


def _rows(arrays: Arrays, lesson: Lesson, n: int) -> tuple[Array, Array]:
    """Feature n of the labelled shots, and its mean over all shots of each film."""
    rows, means = [], []
    for inputs in (episode.using([lesson.features[n]]).load() for episode in lesson.train):
        film = scaling.of_track(arrays, n, inputs.tracks[0], centred=False)
        rows.append(film[~np.isnan(inputs.target)])
        means.append(film.mean(axis=0))
    return np.concatenate(rows), np.array(means)


def _base(arrays: Arrays, n: int, variant: int, inputs: Inputs) -> Array:
    """Standardised within the film, or the stacker would learn from how films differ."""
    rows = scaling.of_track(arrays, n, inputs.tracks[n], centred=False)
    return scaling.within_film(classifiers.probabilities(_under(arrays, f"{n}.{variant}."), rows))


def _under(arrays: Arrays, prefix: str) -> Arrays:
    return {key.removeprefix(prefix): a for key, a in arrays.items() if key.startswith(prefix)}
