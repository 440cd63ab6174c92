"""Read one task's labels, and check them against the videos."""

from pathlib import Path

from viewcurve import params, paths, sources
from viewcurve.audience import labels
from viewcurve.audience.events.format import LogFormat
from viewcurve.audience.targets import Target
from viewcurve.tables import writer


def main(task: str) -> None:
    target = params.read(f"tasks.{task}.target", Target)
    form = params.read("event_logs", LogFormat)
    folder = Path(str(params.get("data_dir")))
    spans = labels.read(folder, sources.read(paths.CATALOG), target.column, form)
    writer.write(paths.labels(task), spans)
