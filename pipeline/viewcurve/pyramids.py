"""Spatial pyramids (Lazebnik et al. 2006): histograms of a picture's whole, quarters and 16ths."""

import numpy as np

from viewcurve.spans import Array

CELLS = 1 + 4 + 16


def pyramid(labels: Array, kinds: int) -> Array:
    """For a square of labels below `kinds`, each kind's share of each cell: (CELLS, kinds)."""
    quarter = np.arange(len(labels)) * 4 // len(labels)
    cells = quarter[:, None] * 4 + quarter
    counts = np.bincount((cells * kinds + labels).ravel(), minlength=16 * kinds)
    fine = counts.reshape(2, 2, 2, 2, kinds)
    levels = fine.sum((0, 1, 2, 3)), fine.sum((1, 3)), fine
    histograms = np.concatenate([level.reshape(-1, kinds) for level in levels])
    return np.asarray(histograms / histograms.sum(1, keepdims=True))
