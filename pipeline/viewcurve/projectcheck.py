"""Check every section of params.yaml, and that its names refer to something."""

from collections.abc import Collection

from viewcurve import params, plan
from viewcurve.audience.columns import ENGAGEMENT
from viewcurve.audience.events.format import LogFormat
from viewcurve.audience.targets import Target
from viewcurve.errors import InputError, suggest
from viewcurve.evaluation.metrics import Metrics
from viewcurve.evaluation.splits import Split
from viewcurve.features import registry
from viewcurve.features.pretraining import Pretrain
from viewcurve.settings import Settings

_SECTIONS = (
    "data_dir",
    "skip_bad_videos",
    "event_logs",
    "precision",
    "pretrain",
    "features",
    "tasks",
    "metrics",
    "runs",
    "ensembles",
)


class Task(Settings):
    target: Target
    split: Split


def check_params() -> None:
    for name in params.load(params.FILE):
        _require(name, _SECTIONS, str(params.FILE), "param")
    params.flag("skip_bad_videos")
    params.read("event_logs", LogFormat)
    params.read("metrics", Metrics)
    params.read("pretrain", Pretrain)
    features = [feature.name for feature in registry.from_params()]
    tasks = params.section("tasks")
    for name in tasks:
        params.read(f"tasks.{name}", Task)

    if not (runs := plan.runs()):
        raise InputError(f"{params.place('runs')} is empty. Add a run.")
    for name, run in runs.items():
        where = params.place(f"runs.{name}")
        _require(run.task, tasks, where, "task")
        for feature in run.features:
            if feature not in (*features, ENGAGEMENT) and feature in registry.EXTRACTORS:
                raise InputError(
                    f"{where} takes {feature}. Add `{feature}: {{}}` under `features`."
                )
            _require(feature, [*features, ENGAGEMENT], where, "entry under `features` named")

    for name, ensemble in plan.ensembles().items():
        where = params.place(f"ensembles.{name}")
        if name in runs:
            raise InputError(f"{where}: a run has that name too. Rename one.")
        _require(ensemble.task, tasks, where, "task")
        alike = [member for member, run in runs.items() if run.task == ensemble.task]
        for member in ensemble.members:
            _require(member, alike, where, f"{ensemble.task} run")


def _require(name: str, known: Collection[str], where: str, what: str) -> None:
    if name not in known:
        raise InputError(f"{where}: there is no {what} '{name}'. {suggest(str(name), known)}")
