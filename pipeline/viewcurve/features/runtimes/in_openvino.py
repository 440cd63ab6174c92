"""Run a graph on the CPU in OpenVINO, where each core takes one input at a time.

A graph is converted once on each machine, and from then on runs without TensorFlow.
"""

import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib import util
from pathlib import Path
from typing import Any

import numpy as np

from viewcurve import files, hardware, machine, memo
from viewcurve.spans import Array

_TYPES = {"float32": "f32", "bfloat16": "bf16", "float16": "f16"}
_GRAPH, _WEIGHTS, _DIGESTS = "graph.xml", "graph.bin", "digests.json"
_KEPT = 2  # conversions of one network


def is_installed() -> bool:
    return util.find_spec("openvino") is not None


def device() -> hardware.Device:
    return hardware.cpu("OpenVINO", hardware.cpu_flags())


def compiled(identity: str, build: Callable[[], Any], dtype: str) -> Callable[[Array], Array]:
    """`build` makes the Keras model in float32. `identity` names it, and so its weights too."""
    options = {
        "INFERENCE_PRECISION_HINT": _TYPES[dtype],
        "INFERENCE_NUM_THREADS": machine.cores(),
        "NUM_STREAMS": machine.cores(),
        "ENABLE_CPU_PINNING": False,  # the decoders share these cores
    }
    network = _library().Core().compile_model(_converted(identity, build), "CPU", options)
    own = threading.local()

    def of_one(item: Array) -> Array:
        if not hasattr(own, "request"):
            own.request = network.create_infer_request()
        return np.asarray(own.request.infer([item[None]])[0][0])

    return lambda batch: np.stack(list(_threads().map(of_one, batch)))


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(machine.cores())


@cache
def _library() -> Any:
    # Its import reports to Intel, unless this package fails to import.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


def _converted(identity: str, build: Callable[[], Any]) -> Any:
    """The file of an earlier conversion by this very code, or else a new one in memory."""
    code = [files.digest_file(file) for file in sorted(Path(__file__).parents[1].rglob("*.py"))]
    made_by = files.digest_json([code, _library().get_version()])[:16]
    folder = machine.cache_folder() / "networks" / identity / made_by
    with suppress(OSError, ValueError):
        if files.read_json(folder / _DIGESTS) == _digests(folder, memo.digest):
            return folder / _GRAPH
    shutil.rmtree(folder, ignore_errors=True)  # if it is there, it is damaged

    from viewcurve import backend

    # Shared weights would be TensorFlow's memory, which is freed with the Keras model.
    keras_model = build()
    model = _library().convert_model(backend.graph_of_one(keras_model), share_weights=False)
    with suppress(OSError, RuntimeError):  # a cache that cannot be written costs only time
        _keep(model, folder)
    return model


def _keep(model: Any, folder: Path) -> None:
    """Whole or not at all, and the first writer wins. Another install may use an earlier one."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        made = Path(scratch, "new")
        _library().save_model(model, made / _GRAPH, compress_to_fp16=False)
        files.write_json(made / _DIGESTS, _digests(made, files.digest_file))
        made.rename(folder)
    for old in sorted(folder.parent.glob("[!.]*"), key=os.path.getmtime)[:-_KEPT]:
        shutil.rmtree(old)


def _digests(folder: Path, digest: Callable[[Path], str]) -> list[str]:
    return [digest(folder / name) for name in (_GRAPH, _WEIGHTS)]
