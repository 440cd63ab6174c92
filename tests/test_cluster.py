"""Extraction on a real Ray cluster of two nodes, on loopback."""

import os
import secrets
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from huggingface_hub.constants import HF_HOME

import viewcurve
from tests import clips, servers
from tests.test_store import VIEWCURVE, entries
from viewcurve.features import cluster
from viewcurve.store import trackfile


@pytest.mark.parametrize(
    ("nodes", "share"),
    [
        ([{"CPU": 64}, {"CPU": 16}, {}], (4, 0)),
        ([{"CPU": 2}, {"CPU": 16}], (2, 0)),
        ([{"CPU": 2}, {"CPU": 64, "GPU": 4}, {"CPU": 12, "GPU": 1}], (12, 1)),
    ],
)
def test_each_gpu_or_few_cores_get_one_network(nodes, share):
    assert cluster._share(nodes) == share


# `ray start` joins no second node to a cluster that keeps to loopback.
TWO_NODES = """
import pathlib, sys, time
from ray.cluster_utils import Cluster
node = {"num_cpus": 2, "node_ip_address": "127.0.0.1", "object_store_memory": 10**8}
cluster = Cluster()
cluster.add_node(**node, gcs_server_port=int(sys.argv[1]), include_dashboard=False)
cluster.add_node(**node)
pathlib.Path("ready").touch()
time.sleep(3600)
"""


@pytest.fixture
def two_nodes(tmp_path):
    """The variables that point to the cluster, and its nodes' processes."""
    port = servers.free_port()
    private = {
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or 127.0.0.1 stands for the outer address
        "VIEWCURVE_RAY": f"127.0.0.1:{port}",
    }
    # Without this file at home the head asks the clouds' metadata services, statistics off or not.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    home = {"HOME": str(tmp_path), "HF_HOME": HF_HOME}
    command = [sys.executable, "-c", TWO_NODES, str(port)]
    with servers.running(command, port, **private, **home) as process:
        servers.wait_for(Path("ready").exists)
        yield private, [p for p in psutil.Process(process.pid).children() if p.name() == "raylet"]


@pytest.mark.slow
def test_a_cluster_gives_the_same_tracks_though_a_worker_is_killed(two_nodes):
    variables, nodes = two_nodes
    Path("videos").mkdir()
    for number in range(16):  # each of its own length, so that a mix-up shows
        plain = clips.numbered(Path("plain.mp4"), 60 + 5 * number, fps=5)
        clips.with_sound(Path(f"videos/{number}.mp4"), plain, clips.click(1, 9), 48_000)
    Path("videos/empty.mp4").touch()
    here = viewcurve.extract("videos", "resnet18,mfcc", out="here", store="other", skip_bad=True)

    def at_work(node):
        return [p for p in node.children(recursive=True) if "ray::_task" in p.name()]

    command = [VIEWCURVE, "extract", "videos", "--features=resnet18,mfcc", "--out=there"]
    environment = os.environ | variables
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        servers.wait_for(lambda: at_work(nodes[0]) or process.poll())
        servers.wait_for(lambda: entries() or process.poll())
        (worker,) = servers.wait_for(lambda: at_work(nodes[1]))
        worker.send_signal(signal.SIGKILL)
        done_before = len(entries())
        log = process.communicate()[1]

    assert 0 < done_before < len(entries()) == 32, log
    assert process.returncode == 1
    assert "1 video cannot be used:\n- empty" in log
    for name, paths in here.items():
        for number in range(16):
            there = trackfile.read(Path(f"there/{name}/{number}.parquet"))
            np.testing.assert_allclose(
                there.vectors, trackfile.read(paths[str(number)]).vectors, atol=1e-3
            )
