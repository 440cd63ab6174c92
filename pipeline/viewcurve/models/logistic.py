"""Logistic regression on many subsets of the same rows at once, for a rising series of C.

A search by repeated folds is hundreds of fits. Here all folds advance together, by matrix products,
and each C starts from the last one's answer. The method is Newton's with conjugate gradients, which
need few steps once the rows are turned onto their principal axes.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy import special

from viewcurve.spans import Array

# For each C. Like scikit-learn's 100 iterations, these bind only where it is so large that the
# training rows are all but separated.
_NEWTON_STEPS, _GRADIENT_STEPS = 6, 16
_SETTLED = 1e-3  # a Newton step that gains less than this share of the loss is the last


def path(rows: Array, labels: Array, weights: Array, costs: Iterable[float]) -> Iterator[Array]:
    """For each C, the (width + 1, subsets) coefficients, with the intercepts last.

    `weights` is (rows, subsets), and 0 leaves a row out. The objective is scikit-learn's.
    """
    x = np.hstack([rows, np.ones((len(rows), 1))], dtype=np.float32)
    y, weights = labels.astype(np.float32)[:, None], weights.astype(np.float32)
    squares = np.square(x)
    solution = np.zeros((x.shape[1], weights.shape[1]), np.float32)
    solution[-1] = special.logit(np.clip((weights * y).sum(0) / weights.sum(0), 1e-4, 1 - 1e-4))
    for cost in costs:
        penalty = np.full((x.shape[1], 1), 1 / cost, np.float32)
        penalty[-1] = 1e-6  # the intercept is free, but must stay finite where a fold has one class
        solution = _newton(x, squares, y, weights, penalty, solution)
        yield solution


def _newton(x: Array, squares: Array, y: Array, weights: Array, penalty: Array, w: Array) -> Array:
    def loss(w: Array, logits: Array) -> Array:
        each = np.log1p(np.exp(-np.abs(logits.clip(-30, 30)))) + np.maximum(logits, 0) - y * logits
        return _dots(weights, each) + _dots(w, penalty * w) / 2

    def curved(v: Array) -> Array:
        return np.asarray(x.T @ (curvature * (x @ v)) + penalty * v)

    logits = x @ w
    current = loss(w, logits)
    for _ in range(_NEWTON_STEPS):
        p = special.expit(logits.clip(-30, 30))  # beyond which come slow, subnormal numbers
        gradient, curvature = x.T @ (weights * (p - y)) + penalty * w, weights * p * (1 - p)
        step = _solve(curved, gradient, squares.T @ curvature + penalty)
        moved, size = x @ step, np.ones_like(current)
        while (
            worse := (new := loss(w - size * step, logits - size * moved)) > 1.0001 * current
        ).any():
            size[worse] /= 2
        w, logits, current = w - size * step, logits - size * moved, new
        if (_dots(gradient, step) / 2 < _SETTLED * current).all():
            break
    return w


def _solve(times: Callable[[Array], Array], target: Array, diagonal: Array) -> Array:
    """Roughly, by preconditioned conjugate gradients on each column."""
    tiny = np.finfo(np.float32).tiny
    solution, residual = np.zeros_like(target), target
    direction = residual / diagonal
    first = left = _dots(residual, direction)
    for _ in range(_GRADIENT_STEPS):
        pushed = times(direction)
        size = left / np.maximum(_dots(direction, pushed), tiny)
        solution, residual = solution + size * direction, residual - size * pushed
        eased = residual / diagonal
        left, before = _dots(residual, eased), left
        if (left <= 0.01 * first).all():
            break
        direction = eased + left / np.maximum(before, tiny) * direction
    return solution


def _dots(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->j", a, b))
