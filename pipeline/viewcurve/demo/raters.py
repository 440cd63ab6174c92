"""Simulated raters, who pick the interesting shots and remember some clips better than others."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.random import Generator

from viewcurve.demo.scenes import Scene

# What a caption tells of a clip, which neither its picture nor its sound shows.
_SETTINGS = {
    "just before a terrifying explosion": 1.0,
    "at a surprise wedding": 0.4,
    "on an ordinary afternoon": -0.4,
    "during a dull meeting": -1.0,
}


def shots(video: str, story: Sequence[Scene], random: Generator) -> pd.DataFrame:
    """About a third of an episode's shots are interesting."""
    seconds, appeal = np.array([(scene.seconds, scene.appeal) for scene in story]).T
    felt = appeal + random.normal(0, 0.2, len(story))
    times = {"start_s": seconds.cumsum() - seconds, "end_s": seconds.cumsum()}
    interesting = (felt >= np.quantile(felt, 2 / 3)).astype(int)
    return pd.DataFrame({"video": video, **times, "interesting": interesting})


def clip(scene: Scene, random: Generator) -> tuple[str, dict[str, float]]:
    """Its caption, and the shares of raters who recall it after minutes and after days."""
    setting = str(random.choice(list(_SETTINGS)))
    pull = scene.appeal + _SETTINGS[setting]
    short_term, long_term = 1 / (1 + np.exp(-random.normal([1.8, 0.8], 0.15) - 0.5 * pull))
    return f"a scene {setting}", {
        "short_term": round(short_term, 3),
        "long_term": round(long_term, 3),
    }
