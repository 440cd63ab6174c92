"""The lines of a project's table of runs: each run's figures, and how it stands with the others."""

from contextlib import suppress

import pandas as pd

from viewcurve import files, params, paths, plan, trained
from viewcurve.audience import columns, kinds
from viewcurve.audience.targets import Target
from viewcurve.errors import InputError
from viewcurve.evaluation import comparison, results, scores
from viewcurve.evaluation.intervals import Bootstrap
from viewcurve.evaluation.metrics import Metrics
from viewcurve.evaluation.results import Row
from viewcurve.models.auto.model import Auto
from viewcurve.models.position import Position
from viewcurve.training import Experiment

_STAND_IN = "(position)"  # for a task with no such run of its own
_FEWEST_TO_WIN = 5  # validation videos


def of_task(task: str) -> list[Row]:
    kind = kinds.of(pd.read_parquet(paths.targets(task), columns=[columns.KIND]))
    models = {name: run.model.kind for name, run in plan.runs().items() if run.task == task}
    models |= {name: "ensemble" for name, one in plan.ensembles().items() if one.task == task}
    if Position.kind not in models.values():
        models = {_STAND_IN: Position.kind} | models

    lines, val, test = [], {}, {}
    for run, model in models.items():  # one at a time: each holds every held-out second
        predicted = held_out(task, run)
        val[run], test[run] = (comparison.resampled(predicted, part) for part in ("val", "test"))
        if run == _STAND_IN:
            left_out = len(files.read_json(paths.LEFT_OUT))
            features, parts = (
                [],
                scores.by_part(predicted, params.read("metrics", Metrics), left_out),
            )
        else:
            features, parts = plan.features(run), files.read_json(paths.metrics(run))
        lines.append(results.row(task, kind, run, features, parts) | {"model": model})
    for line in lines:
        line["yields_to_auto"] = any(_yields(line, other, val) for other in lines)

    best = baseline = next(run for run, model in models.items() if model == Position.kind)
    with suppress(InputError):  # no run takes picture or sound
        best = trained.best(results.table(lines), task)
    return [
        line
        | comparison.differences(test, line["run"], position=baseline, best=best)
        | {"is_best": line["run"] == best}
        for line in lines
    ]


def held_out(task: str, run: str) -> pd.DataFrame:
    """The run's predictions for the validation and test videos."""
    if run != _STAND_IN:
        return pd.read_parquet(paths.predictions(run))
    experiment = Experiment.of_task(task, {})
    target, metrics = params.read(f"tasks.{task}.target", Target), params.read("metrics", Metrics)
    return experiment.held_out(experiment.train(Position(), [], target, metrics))


def _yields(line: Row, other: Row, val: dict[str, Bootstrap]) -> bool:
    """A few validation videos crown runs by luck, so it takes a clear win to displace `auto`."""
    is_rival = other["model"] == Auto.kind != line["model"] and trained.can_score(other["features"])
    gain = (val[line["run"]] - val[other["run"]]).interval() if is_rival else None
    return gain is not None and not (gain.videos >= _FEWEST_TO_WIN and (gain.low or 0) > 0)
