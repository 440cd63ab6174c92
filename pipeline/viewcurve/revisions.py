"""A project's params and predictions as a commit or experiment has them, with no checkout."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from viewcurve import params, paths
from viewcurve.errors import InputError

WORKSPACE = "workspace"  # DVC's name for the files as they are now
_LOCK = Path("dvc.lock")


class Revision:
    def __init__(self, root: Path, name: str) -> None:
        from dvc.api import DVCFileSystem
        from dvc.scm import SCMError

        self._root, self._name = root, name
        self._files = None if name == WORKSPACE else DVCFileSystem(str(root), rev=name)
        try:
            if self._files is not None:
                self._files.ls("/")  # it looks for the revision only now
        except SCMError:
            raise InputError(
                f"There is no commit or experiment '{name}'. `git log` and `dvc exp list -A` show "
                "those that there are."
            ) from None
        self.params = params.parse(self._read(params.FILE), f"{params.FILE} of {name}")
        self.runs = (self.params.get("runs") or {}) | (self.params.get("ensembles") or {})
        if not self.runs:
            raise InputError(f"{params.FILE} of {name} has no runs. Name another revision.")

    def predictions(self, run: str) -> pd.DataFrame | None:
        """For the test videos. None if the revision has no such run."""
        if run not in self.runs:
            return None
        self._refuse_stale(run)
        content = io.BytesIO(self._read(paths.predictions(run)))
        return pd.read_parquet(content, filters=[("part", "==", "test")])

    def _refuse_stale(self, run: str) -> None:
        """Or a param that was edited and never run would seem to have no effect."""
        locked, task = params.parse(self._read(_LOCK), _LOCK)["stages"], self.runs[run]["task"]
        stages = "extract", f"labels@{task}", f"split@{task}", f"train@{run}", f"ensemble@{run}"
        for stage in filter(None, map(locked.get, stages)):
            for key, used in stage["params"][params.FILE.name].items():
                now: Any = self.params
                for part in key.split("."):
                    now = (now or {}).get(part)
                if now != used:
                    raise InputError(
                        f"In {self._name}, {key} was changed after the pipeline last ran. Run "
                        "`dvc repro`, and commit dvc.lock together with params.yaml."
                    )

    def _read(self, path: Path) -> bytes:
        from dvc.exceptions import DvcException

        try:
            if self._files is None:
                return (self._root / path).read_bytes()
            return bytes(self._files.read_bytes(path.as_posix()))
        except (FileNotFoundError, DvcException):
            cure = (
                "Run `dvc repro`."
                if self._name == WORKSPACE
                else "A commit needs the dvc.lock that `dvc repro` wrote, and the files that it "
                "lists must be in DVC's cache or remote."
            )
            raise InputError(f"{self._name} has no {path.as_posix()}. {cure}") from None
