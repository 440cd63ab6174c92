"""Data folders of clips and of shots, with planted answers, and how to train on one."""

import numpy as np
import pandas as pd

from viewcurve import datafolder
from viewcurve.audience import labels, targets
from viewcurve.evaluation import splits
from viewcurve.evaluation.metrics import Metrics
from viewcurve.features import extraction
from viewcurve.features.registry import Feature
from viewcurve.store.cache import Store
from viewcurve.training import Experiment

BOTH = ["look", "sound"]


def experiment(folder, target="views", index=None):
    sources, videos = datafolder.read(folder)
    spans = labels.read(folder, sources, target)
    split = splits.assign(videos, set(spans["video"]), splits.Split())
    both = [Feature(name, None) for name in BOTH]
    index = index or extraction.extract_missing(sources, both, Store())
    return Experiment(targets.standardised(spans, videos, split, targets.Target()), split, index)


def train(on, model, features=BOTH):
    return on.train(model, features, targets.Target(), Metrics())


def relabel(folder, change):
    change(pd.read_csv(folder / "labels.csv")).to_csv(folder / "labels.csv", index=False)


def clips(folder, count=120):
    """`recall` is 0.8 + 0.05 (look[0] + sound[1]), in the means over each clip."""
    (folder / "features").mkdir(parents=True)
    random, rated = np.random.default_rng(0), {}
    for number in range(count):
        rows = int(random.integers(3, 8))
        look, sound, noise = (
            random.normal(size=width) + random.normal(0, 0.3, (rows, width)) for width in (6, 3, 4)
        )
        np.savez(
            folder / f"features/c{number:03}.npz", look=look, sound=sound, noise=noise, step_s=1
        )
        rated[f"c{number:03}"] = 0.8 + 0.05 * (look[:, 0] + sound[:, 1]).mean()
    pd.Series(rated, name="recall").rename_axis("video").to_csv(folder / "labels.csv")
    return folder


def shots(folder, films=15, count=20, as_files=False):
    """The `liked` quarter of a film has the most look[0] + sound[1]. Films differ far more."""
    (folder / "features").mkdir(parents=True)
    random, rated = np.random.default_rng(0), []
    for film in (f"f{number:02}" for number in range(films)):
        arrays = {
            name: random.normal(0, 3, width) + random.normal(size=(count, width))
            for name, width in {"look": 6, "sound": 3, "noise": 4}.items()
        }
        appeal = arrays["look"][:, 0] + arrays["sound"][:, 1]
        liked = (appeal > np.quantile(appeal, 0.75)).astype(int)
        edges = np.arange(count + 1) * 1.5
        times = {"start_s": edges[:-1], "end_s": edges[1:]}
        if as_files:
            (folder / "features" / film).mkdir()
            ids = [f"{film}/{shot}" for shot in range(count)]
            for shot, id in enumerate(ids):
                frame = {name: rows[[shot]] for name, rows in arrays.items()}
                np.savez(folder / f"features/{id}.npz", **frame, step_s=1)
            rated.append(pd.DataFrame({"video": ids, "group": film, "liked": liked}))
        else:
            np.savez(folder / f"features/{film}.npz", **arrays, **times)
            rated.append(pd.DataFrame({"video": film, **times, "liked": liked}))
    table = pd.concat(rated)
    if as_files:
        table[["video", "group"]].to_csv(folder / "videos.csv", index=False)
    table.drop(columns="group", errors="ignore").to_csv(folder / "labels.csv", index=False)
    return folder
