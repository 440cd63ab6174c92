"""Find and probe the videos, and read videos.csv."""

from pathlib import Path

from viewcurve import datafolder, params, paths, sources
from viewcurve.tables import writer


def main() -> None:
    found, videos = datafolder.read(Path(str(params.get("data_dir"))))
    sources.write(paths.CATALOG, found)
    writer.write(paths.VIDEOS, videos)
