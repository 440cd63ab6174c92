"""Put all runs in one table, which always shows the position baseline."""

import pandas as pd

from viewcurve import files, params, paths, plan
from viewcurve.audience import columns, kinds
from viewcurve.audience.targets import Target
from viewcurve.evaluation import results, scores
from viewcurve.evaluation.metrics import Metrics
from viewcurve.models.position import Position
from viewcurve.tables import writer
from viewcurve.training import Experiment


def main() -> None:
    runs = plan.runs()
    tasks = {name: planned.task for name, planned in (runs | plan.ensembles()).items()}
    kind = {
        task: kinds.of(pd.read_parquet(paths.targets(task), columns=[columns.KIND]))
        for task in params.section("tasks")
    }
    with_baseline = {run.task for run in runs.values() if isinstance(run.model, Position)}
    rows = [_baseline(task) for task in kind if task not in with_baseline]
    rows += [
        results.row(
            task, kind[task], name, plan.features(name), files.read_json(paths.metrics(name))
        )
        for name, task in tasks.items()
    ]
    rows.sort(key=lambda row: list(kind).index(row["task"]))
    writer.write(paths.RESULTS, results.table(rows))
    files.write_text(paths.RESULTS.with_suffix(".md"), results.markdown(rows))


def _baseline(task: str) -> results.Row:
    metrics = params.read("metrics", Metrics)
    experiment = Experiment.of_task(task, {})
    run = experiment.train(Position(), [], params.read(f"tasks.{task}.target", Target), metrics)
    parts = scores.by_part(experiment.held_out(run), metrics, len(files.read_json(paths.LEFT_OUT)))
    return results.row(task, experiment.kind, "(position)", [], parts)
