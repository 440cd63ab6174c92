"""One feature of one video as the experts see it, and what that takes from the training videos."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import linalg

from viewcurve.episodes import Episode, Inputs
from viewcurve.models import scaling
from viewcurve.models.base import Arrays
from viewcurve.spans import Array

_SAMPLE = 4096  # rows
_LANDMARKS = 1024
_AXES = 256
_GIST = 48


@dataclass(frozen=True)
class View:
    rows: Array  # standardised, and of about unit length; zero where absent
    gist: Array  # their directions along the few main axes
    present: Array


def of(arrays: Arrays, inputs: Inputs) -> list[View]:
    """One for each feature, and last, one of all side by side on their main axes."""
    each, reduced = [], []
    for n, track in enumerate(inputs.tracks):
        rows = _rows(arrays, inputs, n)
        reduced.append(rows @ arrays[f"axes.{n}"])
        each.append(View(rows, _gist(reduced[-1]), track.present))
    gist, present = np.hstack([v.gist for v in each]), np.any([v.present for v in each], axis=0)
    return [*each, View(np.hstack(reduced) / math.sqrt(len(each)), gist, present)]


def landmarks(arrays: Arrays, n: int) -> View:
    """Some training rows of feature n, which kernels compare all others with."""
    rows = arrays[f"landmarks.{n}"].astype(np.float32)
    return View(rows, _gist(rows @ arrays[f"axes.{n}"][:, :_GIST]), np.ones(len(rows), bool))


def directions(rows: Array) -> Array:
    """Long rows come down to unit length. Short ones, which are mostly noise, stay short."""
    return np.asarray(rows / np.sqrt(0.25 + np.square(rows).sum(axis=1, keepdims=True)))


def fit(train: Sequence[Episode], per_video: bool, random: Generator) -> Arrays:
    arrays = scaling.fit(episode.load() for episode in train)
    arrays["per_video"] = np.array([per_video])
    for n, sample in enumerate(_samples(arrays, train, random)):
        # A feature that never moves within a video leaves only rounding, which must stay small.
        length = max(_length(sample), 0.01 * math.sqrt(sample.shape[1]))
        arrays[f"scale.{n}"] /= length
        sample /= length
        arrays[f"axes.{n}"] = _main_axes(sample, random)
        arrays[f"landmarks.{n}"] = sample[:_LANDMARKS].astype(np.float16)
    return arrays


def _gist(reduced: Array) -> Array:
    return directions(reduced[:, :_GIST])


def _rows(arrays: Arrays, inputs: Inputs, n: int) -> Array:
    return scaling.of_track(arrays, n, inputs.tracks[n], arrays["per_video"].item())


def _samples(arrays: Arrays, train: Sequence[Episode], random: Generator) -> list[Array]:
    """For each feature, a bounded number of rows in random order, evenly from the videos."""
    share = math.ceil(_SAMPLE / len(train))
    drawn = [[np.zeros((1, width), np.float32)] for width in scaling.widths(arrays)]
    for number in random.permutation(len(train))[:_SAMPLE]:
        inputs = train[number].load()
        for n, track in enumerate(inputs.tracks):
            chosen = random.permutation(np.flatnonzero(track.present))[:share]
            drawn[n].append(_rows(arrays, inputs, n)[chosen])
    return [random.permutation(np.concatenate(rows, dtype=np.float32)) for rows in drawn]


def _main_axes(sample: Array, random: Generator) -> Array:
    """Principal axes by subspace iteration, scaled so that a gist is of about unit length."""
    basis = random.standard_normal((sample.shape[1], _AXES), np.float32)
    for _ in range(2):
        basis = linalg.qr(sample.T @ (sample @ basis), mode="economic")[0]
    axes = basis @ linalg.svd(sample @ basis, full_matrices=False)[2].T
    return np.asarray(axes / max(_length(sample @ axes[:, :_GIST]), 0.1))


def _length(rows: Array) -> float:
    return math.sqrt(np.square(rows).sum(axis=1).mean())
