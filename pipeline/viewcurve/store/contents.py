"""What a store holds, whether it is a folder or an object store."""

import re
import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import fsspec

from viewcurve.store import folder, trackfile
from viewcurve.store.cache import Store


@dataclass(frozen=True)
class File:
    path: str
    key: str | None  # None for a scratch file, which is being written or was abandoned
    size: int
    written_s: float  # since the epoch

    @property
    def extractor(self) -> str:
        return self.key.partition("/")[0] if self.key else "(unfinished)"


@dataclass(frozen=True)
class Contents:
    store: Store

    @property
    def name(self) -> str:
        return self.store.remote.name if self.store.remote else str(self.store.folder.root)

    def files(self) -> list[File]:
        """Only those that we wrote: anything else there is neither counted nor ever removed."""
        if remote := self.store.remote:
            with remote.explained():
                root, found = remote.root, remote.files.find(remote.root, detail=True)
        else:
            root = self.store.folder.root.absolute().as_posix()
            found = fsspec.filesystem("file").find(root, detail=True)
        files = []
        for path, about in found.items():
            below = path.removeprefix(f"{root}/")
            if parts := re.fullmatch(r"v\d+/([\w-]+)/\w\w/(\w{64})\.parquet", below):
                if folder.entry(key := "/".join(parts.groups())) == below:
                    files.append(File(path, key, about["size"], _written_s(about)))
            elif re.fullmatch(rf"{folder.SCRATCH}/[0-9a-f]{{32}}", below):
                files.append(File(path, None, about["size"], _written_s(about)))
        return files

    def is_sound(self, key: str) -> bool:
        if not self.store.remote:
            return trackfile.is_sound(self.store.path(key), key)
        with tempfile.TemporaryDirectory() as scratch:
            self.store.remote.get(key, copy := Path(scratch, "entry"))
            return trackfile.is_sound(copy, key)

    def remove(self, file: File) -> None:
        if self.store.remote and file.key:
            self.store.remote.remove(file.key)
        if file.key:  # from this machine's copy too, which would put it back
            self.store.path(file.key).unlink(missing_ok=True)
        elif not self.store.remote:
            Path(file.path).unlink(missing_ok=True)


def _written_s(about: dict[str, Any]) -> float:
    written = about.get("mtime") or about.get("LastModified") or about.get("last_modified")
    return written.timestamp() if isinstance(written, datetime) else float(written or "inf")
