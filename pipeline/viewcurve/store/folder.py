"""Store entries in a local or network folder, which several users may write at once.

There are no locks. A file is written under a name of its own, then linked into place.
"""

import errno
import os
import stat
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from viewcurve.errors import InputError
from viewcurve.files import FULL
from viewcurve.store import trackfile

SCRATCH = "tmp"


def entry(key: str) -> str:
    """Where below any store the entry is."""
    name, _, digest = key.partition("/")
    return f"v{trackfile.FORMAT_VERSION}/{name}/{digest[:2]}/{digest}.parquet"


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, key: str) -> Path:
        return self.root / entry(key)

    def holds(self, key: str) -> bool:
        """Whether the entry is there and sound. A damaged one is removed."""
        path = self.path(key)
        if not path.exists():
            return False
        if trackfile.is_sound(path, key):
            return True
        trackfile.distrust(path)
        path.unlink(missing_ok=True)
        return False

    @contextmanager
    def adding(self, keys: Sequence[str]) -> Iterator[list[Path]]:
        """Files to write, which become these entries if the block succeeds."""
        files = [self.root / SCRATCH / uuid.uuid4().hex for _ in keys]
        try:
            self._make(self.root / SCRATCH)
            yield files
            for key, file in zip(keys, files, strict=True):
                self._publish(file, self.path(key))
        except OSError as error:
            if error.errno in FULL:
                raise InputError(
                    f"The disk that holds the store {self.root} is full. Free some space, or set "
                    "VIEWCURVE_STORE, and run again: finished videos are kept."
                ) from None
            if error.errno in (errno.EACCES, errno.EROFS):
                raise InputError(
                    f"The store {self.root} cannot be written ({error}). Share it with "
                    "`chmod -R g+rwX`, or set VIEWCURVE_STORE."
                ) from None
            raise
        finally:
            for file in files:
                with suppress(OSError):
                    file.unlink()

    def _publish(self, file: Path, path: Path) -> None:
        """The first writer wins, so that everyone goes on with the same numbers."""
        self._make(path.parent)
        file.chmod(0o444)  # or an edit to a link would change it
        try:
            os.link(file, path)
        except FileExistsError:
            pass
        except OSError:  # a file system with no links
            file.replace(path)

    def _make(self, folder: Path) -> None:
        """A folder that its group may write passes that on, whatever each user's umask."""
        if folder.is_dir():
            return
        self._make(folder.parent)
        above = folder.parent.stat()
        with suppress(FileExistsError):
            folder.mkdir()
            public = above.st_mode & stat.S_ISVTX and self.root not in folder.parents  # as /tmp
            if above.st_mode & stat.S_IWGRP and not public:
                with suppress(PermissionError):
                    os.chown(folder, -1, above.st_gid)
                with suppress(PermissionError):
                    folder.chmod(stat.S_IMODE(above.st_mode) & ~stat.S_ISVTX)
