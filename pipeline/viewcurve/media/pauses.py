"""Pauses in a video's sound."""

import numpy as np

from viewcurve.media import sound
from viewcurve.media.clock import Clock
from viewcurve.spans import Spans

SHORTEST_S = 0.4  # gaps between words are shorter
BELOW_DB = 25  # how far under the video's loud parts
_PER_SECOND = 20


def find(clock: Clock) -> Spans:
    """Quiet stretches with sound on both sides."""
    if not clock.has_sound:
        return Spans.regular(0)
    window = sound.RATE_HZ // _PER_SECOND
    powers = np.concatenate(
        [
            block[: len(block) // window * window].reshape(-1, window, 2).var(axis=1).mean(axis=1)
            for block in sound.each_second(clock)
        ]
    )
    if not powers.any():
        return Spans.regular(0)
    quiet = powers < np.quantile(powers[powers > 0], 0.9) / 10 ** (BELOW_DB / 10)
    steps = np.diff(quiet.astype(int), prepend=0, append=0)
    starts, ends = np.flatnonzero(steps == 1), np.flatnonzero(steps == -1)
    kept = (ends - starts >= SHORTEST_S * _PER_SECOND) & (starts > 0) & (ends < len(quiet))
    return Spans(starts[kept] / _PER_SECOND, ends[kept] / _PER_SECOND)
