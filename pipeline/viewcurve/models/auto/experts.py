"""An expert is a ridge regression on one view. They differ in the columns that they make of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from viewcurve.models import scaling
from viewcurve.models.auto import filters, views
from viewcurve.models.auto.views import View
from viewcurve.models.base import Arrays
from viewcurve.spans import Array

Columns = Callable[[View], Array]

_SCENE_LANDMARKS = 512


@dataclass(frozen=True)
class Expert:
    kind: str
    view: int
    columns: Columns
    prior: Callable[[], Array] | None = None  # weights w cost w'Pw; by default P is the identity

    @property
    def name(self) -> str:
        return f"{self.kind}.{self.view}"

    def design(self, view: View, centred: bool) -> Array:
        """A row for each step. Where its feature is absent, an expert says nothing."""
        columns = self.columns(view)
        if centred and view.present.any():
            columns = columns - columns[view.present].mean(axis=0)
        return np.asarray(columns * view.present[:, None])


def panel(arrays: Arrays) -> list[Expert]:
    count = len(scaling.widths(arrays))
    experts = [Expert("linear", count, lambda view: view.rows)] if count > 1 else []
    for n in range(count):
        marks = views.landmarks(arrays, n)
        experts += [
            Expert("linear", n, lambda view: view.rows),
            _gaussian("kernel", n, _look, _look(marks), gamma=1),
        ]
        if arrays["ordered"].item():
            experts += [
                Expert("context", n, _context),
                _gaussian("scene", n, _scene, marks.gist[:_SCENE_LANDMARKS], gamma=1.5),
            ]
    return experts


def _look(view: View) -> Array:
    return views.directions(view.rows)


def _scene(view: View) -> Array:
    return views.directions(2 * filters.blurred(view.gist, 1.5))  # blurring about halves lengths


def _context(view: View) -> Array:
    """What is on now, what led up to it, and what comes next."""
    before = [filters.remembered(view.gist, steps) for steps in (3, 12)]
    return np.hstack([view.gist, *before, filters.remembered(view.gist[::-1], 3)[::-1]])


def _gaussian(kind: str, n: int, points: Columns, marks: Array, gamma: float) -> Expert:
    """Kernel ridge regression, with a column for each landmark (Nyström's method)."""

    def prior() -> Array:
        exact = marks.astype(np.float64)
        return np.asarray(_likeness(exact, exact, gamma) + 1e-4 * np.eye(len(marks)))

    usual = _likeness(marks, marks, gamma).mean(axis=0)  # so that scores lie about 0 in every fold
    return Expert(kind, n, lambda view: _likeness(points(view), marks, gamma) - usual, prior)


def _likeness(rows: Array, marks: Array, gamma: float) -> Array:
    """In float64, since these columns are too alike for a Gram matrix in float32."""
    squares = np.square(rows).sum(axis=1)[:, None] + np.einsum("ij,ij->i", marks, marks)
    return np.asarray(np.exp(gamma * (2 * (rows @ marks.T) - squares)), np.float64)
