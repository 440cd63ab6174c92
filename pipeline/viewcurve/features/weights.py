"""Published weights, from Hugging Face or from a folder that the user chooses."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from viewcurve import files, machine
from viewcurve.errors import InputError

_FILE = "model.safetensors"


@dataclass(frozen=True)
class Weights:
    repository: str
    sha256: str
    licence: str

    def path(self) -> Path:
        folder = machine.weights_folder()
        return folder / self.repository / _FILE if folder else self._download()

    def load(self) -> dict[str, NDArray[np.float32]]:
        path = self.path()
        if not path.is_file():
            raise InputError(f"{path} is missing. {self._by_hand}")
        if files.digest_file(path) != self.sha256:
            raise InputError(
                f"{path} is damaged, or is not the published file (SHA-256 {self.sha256}). "
                f"Delete it and try again. Or: {self._by_hand}"
            )
        return load_file(path)

    def _download(self) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        # The digest pins the file, so a cached one needs no word with the server.
        if isinstance(cached := try_to_load_from_cache(self.repository, _FILE), str):
            return Path(cached)
        try:
            return Path(hf_hub_download(self.repository, _FILE))
        except Exception as error:  # the hub's errors and its HTTP client's share no other base
            reason = str(error).partition("\n")[0].partition(". ")[0] or type(error).__name__
            raise InputError(
                f"The weights {self.repository} cannot be downloaded ({reason}). "
                f"Check the connection and try again. Or: {self._by_hand}"
            ) from None

    @property
    def _by_hand(self) -> str:
        return (
            f"Save https://huggingface.co/{self.repository}/resolve/main/{_FILE} as "
            f"FOLDER/{self.repository}/{_FILE} and set VIEWCURVE_WEIGHTS=FOLDER."
        )
