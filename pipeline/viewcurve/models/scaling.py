"""Standardise each dimension of each feature by the training videos."""

from collections.abc import Iterable

import numpy as np

from viewcurve.episodes import Inputs
from viewcurve.models.base import Arrays
from viewcurve.spans import Array, Track


def fit(videos: Iterable[Inputs]) -> Arrays:
    """Means and scales over the present rows, in one pass."""
    moments: dict[int, Array] = {}
    for inputs in videos:
        for n, track in enumerate(inputs.tracks):
            rows = track.vectors[track.present].astype(np.float64)
            sums = [np.full(rows.shape[1], len(rows)), rows.sum(0), np.square(rows).sum(0)]
            moments[n] = moments.get(n, 0) + np.array(sums)
    arrays = {}
    for n, (count, total, squares) in moments.items():
        mean = total / np.maximum(count, 1)
        variance = np.maximum(squares / np.maximum(count, 1) - mean**2, 0)
        # A unit that hardly fired in training must not shout when a new video fires it, and one
        # that never moved has taught nothing.
        spread = np.sqrt(variance + 0.01 * np.median(variance))
        moved = variance > 1e-10 * mean**2
        arrays[f"mean.{n}"] = mean.astype(np.float32)
        arrays[f"scale.{n}"] = (moved / np.where(moved, spread, 1)).astype(np.float32)
    return arrays


def widths(arrays: Arrays) -> list[int]:
    count = sum(name.startswith("mean.") for name in arrays)
    return [len(arrays[f"mean.{n}"]) for n in range(count)]


def apply(arrays: Arrays, inputs: Inputs, centred: bool = False) -> list[Array]:
    return [of_track(arrays, n, track, centred) for n, track in enumerate(inputs.tracks)]


def of_track(arrays: Arrays, n: int, track: Track, centred: bool) -> Array:
    """Feature n standardised, and if `centred`, less its own mean. Absent rows become zero."""
    rows = (track.vectors - arrays[f"mean.{n}"]) * arrays[f"scale.{n}"] * track.present[:, None]
    if centred and track.present.any():
        rows[track.present] -= rows[track.present].mean(axis=0)
    return np.asarray(rows)


def within_film(scores: Array) -> Array:
    """z-scores over one film's shots, for each column. Equal scores all become 0."""
    spread = scores.std(axis=0)
    varies = spread > 1e-13 * np.abs(scores).max(axis=0)
    return np.asarray((scores - scores.mean(axis=0)) / np.where(varies, spread, np.inf))
