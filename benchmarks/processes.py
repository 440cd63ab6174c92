"""Measure a whole process."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

VIEWCURVE = Path(sys.executable).with_name("viewcurve")

# A process's peak starts at the size of its parent, so a small one stands between.
_WATCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[2:])
open(sys.argv[1], "w").write(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
sys.exit(status)
"""


def measured(name: str, *command: str | Path) -> tuple[float, float]:
    """Seconds with start-up, and the peak gigabytes of the largest of its processes."""
    with tempfile.NamedTemporaryFile() as peak:
        started = time.perf_counter()
        if subprocess.call([sys.executable, "-S", "-c", _WATCHER, peak.name, *command]):
            sys.exit(f"{name} failed")
        seconds = time.perf_counter() - started
        gigabytes = int(peak.read()) * (1 if sys.platform == "darwin" else 1024) / 1e9
    print(f"{name}: {seconds:.1f} s, peak {gigabytes:.2f} GB", flush=True)
    return seconds, gigabytes
