"""A trained project whose right answers are plain: viewers follow loudness, shot by shot.

It needs no network and no DVC, so it trains in seconds.
"""

from contextlib import chdir
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests import clips
from tests.project import Project

FPS, SHOT_S = 10, 3
COLOURS = [(220, 40, 40), (20, 20, 90), (240, 240, 120), (10, 90, 30), (200, 200, 250), (70, 0, 0)]
_STAGES = (
    "catalog labels@task cuts extract split@task targets@task select train@run evaluate@run table "
    "report"
)


def video(path, loudness, options=""):
    """A shot of one colour for each loudness, which runs from 0 to 9."""
    shots = [np.full((54, 96, 3), COLOURS[n % len(COLOURS)]) for n in range(len(loudness))]
    silent = clips.from_frames(Path("silent.mp4"), np.repeat(shots, SHOT_S * FPS, axis=0), FPS)
    levels = (800 * 1.25 ** np.array(loudness)).repeat(SHOT_S * 16_000)
    sound = np.random.default_rng(0).normal(size=len(levels)) * levels
    clips.with_sound(Path(path), silent, sound[:, None], options=options)
    silent.unlink()
    return Path(path)


def train(project):
    """The stages of `dvc repro`, in this process."""
    with project.params() as params, chdir(project.folder):
        each = {"task": params["tasks"], "run": params["runs"], "": [None]}
        for stage in _STAGES.split():
            name, _, over = stage.partition("@")
            for key in each[over]:
                import_module(f"stages.{name}").main(*filter(None, [key]))
    return project


def configured(folder, features, runs, column="views"):
    project = Project.create(folder)
    with project.params() as params:
        params |= {"data_dir": "data", "features": {name: {} for name in features}, "ensembles": {}}
        params["tasks"] = {"appeal": {"target": {"column": column}, "split": {}}}
        params["runs"] = {
            name: {"task": "appeal", "model": "linear", "features": taken}
            for name, taken in runs.items()
        }
    return project


def trained(folder):
    project = configured(folder, ["mfcc"], {"loud": ["mfcc"]})
    (project / "data/videos").mkdir(parents=True)
    random, labels = np.random.default_rng(0), []
    with chdir(folder):
        for number in range(6):
            loudness = random.permutation(10)[:6]
            video(f"data/videos/v{number}.mp4", loudness)
            views = 100 + loudness.repeat(SHOT_S)
            labels.append({"video": f"v{number}", "second": range(len(views)), "views": views})
    pd.concat(map(pd.DataFrame, labels)).to_csv(project / "data/labels.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIEWCURVE_STORE", str(folder / "store"))
        return train(project)
