"""Ridge regression from one Gram matrix a fold, so that no rows need be kept."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from viewcurve.spans import Array

_BATCH = 512  # rows


class Gram:
    """Z'Z, from rows of Z that come a few at a time. The last column is the target."""

    def __init__(self) -> None:
        self._waiting: list[Array] = []
        self._sum: Array | int = 0

    def add(self, rows: Array) -> None:
        self._waiting.append(rows)
        if sum(map(len, self._waiting)) >= _BATCH:
            self.total()

    def total(self) -> Array:
        if self._waiting:
            rows, self._waiting = np.concatenate(self._waiting), []
            self._sum += rows.T @ rows
        return np.asarray(self._sum)


@dataclass(frozen=True)
class Solution:
    strength: float
    weights: Array
    without_fold: list[Array]


def tuned(grams: Sequence[Array], prior: Array, strengths: Array, rest: float = 0) -> Solution:
    """At the strength under which the folds predict each other best, trying the strongest first.

    The prior covers the first columns. The others have the fixed penalty `rest`.
    """
    total = sum(grams[1:], grams[0])
    tried, errors = [], []
    for strength in strengths:
        penalty = (strength * prior).astype(total.dtype)
        tried.append([_solve(total - gram, penalty, rest) for gram in grams])
        errors.append(sum(map(error, grams, tried[-1])))
        if len(errors) - np.argmin(errors) > 2:  # worse twice running
            break
    best = np.argmin(errors)
    return Solution(
        float(strengths[best]), _solve(total, strengths[best] * prior, rest), tried[best]
    )


def error(gram: Array, weights: Array) -> float:
    """The squared error, less the target's sum of squares, which would drown the differences."""
    return float(weights @ (gram[:-1, :-1] @ weights - 2 * gram[:-1, -1]))


def _solve(gram: Array, penalty: Array, rest: float) -> Array:
    penalised, others = gram[:-1, :-1].copy(), np.arange(len(penalty), len(gram) - 1)
    penalised[: len(penalty), : len(penalty)] += penalty
    penalised[others, others] += rest
    factor = linalg.cho_factor(penalised.T, lower=True, overwrite_a=True, check_finite=False)
    return np.asarray(linalg.cho_solve(factor, gram[:-1, -1], check_finite=False))
