"""Simulate the demo's videos and viewers, if the project uses them and they are not there yet."""

from pathlib import Path

from viewcurve import params, workspace
from viewcurve.demo import folder

DEMO = Path("data/demo")


def main() -> None:
    if Path(str(params.get("data_dir"))) == DEMO and not workspace.is_temporary():
        folder.write(DEMO, clips=60)
    DEMO.mkdir(parents=True, exist_ok=True)  # DVC wants its output in any case
