"""Find a trained run: by its folder, by its name, or as the project's best for a task."""

from pathlib import Path

import pandas as pd

from viewcurve import console, paths, runs
from viewcurve.audience.columns import ENGAGEMENT
from viewcurve.errors import InputError, some, suggest
from viewcurve.evaluation.scores import HEADLINE


def find(run: str | Path | None = None, task: str | None = None) -> Path:
    """The folder of `run`, which is a folder or a name in this project; by default the `best`."""
    if run is not None and Path(run, runs.MANIFEST).exists():
        return Path(run)
    root = paths.project_root() or Path()
    name = _announced_best(root / paths.RESULTS, task) if run is None else str(run)
    if not (named := folders(name)):
        cure = suggest(name, (folder.name for folder in folders())) or "Train with `dvc repro`."
        raise InputError(f"There is no trained run or run's folder '{name}'. {cure}")
    if len(named) > 1:
        raise InputError(f"There are both {named[0]} and {named[1]}. Delete the one that is stale.")
    return named[0]


def folders(name: str | None = None) -> list[Path]:
    """Of this project's trained runs and ensembles, or of those with that name."""
    root = paths.project_root() or Path()
    return [
        manifest.parent
        for folder in (paths.RUNS, paths.ENSEMBLES)
        for manifest in (root / folder).glob(f"[!.]*/{runs.MANIFEST}")
        if name in (None, manifest.parent.name)
    ]


def results(path: Path) -> pd.DataFrame:
    """A project's results.csv."""
    if not path.exists():
        raise InputError(
            f"There is no {paths.RESULTS} to choose a run from. Train with `dvc repro`, or name a "
            "run's folder with --run."
        )
    texts = dict.fromkeys(("task", "run", "features"), str)
    table = pd.read_csv(path, dtype=texts, keep_default_na=False, na_values="")
    return table.fillna({"features": ""})


def can_score(features: str) -> bool:
    """Whether a run on these, as `results` joins them, can score a new video."""
    return bool(features) and ENGAGEMENT not in features.split("+")


def best(table: pd.DataFrame, task: str | None = None) -> str:
    """The best run on validation, of those in `results` that can score a new video.

    Runs that are not clearly better than `auto` yield to it. `task` is a task's name or a kind of
    task. By default it is the curve task, or the only one.
    """
    rows = table[table["task"] == _task(table, task)]
    usable = [can_score(names) for names in rows["features"]]
    if not any(usable):
        raise InputError("No run here takes picture or sound alone. Add one to params.yaml.")
    rows = rows[usable]
    if "yields_to_auto" in rows:
        rows = rows[~rows["yields_to_auto"]]
    column = f"val_{HEADLINE[rows['kind'].iloc[0]]}"
    return str(rows.sort_values(column, ascending=False, kind="stable")["run"].iloc[0])


def _task(table: pd.DataFrame, wanted: str | None) -> str:
    kinds: dict[str, str] = dict(zip(table["task"], table["kind"], strict=True))
    if wanted in kinds:
        return wanted
    fitting = [name for name, kind in kinds.items() if kind == (wanted or "curve")]
    if wanted and not fitting:
        known = {*kinds, *kinds.values()}
        raise InputError(f"This project has no task '{wanted}'. {suggest(wanted, known)}")
    if len(fitting := fitting or list(kinds)) > 1:
        raise InputError(f"This project has the tasks {some(fitting)}. Name one with --task.")
    return fitting[0]


def _announced_best(path: Path, wanted: str | None) -> str:
    table = results(path)
    name, task = best(table, wanted), _task(table, wanted)
    others = [] if wanted else [other for other in table["task"].unique() if other != task]
    hint = f" For {some(others)}, add --task." if others else ""
    console.say(f"Using {name}, as chosen for {task} on the validation videos.{hint}")
    return name
