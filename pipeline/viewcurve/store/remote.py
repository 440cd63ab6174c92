"""Store entries in an object store, by URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from viewcurve.errors import InputError
from viewcurve.store.folder import entry


class Remote:
    def __init__(self, url: str) -> None:
        import fsspec

        parts = urlsplit(url)
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"  # no secrets
        with self.explained():
            self.files: Any
            self.files, self.root = fsspec.url_to_fs(url, use_listings_cache=False)
            self.files.ls(self.root.split("/")[0])  # a missing bucket must not pass for a new store
        self.root = self.root.rstrip("/")

    def holds(self, key: str) -> bool:
        with self.explained():
            return bool(self.files.isfile(self._path(key)))

    def get(self, key: str, file: Path) -> None:
        with self.explained():
            self.files.get_file(self._path(key), str(file))

    def put(self, key: str, file: Path) -> None:
        """An object appears whole or not at all."""
        with self.explained():
            self.files.put_file(str(file), self._path(key))

    def remove(self, key: str) -> None:
        with self.explained():
            self.files.rm_file(self._path(key))

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except ImportError as error:
            raise InputError(
                f"The store {self.name} needs another package ({error}). For S3, install "
                "viewcurve's s3 extra."
            ) from None
        except Exception as error:  # each provider's library has errors of its own
            if getattr(error, "filename", None) and getattr(error, "errno", None):
                raise  # about a file on this machine
            raise InputError(
                f"The store {self.name} cannot be used ({type(error).__name__}: {error}). Check "
                "its address, your credentials and the connection, and run again."
            ) from None

    def _path(self, key: str) -> str:
        return f"{self.root}/{entry(key)}"
