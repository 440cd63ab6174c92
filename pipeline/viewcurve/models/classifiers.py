"""The base of a stack: a logistic regression on one feature, with C chosen by repeated folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from viewcurve.evaluation import ranking
from viewcurve.models import logistic, pca
from viewcurve.models.base import Arrays
from viewcurve.spans import Array

COSTS = 10.0 ** np.arange(-9, 3)


@dataclass(frozen=True)
class Shots:
    """The labelled shots of all training films, one film after another."""

    labels: Array
    film: Array  # of each shot, counted from 0
    weights: Array
    folds: Array  # (shots, repeats)

    @cached_property
    def starts(self) -> Array:
        """Where each film but the first does."""
        return np.flatnonzero(np.diff(self.film)) + 1

    def precisions(self, scores: Array) -> Array:
        """Each film's average precision at 10, as the mean over the columns of `scores`."""
        films = zip(np.split(self.labels, self.starts), np.split(scores, self.starts), strict=True)
        return np.array(
            [
                np.mean([ranking.average_precision(ranking.hits(truth, s), 10) for s in each.T])
                for truth, each in films
            ]
        )

    def regress(self, rows: Array, costs: Sequence[float] | Array) -> list[tuple[Array, Array]]:
        """For each C: the (shots, repeats, 2) held-out terms and intercepts, and a fit to all."""
        count = self.folds.max() + 1
        subset_of = self.folds + count * np.arange(self.folds.shape[1])
        weights = np.repeat(self.weights[:, None], subset_of.max() + 2, axis=1)
        np.put_along_axis(weights, subset_of, 0, axis=1)
        fits = []
        for solution in logistic.path(rows, self.labels, weights, costs):
            # Apart, because at a small C the intercept would round the terms away.
            terms = np.take_along_axis(rows @ solution[:-1], subset_of, axis=1)
            fits.append((np.stack([terms, solution[-1][subset_of]], axis=2), solution[:, -1]))
        return fits


@dataclass(frozen=True)
class Classifier:
    arrays: Arrays  # weights on the feature, context on its film's mean, and bias
    cost: float
    map_at_10: float
    held_out: Array  # each training shot's probability, from folds that left its film out


def search(rows: Array, means: Array, shots: Shots, context: bool) -> list[Classifier]:
    """The best classifier of standardised rows; with `context`, also that with their films' means.

    Turning the rows onto their principal axes changes no fit, but a feature that is wider than
    there are shots gets narrower, and so does a mean, of which there is only one a film.
    """
    axes, mean_axes = pca.axes(rows), pca.axes(means)
    turned = [rows @ axes, (means @ mean_axes)[shots.film]]
    found = []
    for parts in range(1, 2 + context):
        fits = shots.regress(np.hstack(turned[:parts]), COSTS)
        merits = [shots.precisions(held_out[..., 0]).mean() for held_out, _ in fits]
        held_out, solution = fits[best := int(np.argmax(merits))]
        own, of_mean = np.split(solution[:-1], [axes.shape[1]])
        arrays = {"weights": axes @ own, "context": mean_axes[:, : len(of_mean)] @ of_mean}
        probabilities = special.expit(held_out.sum(axis=2, dtype=float)).mean(axis=1)
        cost, merit = float(COSTS[best]), float(merits[best])
        found.append(Classifier(arrays | {"bias": solution[-1:]}, cost, merit, probabilities))
    return found


def probabilities(arrays: Arrays, rows: Array) -> Array:
    """For one film's standardised rows."""
    shift = float(rows.mean(axis=0) @ arrays["context"]) + arrays["bias"].item()
    return np.asarray(special.expit((rows @ arrays["weights"]).astype(float) + shift))
