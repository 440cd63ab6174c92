"""Where weights come from. Each kind of source is downloaded once, or read from a folder."""

import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self

from viewcurve import console, files, machine, memo
from viewcurve.errors import InputError

UNSTATED = "see the source"


@dataclass(frozen=True)
class Weights:
    """A file that is published at `url`, and kept at `name` below the folder of weights."""

    name: str
    url: str
    licence: str = UNSTATED
    checksum: str = ""  # as published: an MD5, a SHA-256, or the first digits of a SHA-256

    @property
    def by_hand(self) -> str:
        return f"Save {self.url} as FOLDER/{self.name} and set VIEWCURVE_WEIGHTS=FOLDER."

    def place(self) -> Path:
        """Where they are, or would be."""
        return _folder() / self.name

    def path(self) -> Path:
        """Where they are, after downloading them if need be."""
        if (place := self.place()).exists():
            return place
        if machine.weights_folder():
            raise InputError(f"{place} is missing. {self.by_hand}")
        try:
            self._fetch(place)
        except InputError:
            raise
        except Exception as error:  # hubs, HTTP clients and archives share no other base
            reason = str(error).partition("\n")[0].partition(". ")[0] or type(error).__name__
            raise InputError(
                f"{self.name} cannot be downloaded ({reason}). "
                f"Check the connection and try again. Or: {self.by_hand}"
            ) from None
        return self.place()

    def checked(self) -> Path:
        path = self.path()
        if self.checksum:
            algorithm = "md5" if len(self.checksum) == 32 else "sha256"
            if not memo.digest(path, algorithm).startswith(self.checksum):
                raise InputError(
                    f"{path} is damaged, or is not the published file (checksum {self.checksum}). "
                    f"Delete it and try again. Or: {self.by_hand}"
                )
        return path

    def sha256(self) -> str:
        """With a published one, the weights need not be on this machine."""
        if len(self.checksum) == 64:
            return self.checksum
        each = {name: memo.digest(file) for name, file in self.contents().items()}
        return each.get("") or files.digest_json(each)

    def contents(self) -> dict[str, Path]:
        """A folder's files by their names within it, hidden ones aside. A lone file has no name."""
        if (path := self.path()).is_file():
            return {"": path}
        names = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
        shown = (name for name in names if not any(part[0] == "." for part in name.parts))
        return {name.as_posix(): path / name for name in shown}

    def _fetch(self, place: Path) -> None:
        with _appearing(place) as scratch, self._stream() as stream:
            _copy(stream, scratch)

    @contextmanager
    def _stream(self) -> Iterator[Any]:
        import requests
        from tqdm.utils import CallbackIOWrapper

        with requests.get(self.url, stream=True, timeout=60) as response:
            response.raise_for_status()
            response.raw.decode_content = True
            size = int(response.headers.get("Content-Length", 0))
            with console.progress(self.name, size, "B") as bar:
                bar.unit_scale = True
                yield CallbackIOWrapper(bar.update, response.raw)


@dataclass(frozen=True)
class HuggingFace(Weights):
    """A file of a model on Hugging Face, kept in that library's own cache."""

    @classmethod
    def of(
        cls, repository: str, licence: str, sha256: str = "", file: str = "model.safetensors"
    ) -> Self:
        url = f"https://huggingface.co/{repository}/resolve/main/{file}"
        return cls(f"{repository}/{file}", url, licence, sha256)

    def place(self) -> Path:
        from huggingface_hub import try_to_load_from_cache

        cached = machine.weights_folder() or try_to_load_from_cache(*self.name.rsplit("/", 1))
        return Path(cached) if isinstance(cached, str) else super().place()

    def _fetch(self, place: Path) -> None:
        from huggingface_hub import hf_hub_download

        repository, file = self.name.rsplit("/", 1)
        hf_hub_download(repository, file)


@dataclass(frozen=True)
class Archive(Weights):
    """A tar archive of one folder of files."""

    @property
    def by_hand(self) -> str:
        return f"Unpack {self.url} to make FOLDER/{self.name}, and set VIEWCURVE_WEIGHTS=FOLDER."

    def _fetch(self, place: Path) -> None:
        with (
            _appearing(place) as scratch,
            self._stream() as stream,
            tarfile.open(fileobj=stream, mode="r|*") as archive,
        ):
            scratch.mkdir()
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    _copy(content, scratch / PurePosixPath(member.name).name)


@dataclass(frozen=True)
class Hub(Weights):
    """A SavedModel, by its TensorFlow Hub handle."""

    @classmethod
    def of(cls, handle: str) -> Self:
        parts = (part.replace(":", "_") for part in handle.split("/")[1:] if part.strip("."))
        return cls("/".join(parts), handle)

    @property
    def by_hand(self) -> str:
        return (
            f"Unpack {self.url}?tf-hub-format=compressed into FOLDER/{self.name} and set "
            "VIEWCURVE_WEIGHTS=FOLDER."
        )

    def _fetch(self, place: Path) -> None:
        from viewcurve import backend

        # Hub's own cache is a temporary folder, and only TensorFlow can find things in it.
        with _appearing(place) as scratch:
            shutil.copytree(backend.hub().resolve(self.url), scratch)


@dataclass(frozen=True)
class ByHand(Weights):
    """A file that only a browser can fetch, from the page at `url`."""

    @property
    def by_hand(self) -> str:
        return f"Download {self.name} from {self.url} and put it in {_folder()}."

    def _fetch(self, place: Path) -> None:
        raise InputError(f"{place} is missing. {self.by_hand}")


@dataclass(frozen=True)
class Local(Weights):
    """A file or folder of the user's own, at `name`."""

    url: str = ""
    cure: str = "Mend the path in `weights`."

    def place(self) -> Path:
        return Path(self.name).expanduser()

    def path(self) -> Path:
        if not self.place().exists():
            raise InputError(f"The weights {self.name} are missing. {self.cure}")
        return self.place()


def _folder() -> Path:
    return machine.weights_folder() or machine.cache_folder() / "weights"


@contextmanager
def _appearing(place: Path) -> Iterator[Path]:
    """A scratch file or folder that becomes `place` if the block succeeds, and none was quicker."""
    place.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=place.parent, prefix=".") as folder:
        yield Path(folder, "new")
        if not place.exists():
            Path(folder, "new").replace(place)


def _copy(stream: IO[bytes], path: Path) -> None:
    with path.open("wb") as file:
        shutil.copyfileobj(stream, file)
