"""The project's page, from what its stages left in the working directory."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from viewcurve import files, paths, runs, standings, trained
from viewcurve.evaluation import intervals, results, scores
from viewcurve.models.position import Position
from viewcurve.reporting import cases, page
from viewcurve.reporting.page import Json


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
    baseline = rows["run"][rows["model"] == Position.kind].iloc[0]
    best = rows["run"][rows["is_best"]].iloc[0]

    tested = cases.Cases(_test_rows(name, baseline))
    for run in names:  # one at a time: each holds every test second
        held_out = tested.baseline if run == baseline else _test_rows(name, run)
        tested.add(run, held_out, scores.figure(held_out))

    ranged = {"test": headline, "over_position": "over_position", "over_best": "over_best"}
    lines: list[results.Row] = [
        line | {key: intervals.from_cells(line, column) for key, column in ranged.items()}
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
        "count": lines[0]["videos"],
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
    return standings.held_out(task, run).query("part == 'test'").reset_index(drop=True)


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
