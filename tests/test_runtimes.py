"""How graphs are run: OpenVINO's kept conversions, and the batches that videos share on a GPU."""

import gc
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tests import clips
from tests.project import Project
from viewcurve import machine
from viewcurve.features.runtimes import in_openvino
from viewcurve.features.runtimes.in_keras import SharedBatches

with_openvino = pytest.mark.skipif(not in_openvino.is_installed(), reason="x86-64 Linux only")


@with_openvino
def test_a_graph_is_converted_once_and_again_only_if_its_file_is_damaged():
    from viewcurve.backend import keras

    builds = []

    def tripling():
        builds.append(given := keras.Input((4,)))
        dense = keras.layers.Dense(4, kernel_initializer=keras.initializers.Identity(3))
        return keras.Model([given], dense(given))

    def run():
        return in_openvino.compiled("triple", tripling, "float32")(np.eye(4, dtype="f4")).tolist()

    assert run() == run() == (3 * np.eye(4)).tolist()
    assert len(builds) == 1

    (weights,) = machine.cache_folder().rglob("*.bin")
    weights.write_bytes(bytes(weights.stat().st_size))
    assert run() == run() == (3 * np.eye(4)).tolist()
    assert len(builds) == 2
    assert sys.modules["openvino_telemetry"] is None


@with_openvino
def test_a_new_conversion_outlives_its_keras_model():
    from viewcurve.backend import keras

    def summing():
        given, ones = keras.Input((4096,)), keras.initializers.Ones()
        return keras.Model([given], keras.layers.Dense(4096, kernel_initializer=ones)(given))

    network = in_openvino.compiled("sum", summing, "float32")
    gc.collect()
    _ = [keras.ops.full((4096, 4096), 7.0) for _ in range(3)]  # takes the freed memory

    assert (network(np.ones((1, 4096), "f4")) == 4096).all()


@with_openvino
def test_once_converted_a_network_runs_without_tensorflow(tmp_path):
    clips.numbered(Path("a.mp4"), 30)
    command = "viewcurve", "extract", "a.mp4", "--features=resnet18", "--out=out"
    Project(tmp_path).run(*command, "--store=first")

    log = Project(tmp_path).run(*command, "--store=second", PYTHONPROFILEIMPORTTIME="1")

    assert "resnet18: on the CPU with OpenVINO" in log
    assert "| openvino\n" in log
    assert "| tensorflow\n" not in log
    assert " keras\n" not in log


def test_threads_share_batches_of_one_size_and_each_gets_its_own_rows():
    sizes = []

    def doubling(batch):
        sizes.append(len(batch))
        time.sleep(0.05)
        return 2 * batch

    shared = SharedBatches(doubling, 16)
    inputs = [100 * n + np.arange(1 + n % 5)[:, None] for n in range(30)] + [np.ones((40, 1))]

    with ThreadPoolExecutor(len(inputs)) as pool:
        rows = list(pool.map(shared, inputs))

    assert [r.tolist() for r in rows] == [(2 * given).tolist() for given in inputs]
    assert set(sizes) == {16}
    assert len(sizes) < len(inputs)


def test_a_failing_batch_fails_all_who_are_in_it():
    def failing(batch):
        time.sleep(0.05)
        raise MemoryError

    shared = SharedBatches(failing, 16)

    with ThreadPoolExecutor(8) as pool:
        calls = [pool.submit(shared, np.ones((2, 1))) for _ in range(8)]

    assert [type(call.exception()) for call in calls] == [MemoryError] * 8
