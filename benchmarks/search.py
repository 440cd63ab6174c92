"""Time the third paper's search for C beside scikit-learn's grid search, on the same folds."""

import argparse
import os
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from viewcurve.evaluation import ranking
from viewcurve.models import classifiers
from viewcurve.spans import Array

_FOLDS, _REPEATS = 5, 10


def summed_precisions(model: Any, rows: pd.DataFrame, labels: pd.Series) -> float:
    """The rows' index is their film."""
    films = pd.DataFrame({"label": labels, "score": model.decision_function(rows)}).groupby(level=0)
    return sum(ranking.average_precision(ranking.hits(*f.to_numpy().T), 10) for _, f in films)


def plain(rows: Array, shots: classifiers.Shots) -> tuple[float, float]:
    """The best C and its MAP@10."""
    outs = (fold_of == fold for fold_of in shots.folds.T for fold in range(_FOLDS))
    search = GridSearchCV(
        LogisticRegression(),
        {"C": classifiers.COSTS},
        scoring=summed_precisions,
        cv=[(np.flatnonzero(~out), np.flatnonzero(out)) for out in outs],
        n_jobs=-1,
    )
    search.fit(pd.DataFrame(rows, shots.film), pd.Series(shots.labels, shots.film))
    return search.best_params_["C"], search.best_score_ * _FOLDS / (shots.film.max() + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("highlights", type=Path, help="the YouTube Highlights data folder")
    parser.add_argument("--features", nargs="+", default=["rgb", "flow"])
    arguments = parser.parse_args()
    os.environ["PYTHONWARNINGS"] = "ignore"  # at a large C its 100 iterations do not converge

    videos = pd.read_csv(arguments.highlights / "videos.csv").query("split == 'train'")["video"]
    labels = pd.read_csv(arguments.highlights / "labels.csv").set_index("video").loc[videos]
    film, random = pd.factorize(labels.index)[0], np.random.default_rng(0)
    folds = np.column_stack([random.permutation(len(videos)) % _FOLDS for _ in range(_REPEATS)])
    shots = classifiers.Shots(labels["highlight"].to_numpy(), film, np.ones(len(film)), folds[film])

    for name in arguments.features:
        files = (np.load(arguments.highlights / "features" / f"{id}.npz") for id in videos)
        rows = np.concatenate([file[name] for file in files], dtype=np.float32)
        rows = (rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), 1e-6)
        means = pd.DataFrame(rows).groupby(film).mean().to_numpy()

        started = time.perf_counter()
        (ours,) = classifiers.search(rows, means, shots, context=False)
        ours_s = time.perf_counter() - started
        cost, merit = plain(rows, shots)
        plain_s = time.perf_counter() - started - ours_s
        print(
            f"{name}: {ours_s:.1f} s against {plain_s:.1f} s, {plain_s / ours_s:.1f}x; "
            f"C {ours.cost:g} and {cost:g}; MAP@10 {ours.map_at_10:.4f} and {merit:.4f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
