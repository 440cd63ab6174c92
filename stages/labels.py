"""Read one task's labels, and check them against the videos."""

from viewcurve import params, paths, sources, workspace
from viewcurve.audience import labels
from viewcurve.audience.events.format import LogFormat
from viewcurve.audience.targets import Target
from viewcurve.tables import writer


def main(task: str) -> None:
    target = params.read(f"tasks.{task}.target", Target)
    form = params.read("event_logs", LogFormat)
    folder = workspace.data_folder()
    spans = labels.read(folder, sources.read(paths.CATALOG, folder), target.column, form)
    writer.write(paths.labels(task), spans)
