"""Simulated viewers, who skip and leave what bores them, and rewind and comment on the rest."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from viewcurve.audience.columns import INDICATORS
from viewcurve.spans import Array


def watch(appeal: Array, viewers: int, random: Generator) -> pd.DataFrame:
    """Views and the nine indicators for each second, given each second's appeal."""
    seconds = len(appeal)
    counts = {name: np.zeros(seconds, int) for name in ("views", *INDICATORS)}
    liking = 1 / (1 + np.exp(-2 * appeal))
    for _ in range(viewers):
        t = 0
        while t < seconds:
            chances = random.random(4)
            if chances[0] < 0.45 * (1 - liking[t]) ** 2:
                to = min(t + int(random.integers(1, 4)), seconds)
                counts["fast_forward_starts"][t] += 1
                counts["fast_forward_skips"][t:to] += 1
                counts["fast_forward_ends"][min(to, seconds - 1)] += 1
                t = to
                continue
            counts["views"][t] += 1
            if chances[1] < 0.04 * liking[t]:
                counts["bullet_screens"][t] += 1
                counts["bullet_screen_likes"][t] += random.poisson(2 * liking[t])
            if chances[2] < 0.012 * (1 - liking[t]):
                counts["exits"][t] += 1
                break
            if chances[3] < 0.12 * liking[t] ** 2:
                to = max(t - int(random.integers(0, 3)), 0)
                counts["rewind_starts"][t] += 1
                counts["rewind_skips"][to : t + 1] += 1
                counts["rewind_ends"][to] += 1
                t = to
            else:
                t += 1
    return pd.DataFrame({"second": range(seconds)} | counts)
