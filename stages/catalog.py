"""Find and probe the videos, and read videos.csv."""

from pathlib import Path

from viewcurve import catalog, datafolder, params, paths, sources
from viewcurve.tables import writer


def main() -> None:
    folder = Path(str(params.get("data_dir")))
    catalog.refuse_linked_folders(folder)
    found, videos = datafolder.read(folder)
    sources.write(paths.CATALOG, found)
    writer.write(paths.VIDEOS, videos)
