"""Visual words: a track of dense SIFT descriptors becomes a pyramid of word counts.

The words are learnt from a run's training videos, and are saved with the run.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from viewcurve.errors import InputError
from viewcurve.pyramids import CELLS, pyramid
from viewcurve.spans import Array, Track

_DESCRIPTOR = 128
_SAMPLES_A_WORD = 200


def words_in(recipe: Mapping[str, Any] | None) -> int:
    """0 for a feature that models take as it is."""
    return int(recipe["settings"]["words"]) if recipe and recipe["name"] == "dense_sift" else 0


@dataclass(frozen=True)
class Vocabulary:
    centres: Array  # (words, 128)

    @classmethod
    def fit(cls, tracks: Iterable[Track], count: int, words: int) -> Self:
        """By k-means, on an equal sample from each of `count` tracks."""
        from sklearn.cluster import MiniBatchKMeans

        random, share = np.random.default_rng(0), math.ceil(words * _SAMPLES_A_WORD / count)
        descriptors = (track.vectors.reshape(-1, _DESCRIPTOR) for track in tracks)
        sample = np.concatenate([d[random.permutation(len(d))[:share]] for d in descriptors])
        if len(sample) < words:
            raise InputError(
                f"The training videos hold {len(sample)} SIFT descriptors, too few for {words} "
                "words. Add videos, or lower `words`."
            )
        return cls(MiniBatchKMeans(words, n_init=1, random_state=0).fit(sample).cluster_centers_)

    def __call__(self, track: Track) -> Track:
        words, lengths = len(self.centres), (self.centres**2).sum(1)
        side = math.isqrt(track.vectors.shape[1] // _DESCRIPTOR)
        counts = np.zeros((len(track.spans), CELLS * words), np.float32)
        for row in np.flatnonzero(track.present):
            distances = lengths - 2 * track.vectors[row].reshape(-1, _DESCRIPTOR) @ self.centres.T
            counts[row] = pyramid(distances.argmin(1).reshape(side, side), words).ravel()
        return Track(track.spans, counts, track.present)
