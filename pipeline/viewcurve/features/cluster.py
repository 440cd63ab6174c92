"""Work through videos on a Ray cluster. Each task is `workers.run` on a few of them.

Nodes read the videos at the paths that they have here. Tracks come back through Ray, so only this
machine needs the store.
"""

import logging
import os
import tempfile
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any

import viewcurve
from viewcurve import console, machine
from viewcurve.errors import InputError
from viewcurve.features import workers
from viewcurve.features.tracks import Work
from viewcurve.features.workers import Outcome
from viewcurve.store.folder import Folder

_CORES_PER_NETWORK = 4  # on a CPU. More networks would cost memory, and fewer would wait on locks.
_RETRIES = 3


def run(
    works: Sequence[Work], folder: Folder, advance: Callable[[int], object]
) -> Generator[Outcome, None, None]:
    """Each video's tracks appear in the folder once its task is done."""
    ray = _connected()
    try:
        cores, gpus = _share([node["Resources"] for node in ray.nodes() if node["Alive"]])
        console.say(f"On Ray: each network has {cores} cores" + " and a GPU" * gpus)
        # max_calls=0 keeps a worker, and so its networks, from one task to the next.
        task = ray.remote(num_cpus=cores, num_gpus=gpus, max_calls=0, max_retries=_RETRIES)(_task)
        bundles = (works[start : start + cores] for start in range(0, len(works), cores))
        pending = {task.remote(bundle, Path.cwd(), cores): bundle for bundle in bundles}
        while pending:
            (done,), _ = ray.wait(list(pending))
            for work, result in zip(pending.pop(done), _results(ray, done), strict=True):
                if isinstance(result, list):
                    with folder.adding([job.key for job in work.jobs]) as files:
                        for file, content in zip(files, result, strict=True):
                            file.write_bytes(content)
                advance(work.seconds)
                yield work, result if isinstance(result, str) else None
    finally:
        ray.shutdown()


def _connected() -> Any:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise InputError(
            "VIEWCURVE_RAY is set. Install viewcurve's ray extra, or unset it."
        ) from None
    try:
        # Nodes run this very code, so an experiment's changes to it count there too.
        code = {"py_modules": [viewcurve], "excludes": ["__pycache__"]}
        ray.init(machine.ray_address(), runtime_env=code, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise InputError(
            f"There is no Ray cluster at VIEWCURVE_RAY={machine.ray_address()} ({error}). Start "
            "one, or unset it."
        ) from None
    return ray


def _share(nodes: list[dict[str, float]]) -> tuple[int, int]:
    """The cores and GPUs of one network."""
    if per_gpu := [node.get("CPU", 0) / node["GPU"] for node in nodes if node.get("GPU")]:
        return max(int(min(per_gpu)), 1), 1
    return int(min([_CORES_PER_NETWORK, *(node["CPU"] for node in nodes if node.get("CPU"))])), 0


def _results(ray: Any, done: Any) -> list[list[bytes] | str]:
    try:
        return list(ray.get(done))
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, InputError | OSError):
            raise InputError(f"On a Ray node: {error.cause}") from None
        raise
    except ray.exceptions.RayError as error:
        raise InputError(
            f"Ray gave up on a task ({type(error).__name__}). Check the nodes and their memory, "
            "and run again: finished videos are kept."
        ) from None


def _task(works: Sequence[Work], here: Path, cores: int) -> list[list[bytes] | str]:
    """For each video its tracks, or why it is bad."""
    os.environ["VIEWCURVE_CORES"] = os.environ["TF_NUM_INTRAOP_THREADS"] = str(cores)
    if here.is_dir():
        os.chdir(here)
    for media in (work.source.media for work in works):
        if media and not Path(media.path).exists():
            raise InputError(f"there is no {here / media.path}. Mount it there on every node.")
    workers.load(works)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch))
        reasons = {w.source.id: why for w, why in workers.run(works, folder, lambda _: None)}
        return [
            reasons[work.source.id] or [folder.path(job.key).read_bytes() for job in work.jobs]
            for work in works
        ]
