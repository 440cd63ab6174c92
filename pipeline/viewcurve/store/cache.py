"""The feature store: one file per track, named after the video's content and the recipe.

DVC deletes a stage's outputs before it reruns, so without this one new video would cost all the
others again. Losing the store costs time, never results.
"""

import os
import shutil
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

from viewcurve import files, machine, parallel
from viewcurve.store import pulled
from viewcurve.store.folder import Folder
from viewcurve.store.remote import Remote

_TRANSFERS = 16  # at once


def key(name: str, *identity: Any) -> str:
    return f"{name}/{files.digest_json(identity)}"


class Store:
    """A folder; or an object store, with this machine's own folder in front of it."""

    def __init__(self, location: str | os.PathLike[str] | None = None) -> None:
        location = os.fspath(location or machine.store()).removeprefix("file://")
        self.remote: Remote | None = None
        if "://" in location:
            self.remote, location = Remote(location), machine.own_store()
        self.folder = Folder(Path(location).expanduser())

    def path(self, key: str) -> Path:
        return self.folder.path(key)

    def gather(self, keys: Collection[str]) -> set[str]:
        """Bring into the folder those entries that exist anywhere, and return their keys.

        Each is read whole against its checksums, so that a damaged one counts as missing.
        """
        held = parallel.each(self.folder.holds, keys, "check")
        if not all(held.values()) and (spare := pulled.by_key()):
            lacking = [key for key in keys if not held[key] and key in spare]
            held |= parallel.each(lambda key: self._adopt(key, spare[key]), lacking, "adopt")
        if self.remote:
            held = parallel.each(
                lambda key: self._exchange(key, held[key]), keys, "sync", _TRANSFERS
            )
        return {key for key in keys if held[key]}

    def share(self, key: str) -> None:
        """Pass on an entry that is in the folder."""
        if self.remote:
            self._exchange(key, held=True)

    def _adopt(self, key: str, file: Path) -> bool:
        return file.exists() and self._add(key, partial(_link_or_copy, file))

    def _exchange(self, key: str, held: bool) -> bool:
        assert self.remote
        if not self.remote.holds(key):
            if held:
                self.remote.put(key, self.path(key))
        elif not held and not (held := self._add(key, partial(self.remote.get, key))):
            self.remote.remove(key)  # it is damaged
        return held

    def _add(self, key: str, write: Callable[[Path], object]) -> bool:
        with self.folder.adding([key]) as (file,):
            write(file)
        return self.folder.holds(key)

    def export(self, key: str, path: Path, link: bool) -> None:
        """Put an entry at `path`: as a hard link if one is wanted and can be made, else a copy."""
        with files.replacing(path) as scratch:
            (_link_or_copy if link else shutil.copyfile)(self.path(key), scratch)


def _link_or_copy(source: Path, to: Path) -> None:
    try:
        os.link(source, to)
    except OSError:
        shutil.copyfile(source, to)
