"""The project's page, from what its stages left in the working directory."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd

from viewcurve import files, params, paths, runs, trained
from viewcurve.audience.targets import Target
from viewcurve.errors import InputError
from viewcurve.evaluation import intervals, results, scores
from viewcurve.evaluation.intervals import Bootstrap
from viewcurve.evaluation.metrics import Metrics
from viewcurve.models.position import Position
from viewcurve.reporting import cases, page
from viewcurve.reporting.page import Json
from viewcurve.training import Experiment

_BASELINE = "(position)"  # in results.csv, for a task with no such run of its own


def write(out: Path) -> None:
    table = trained.results(paths.RESULTS)
    tasks = [_task(name, rows) for name, rows in table.groupby("task", sort=False)]
    tasks.sort(key=lambda task: task["kind"] != "curve")
    page.write(
        out,
        "project.html",
        tasks=tasks,
        data=[task["drawn"] for task in tasks],
        headings=results.HEADINGS,
        enough=intervals.ENOUGH_VIDEOS,
        left_out=table["left_out"].max(),
        simulated=page.is_simulated(Path()),
    )


def _task(name: str, rows: pd.DataFrame) -> Json:
    kind, names = rows["kind"].iloc[0], list(rows["run"])
    headline = scores.HEADLINE[kind]
    saved = {run: paths.RUNS / run / runs.MANIFEST for run in names}
    manifests = {run: files.read_json(path) for run, path in saved.items() if path.exists()}
    baseline = next(
        (run for run in manifests if manifests[run]["model"] == Position.kind), _BASELINE
    )
    best = baseline
    with suppress(InputError):  # no run takes picture or sound
        best = trained.best(rows, name)

    tested = cases.Cases(_test_rows(name, baseline))
    resampled: dict[str, Bootstrap] = {}
    for run in names:  # one at a time: each holds every test second
        held_out = tested.baseline if run == baseline else _test_rows(name, run)
        figure = scores.figure(held_out)
        resampled[run] = intervals.bootstrap(figure)
        tested.add(run, held_out, figure)

    def against(other: str, run: str) -> intervals.Interval | None:
        return None if run == other else (resampled[run] - resampled[other]).interval()

    lines: list[Json] = [
        line
        | {
            "test": resampled[line["run"]].interval(),
            "over_position": against(baseline, line["run"]),
            "over_best": against(best, line["run"]),
        }
        for line in _records(rows)
    ]
    ends = [end for line in lines if line["test"] for end in (line[headline], line["test"].low)]
    filled = rows.dropna(axis=1, how="all")
    shown = {"run", "features", headline, f"val_{headline}"}
    return {
        "name": name,
        "kind": kind,
        "headline": headline,
        "others": [name for name in results.HEADINGS if name in filled and name not in shown],
        "lowest": min([0, *filter(None, ends)]),
        "count": len(resampled[best].videos),
        "runs": lines,
        "best": lines[names.index(best)],
        "baseline": lines[names.index(baseline)],
        "engagement": _records(pd.read_csv(paths.engagement(name))),
        "drawn": {
            "name": name,
            "kind": kind,
            "baseline": baseline,
            "cases": tested.records(),
            "training": list(_training(manifests)),
        },
    }


def _test_rows(task: str, run: str) -> pd.DataFrame:
    if run != _BASELINE:
        return pd.read_parquet(paths.predictions(run), filters=[("part", "==", "test")])
    experiment = Experiment.of_task(task, {})
    target, metrics = params.read(f"tasks.{task}.target", Target), params.read("metrics", Metrics)
    return experiment.held_out(experiment.train(Position(), [], target, metrics), ["test"])


def _training(manifests: dict[str, Json]) -> Iterator[Json]:
    for run, manifest in manifests.items():
        notes = manifest.get("training", {})
        if history := notes.get("history"):
            yield {
                "run": run,
                "kept": notes["best_epoch"],
                "loss": [epoch["loss"] for epoch in history],
                "srcc": [epoch["srcc"] for epoch in history],
            }


def _records(table: pd.DataFrame) -> list[Json]:
    records: list[Json] = table.astype(object).where(table.notna(), None).to_dict("records")
    return records
