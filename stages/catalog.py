"""Find and probe the videos, read videos.csv, and take the digests of the other files."""

from viewcurve import catalog, datafolder, files, paths, sources, workspace
from viewcurve.tables import writer


def main() -> None:
    folder = workspace.data_folder()
    if not workspace.is_temporary():
        catalog.refuse_linked_folders(folder)
    found, videos = datafolder.read(folder)
    sources.write(paths.CATALOG, found, folder)
    writer.write(paths.VIDEOS, videos)
    files.write_json(paths.TABLES, catalog.digests_of_tables(folder))
