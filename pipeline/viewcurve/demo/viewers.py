"""Simulated viewers, who skip and leave what bores them, and rewind and comment on the rest."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator

from viewcurve.spans import Array

_PREMIERE = pd.Timestamp("2024-01-01")


def event_log(video: str, appeal: Array, viewers: int, random: Generator) -> pd.DataFrame:
    """What a player would log, given each second's appeal."""
    liking = 1 / (1 + np.exp(-2 * appeal))
    rows = []
    for viewer, arrival_s in enumerate(random.integers(30 * 24 * 3600, size=viewers)):
        events = list(_session(liking, random))
        if random.random() < 0.02:  # the tab was closed before the exit was sent
            events.pop()
        rows += [(f"viewer{viewer}", video, arrival_s + time_s, *rest) for time_s, *rest in events]
    log = pd.DataFrame(rows, columns=["viewer", "video", "time", "event", "position"])
    return log.assign(time=_PREMIERE + pd.to_timedelta(log["time"], unit="s")).sort_values("time")


def _session(liking: Array, random: Generator) -> Iterator[tuple[float, str, float]]:
    """Each event, with the seconds since the viewer arrived and the position."""
    now, t = 0.0, 0
    yield now, "play", 0
    while t < len(liking):
        skip, comment, leave, rewind = random.random(4)
        if skip < 0.45 * (1 - liking[t]) ** 2:
            yield now, "pause", t
            t = min(t + int(random.integers(1, 4)), len(liking))
            yield now + 0.5, "seek", t
            yield now + 1, "play", t
            now += 1.001  # or the next pause would come at the same instant as this play
            continue
        if comment < 0.04 * liking[t]:
            yield now + 0.2, "comment", t + 0.2
        if comment < 0.08 * liking[t] ** 2:
            yield now + 0.4, "like", t + 0.4
        if leave < 0.012 * (1 - liking[t]):
            yield now + 0.5, "exit", t + 0.5
            return
        if rewind < 0.12 * liking[t] ** 2:
            t = max(t - int(random.integers(0, 3)), 0)
            yield now + 0.5, "seek", t
            now += 0.501
        else:
            now, t = now + 1, t + 1
    yield now, "exit", t
