"""Models on three public data sets. By default `auto` with three seeds, beside `linear`."""

import argparse
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import viewcurve
from viewcurve.evaluation import intervals, scores
from viewcurve.evaluation.intervals import Bootstrap


@dataclass(frozen=True)
class DataSet:
    target: str
    metric: str


_FUSIONS = ("low_fusion", "middle_fusion", "high_fusion")
_SETS = {
    "tvsum": DataSet("importance", "srcc_per_rater"),
    "highlights": DataSet("highlight", "trapezoid_map"),
    "oasis": DataSet("arousal", "srcc"),
}


@cache
def held_out(folder: Path, target: str, model: str, seed: int, fold: str | None) -> pd.DataFrame:
    if model != "ensemble":
        return viewcurve.crossval(folder, target, model=model, seed=seed, fold=fold).held_out
    members = [held_out(folder, target, member, seed, fold) for member in _FUSIONS]  # train once
    return members[0].assign(score=np.mean([member["score"] for member in members], axis=0))


def tested(folder: Path, data: DataSet, model: str, seeds: int, fold: str | None) -> Bootstrap:
    """The mean over the seeds, on the test videos and on each resample of them."""
    tables = (held_out(folder, data.target, model, seed, fold) for seed in range(seeds))
    each = [intervals.bootstrap(scores.figure(table, data.metric)) for table in tables]
    values, resampled = zip(*((one.value, one.resampled) for one in each), strict=True)
    if seeds > 1:
        print(f"  seeds: {', '.join(f'{value:.4f}' for value in values)}")
    return Bootstrap(each[0].videos, float(np.mean(values)), np.mean(resampled, axis=0))


def with_few(source: Path, count: int, folder: Path) -> Path:
    """The data set with only that many training videos. Where it has folds, the first is tested."""
    videos = pd.read_csv(source / "videos.csv", dtype=str)
    is_test = videos.pop("fold") == "0" if "fold" in videos else videos["split"] == "test"
    kept = pd.concat([videos[~is_test].sample(count, random_state=0), videos[is_test]])
    labels = pd.read_csv(source / "labels.csv", dtype=str)
    folder.mkdir()
    labels[labels["video"].isin(kept["video"])].to_csv(folder / "labels.csv", index=False)
    split = is_test.map({True: "test", False: "train"})
    kept.assign(split=split).to_csv(folder / "videos.csv", index=False)
    for files in filter(Path.is_dir, source.iterdir()):
        (folder / files.name).symlink_to(files.resolve())
    return folder


def shown(figure: Bootstrap, sign: str = "") -> str:
    if not (found := figure.interval()):
        return "none"
    return f"{found.value:{sign}.3f} ({found.low:{sign}.3f} to {found.high:{sign}.3f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with {', '.join(_SETS)}")
    parser.add_argument("--sets", nargs="+", choices=_SETS, default=list(_SETS))
    parser.add_argument("--others", nargs="*", default=["linear"], help="models, at one seed")
    parser.add_argument("--seeds", type=int, default=3, help="of auto")
    parser.add_argument("--fold", help="test on this fold only")
    parser.add_argument("--train", type=int, help="train on only this many videos")
    arguments = parser.parse_args()

    for name in arguments.sets:
        with tempfile.TemporaryDirectory() as scratch:
            folder, data, auto = arguments.data / name, _SETS[name], None
            if arguments.train:
                folder = with_few(folder, arguments.train, Path(scratch, name))
            for model in ("auto", *arguments.others):
                started = time.perf_counter()
                figure = tested(folder, data, model, 1 if auto else arguments.seeds, arguments.fold)
                behind = f"; auto is ahead by {shown(auto - figure, '+')}" if auto else ""
                seconds = time.perf_counter() - started
                print(f"{name}, {model}: {shown(figure)} in {seconds:.0f} s{behind}", flush=True)
                auto = auto or figure


if __name__ == "__main__":
    main()
