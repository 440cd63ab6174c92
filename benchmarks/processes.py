"""Measure a whole process."""

import os
import subprocess
import sys
import time
from pathlib import Path

VIEWCURVE = Path(sys.executable).with_name("viewcurve")


def measured(name: str, *command: str | Path) -> tuple[float, float]:
    """Seconds and peak gigabytes of a whole process, start-up included."""
    started = time.perf_counter()
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name} failed")
    seconds = time.perf_counter() - started
    gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    print(f"{name}: {seconds:.1f} s, peak {gigabytes:.2f} GB", flush=True)
    return seconds, gigabytes
