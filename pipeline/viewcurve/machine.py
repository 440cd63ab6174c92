"""Machine settings. They come from the environment, not params.yaml, and never cause a rerun."""

import os
from pathlib import Path

import platformdirs

from viewcurve import paths
from viewcurve.errors import InputError


def cores() -> int:
    """The cores that this process may use."""
    if chosen := _count("VIEWCURVE_CORES"):
        return chosen
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def workers() -> int:
    """How many videos are worked on at once."""
    return _count("VIEWCURVE_WORKERS") or cores()


def batch_size() -> int | None:
    """Pictures per call of a network, if the user chose a number."""
    return _count("VIEWCURVE_BATCH_SIZE")


def patience_s() -> int:
    """How long a file may yield nothing before it counts as hanging."""
    return _count("VIEWCURVE_PATIENCE_S") or 120


def allows_openvino() -> bool:
    runtime = os.environ.get("VIEWCURVE_RUNTIME")
    if runtime and runtime != "keras":
        raise InputError(f"VIEWCURVE_RUNTIME is '{runtime}'. Set it to keras, or unset it.")
    return not runtime and os.environ.get("KERAS_BACKEND", "tensorflow") == "tensorflow"


def ray_address() -> str | None:
    return os.environ.get("VIEWCURVE_RAY") or None


def weights_folder() -> Path | None:
    folder = os.environ.get("VIEWCURVE_WEIGHTS")
    return Path(folder).expanduser() if folder else None


def cache_folder() -> Path:
    return platformdirs.user_cache_path("viewcurve")


def dvc_cache() -> Path | None:
    """Of the project that the working directory is in."""
    if not (root := paths.project_root()):
        return None
    try:
        from dvc.config import Config
    except ImportError:
        return root / ".dvc" / "cache"
    return Path(Config(str(root / ".dvc"))["cache"].get("dir") or root / ".dvc" / "cache")


def store() -> str:
    """The feature store's folder or URL."""
    return os.environ.get("VIEWCURVE_STORE") or own_store()


def own_store() -> str:
    cache = dvc_cache()
    return str(cache / "viewcurve" if cache else cache_folder() / "store")


def _count(variable: str) -> int | None:
    text = os.environ.get(variable)
    if text and not (text.isdecimal() and int(text) > 0):
        raise InputError(f"{variable} is '{text}'. Set it to a whole number above 0, or unset it.")
    return int(text) if text else None
