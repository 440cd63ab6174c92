"""A project as `viewcurve init` makes it, with features and runs of a benchmark's own."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

import viewcurve

TASK = "attractiveness"


def isolate() -> None:
    """Projects get a store of their own, and their stages this Python."""
    os.environ.pop("VIEWCURVE_STORE", None)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def create(features: Sequence[str], runs: Mapping[str, dict[str, Any]]) -> None:
    """In the working directory."""
    isolate()
    viewcurve.init(".")
    yaml, path = YAML(), Path("params.yaml")
    params = yaml.load(path)
    params["features"] = {name: {} for name in features}
    params["runs"] = {name: {"task": TASK} | run for name, run in runs.items()}
    yaml.dump(params, path)
