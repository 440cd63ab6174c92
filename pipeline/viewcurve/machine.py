"""Machine settings. They come from the environment, not params.yaml, and never cause a rerun."""

import os
from pathlib import Path

import platformdirs

from viewcurve import paths
from viewcurve.errors import InputError


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def workers() -> int:
    """How many videos are worked on at once."""
    return _count("VIEWCURVE_WORKERS") or min(cores(), 16)


def batch_size() -> int | None:
    """Pictures per call of a network, if the user chose a number."""
    return _count("VIEWCURVE_BATCH_SIZE")


def weights_folder() -> Path | None:
    folder = os.environ.get("VIEWCURVE_WEIGHTS")
    return Path(folder).expanduser() if folder else None


def store_location() -> str:
    """The feature store: where the user says, else in DVC's cache, else in the user's own."""
    if chosen := os.environ.get("VIEWCURVE_STORE"):
        return chosen
    if root := paths.project_root():
        try:
            from dvc.config import Config
        except ImportError:
            cache = None
        else:
            cache = Config(str(root / ".dvc"))["cache"].get("dir")
        return str(Path(cache or root / ".dvc" / "cache") / "viewcurve")
    return str(platformdirs.user_cache_path("viewcurve") / "store")


def _count(variable: str) -> int | None:
    text = os.environ.get(variable)
    if text and not (text.isdecimal() and int(text) > 0):
        raise InputError(f"{variable} is '{text}'. Set it to a whole number above 0, or unset it.")
    return int(text) if text else None
