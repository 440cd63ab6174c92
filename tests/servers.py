"""Servers that a test starts on loopback, and ends."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


@contextmanager
def running(command, port, **variables):
    def listens():
        assert process.poll() is None, "the server stopped"
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    environment = os.environ | variables
    with subprocess.Popen(command, env=environment) as process:
        try:
            wait_for(listens)
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                server = psutil.Process(process.pid)
                for started in [server, *server.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        started.kill()
