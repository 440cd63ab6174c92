"""The feature store: one file per track, named after the video's content and the recipe.

DVC deletes a stage's outputs before it reruns, so without this one new video would cost all the
others again. Losing the store costs time, never results.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from viewcurve import files, machine
from viewcurve.errors import InputError
from viewcurve.spans import Spans
from viewcurve.store import trackfile


def key(content_sha256: str, recipe: dict[str, Any]) -> str:
    return files.digest_json([content_sha256, recipe])


class Store:
    def __init__(self, location: str | os.PathLike[str] | None = None) -> None:
        location = os.fspath(location or machine.store_location())
        if "://" in location:
            raise InputError(f"The store {location} is a URL. Name a local or mounted folder.")
        self.root = Path(location).expanduser()

    def path(self, key: str) -> Path:
        return self.root / f"v{trackfile.FORMAT_VERSION}" / key[:2] / f"{key}.parquet"

    def metadata(self, key: str) -> dict[str, Any] | None:
        """What the entry says of itself; None if the store lacks it."""
        metadata = trackfile.metadata(self.path(key))
        return metadata if metadata and metadata["key"] == key else None

    @contextmanager
    def writing(
        self, key: str, spans: Spans, width: int, metadata: dict[str, Any]
    ) -> Iterator[trackfile.Writer]:
        """The entry appears, whole, if the block succeeds."""
        with (
            files.replacing(self.path(key)) as scratch,
            closing(trackfile.Writer(scratch, spans, width, {"key": key} | metadata)) as writer,
        ):
            yield writer
            scratch.chmod(scratch.stat().st_mode & ~0o222)  # or an edit to a link would change it

    def export(self, key: str, path: Path, link: bool) -> None:
        """Put an entry at `path`: as a hard link if one is wanted and can be made, else a copy."""
        with files.replacing(path) as scratch:
            if link:
                with suppress(OSError):
                    os.link(self.path(key), scratch)
            if not scratch.exists():
                shutil.copyfile(self.path(key), scratch)
