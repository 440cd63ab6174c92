"""Time the memorability paper's model at its size, on made-up features of its widths."""

import argparse
import resource
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from viewcurve import runs
from viewcurve.audience import targets
from viewcurve.evaluation import scores
from viewcurve.evaluation.metrics import Metrics
from viewcurve.models.reduced import Fisher
from viewcurve.spans import Spans, Track
from viewcurve.store import trackfile
from viewcurve.store.index import FeatureIndex, Index
from viewcurve.training import Experiment

_SECONDS = 7.0
_SHAPES = {"text": (1, 300), "image": (1, 1000), "video": (11, 2048)}  # rows a clip, and width
_CAUSES = 32


def made_up(folder: Path, ids: list[str], signal: float) -> tuple[Index, list[float]]:
    """Each feature mixes a clip's hidden causes with noise. The label sums the first three."""
    random = np.random.default_rng(0)
    causes = random.normal(size=(len(ids), _CAUSES))
    index = {}
    for name, (rows, width) in _SHAPES.items():
        mixing = random.normal(0, signal / _CAUSES**0.5, (_CAUSES, width))
        spans, paths = Spans.regular(rows, _SECONDS / rows), {}
        for id, cause in zip(ids, causes, strict=True):
            paths[id] = folder / f"{name}{id}.parquet"
            vectors = (cause @ mixing + random.normal(size=(rows, width))).astype(np.float32)
            with closing(trackfile.Writer(paths[id], width, {})) as writer:
                writer.append(Track(spans, vectors, np.ones(rows, bool)))
                writer.flush()
        index[name] = FeatureIndex(None, width, [_SECONDS / rows] * 2, {}, paths)
    return index, list(0.8 + 0.03 * (causes[:, :3].sum(axis=1) + random.normal(size=len(ids))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=int, nargs="?", default=8000, help="to train on")
    parser.add_argument("--regressor", default="lasso_lars")
    parser.add_argument("--signal", type=float, default=1, help="0 is noise, the slowest case")
    arguments = parser.parse_args()

    ids = [f"{number:06}" for number in range(arguments.clips * 5 // 4)]
    videos = pd.DataFrame({"video": ids, "duration_s": _SECONDS, "category": "", "group": ""})
    split = videos[["video", "duration_s"]].assign(part="train")
    split.loc[arguments.clips :, "part"] = "test"
    with tempfile.TemporaryDirectory() as scratch:
        index, values = made_up(Path(scratch), ids, arguments.signal)
        labels = pd.DataFrame({"video": ids, "start_s": 0.0, "end_s": _SECONDS, "target": values})

        started, target = time.perf_counter(), targets.Target()
        experiment = Experiment(targets.standardised(labels, videos, split, target), split, index)
        model = Fisher(regressor=arguments.regressor)
        run = experiment.train(model, list(_SHAPES), target, Metrics())
        runs.save(run, Path(scratch, "run"))
        trained = time.perf_counter()
        figures = scores.of_table(experiment.held_out(run, ["test"]), Metrics())

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
    width = 2 * run.fitted.arrays["mixture.means.2"].size
    print(f"{arguments.clips} clips, Fisher vectors {width} wide")
    print(f"training: {trained - started:.0f} s, peak {gigabytes:.2f} GB")
    print(
        f"{figures['videos']} more: {time.perf_counter() - trained:.0f} s, SRCC {figures['srcc']}"
    )


if __name__ == "__main__":
    main()
