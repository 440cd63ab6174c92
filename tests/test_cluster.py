"""Extraction on a real Ray cluster of two nodes, on loopback."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import pytest

import viewcurve
from tests import servers
from tests.test_store import VIEWCURVE, entries, make_videos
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


@pytest.fixture
def two_nodes(tmp_path, tmp_path_factory):
    """The variables that point to the cluster, and its nodes' processes."""
    home, ports = tmp_path_factory.mktemp("ray"), [servers.free_port() for _ in range(3)]
    # Without this file the head asks the clouds' metadata services, even with its statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    private = {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or 127.0.0.1 stands for the outer address
        "VIEWCURVE_RAY": f"127.0.0.1:{ports[0]}",
    }
    start = [Path(sys.executable).with_name("ray"), "start", "--block", "--num-cpus=1"]
    start += ["--node-ip-address=127.0.0.1", "--object-store-memory=100000000"]
    roles = [
        ["--head", f"--port={ports[0]}", "--include-dashboard=false", "--disable-usage-stats"],
        [f"--address={private['VIEWCURVE_RAY']}"],
    ]
    with ExitStack() as stack:
        nodes = []
        for role, port in zip(roles, ports[1:], strict=True):
            own = [f"--node-manager-port={port}", "--min-worker-port=0", "--max-worker-port=0"]
            own += ["--dashboard-agent-listen-port=0"]
            cache = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
            node = servers.running(
                start + role + own, port, **private, HOME=str(home), HF_HOME=cache
            )
            nodes.append(psutil.Process(stack.enter_context(node).pid))
        yield private, nodes


@pytest.mark.slow
def test_a_cluster_gives_the_same_tracks_though_a_worker_is_killed(two_nodes):
    variables, nodes = two_nodes
    make_videos(16, 30)
    Path("videos/empty.mp4").touch()
    here = viewcurve.extract("videos/0.mp4", "resnet18,mfcc", out="here", store="other")

    def at_work(node):
        return [p for p in node.children(recursive=True) if "ray::_task" in p.name()]

    command = [VIEWCURVE, "extract", "videos", "--features=resnet18,mfcc", "--out=there"]
    environment = os.environ | variables
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        servers.wait_for(lambda: entries() and at_work(nodes[0]))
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
            np.testing.assert_allclose(there.vectors, trackfile.read(paths["0"]).vectors, atol=1e-3)
