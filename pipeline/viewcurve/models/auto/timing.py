"""Where a step lies in its video, as columns. A ridge on them makes a smooth trend."""

import numpy as np

from viewcurve.episodes import Inputs
from viewcurve.spans import Array

_WAVES = np.arange(1, 49)
_EDGE_S = np.array([3, 10, 30])  # retention falls by the clock, and steeply, at both ends
_EDGE_SHARES = np.array([0.01, 0.04])
_LEVEL = 10  # so large a column is hardly penalised


def columns(inputs: Inputs, ordered: bool, centred: bool) -> Array:
    level = np.full((len(inputs.steps), 1), _LEVEL)
    parts = [level]
    if ordered:
        share = inputs.positions[:, None]
        time_s = (inputs.steps.start_s + inputs.steps.end_s)[:, None] / 2
        parts += [
            np.cos(np.pi * share * _WAVES) / (1 + _WAVES / 2),
            np.exp(-time_s / _EDGE_S),
            np.exp((time_s - inputs.steps.end_s.max()) / _EDGE_S),
            np.exp(-share / _EDGE_SHARES),
            np.exp((share - 1) / _EDGE_SHARES),
        ]
    block = np.hstack(parts, dtype=np.float32)
    return np.asarray(block - block.mean(axis=0)) if centred else block
