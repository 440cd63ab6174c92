"""Choose the segments of a highlight reel."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from viewcurve.media.shape import frame_at
from viewcurve.spans import Array, Curve, Spans

SHORTEST_S = 1.0  # a briefer shot is a flash, so it stays with its neighbour


def segments(
    curve: Curve, cuts_s: Array, pauses_s: Array, duration_s: float, seconds: float, fps: float
) -> pd.DataFrame:
    """The best segments that last `seconds` at most in all, and their places in the reel."""
    room = math.floor(seconds * fps + 1e-6)
    edges_s = np.array([*_starts(cuts_s, pauses_s, duration_s, room / fps + 1e-6), duration_s])
    scores = curve.aligned(Spans(edges_s[:-1], edges_s[1:])).values
    frames = np.diff(frame_at(edges_s, fps))
    taken = knapsack(frames, _worth(scores, frames, room), room)

    steps = np.diff(taken.astype(int), prepend=0, append=0)  # neighbours become one segment
    chosen = Spans(edges_s[steps == 1], edges_s[steps == -1])
    ends = [np.isin(chosen.end_s, at_s) for at_s in (duration_s, cuts_s, pauses_s)]
    joins_s = np.cumsum([0, *frame_at(chosen.end_s, fps) - frame_at(chosen.start_s, fps)]) / fps
    return pd.DataFrame(
        {
            **vars(chosen),
            "score": curve.aligned(chosen).values,
            "ends_on": np.select(ends, ["end", "cut", "pause"], "mid-shot"),
            "reel_start_s": joins_s[:-1],
            "reel_end_s": joins_s[1:],
        }
    )


def knapsack(sizes: Array, worth: Array, room: int) -> Array:
    """Which items to take, for the most worth in all within that room."""
    best = np.zeros(room + 1)
    helps = {}  # for each item, a bit for each amount of room that it might leave
    for item in np.flatnonzero((worth > 0) & (sizes <= room)):
        with_it = best[: room + 1 - sizes[item]] + worth[item]
        without = best[sizes[item] :]
        helps[item] = np.packbits(with_it > without)
        np.maximum(without, with_it, out=without)

    taken = np.zeros(len(sizes), bool)
    for item in reversed(helps):
        if (left := room - sizes[item]) >= 0 and np.unpackbits(helps[item])[left]:
            taken[item], room = True, left
    return taken


def _starts(cuts_s: Array, pauses_s: Array, duration_s: float, seconds: float) -> Iterator[float]:
    """Of whole shots. One that outlasts the reel is divided at its pauses, or else evenly."""
    step_s = min(max(seconds / 5, SHORTEST_S), 5, seconds / 2)
    for shot in _divided(0, duration_s, cuts_s):
        for start_s, end_s in _divided(*shot, pauses_s) if shot[1] - shot[0] > seconds else [shot]:
            parts = math.ceil((end_s - start_s) / step_s) if end_s - start_s > seconds else 1
            yield from np.linspace(start_s, end_s, parts, endpoint=False)


def _divided(start_s: float, end_s: float, at_s: Array) -> list[tuple[float, float]]:
    edges = [start_s]
    for time_s in at_s[(at_s > start_s) & (at_s < end_s)]:
        if min(time_s - edges[-1], end_s - time_s) > SHORTEST_S - 1e-3:
            edges.append(time_s)
    return list(pairwise([*edges, end_s]))


def _worth(scores: Array, frames: Array, room: int) -> Array:
    """Length times score, counted from the weakest piece that may appear.

    Those are the better half of the video, or twice the reel if that is more. So a reel comes out
    short rather than padded with dull shots.
    """
    order = np.argsort(-scores, kind="stable")
    better = frames[order].cumsum() - frames[order]
    floor = np.nanmin(scores[order][better < max(frames.sum() / 2, 2 * room)])
    return np.where(scores >= floor, frames * (scores - floor + 1e-6), 0)
