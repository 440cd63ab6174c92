"""A trained run to keep at hand, as in a notebook."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from viewcurve import runs, trained
from viewcurve.audience.kinds import Kind
from viewcurve.commands import predict
from viewcurve.commands.arguments import AnyPath


@dataclass(frozen=True)
class TrainedRun:
    """It is also a path, so every function that takes a `run` takes it."""

    folder: Path
    kind: Kind
    features: list[str]
    store: AnyPath | None = field(default=None, repr=False)

    def __fspath__(self) -> str:
        return str(self.folder)

    def predict(self, videos: AnyPath | Iterable[AnyPath]) -> pd.DataFrame:
        """A table of `video, start_s, end_s, score`, as `viewcurve.predict` gives it."""
        return predict.predict(videos, self.folder, store=self.store)


def load(
    run: AnyPath | None = None, *, task: str | None = None, store: AnyPath | None = None
) -> TrainedRun:
    """`run` is a folder, or a name in the current project. By default it is the project's best."""
    folder = trained.find(None if run is None else Path(run), task).resolve()
    loaded = runs.load(folder)
    return TrainedRun(folder, loaded.task.kind, [one.name for one in loaded.inputs], store)
