"""Read a checkpoint as named arrays, in PyTorch's layout. No format runs any code."""

import pickle
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import numpy as safetensors

from viewcurve import files, machine, memo
from viewcurve.errors import InputError

Arrays = dict[str, NDArray[np.float32]]


def read(path: Path) -> Arrays:
    """A safetensors file, or a PyTorch one, which is converted the first time."""
    if path.suffix in (".pth", ".pt", ".bin"):
        converted = machine.cache_folder() / "converted" / f"{memo.digest(path)}.safetensors"
        if not converted.exists():
            with files.replacing(converted) as scratch:
                safetensors.save_file(_pytorch(path), scratch)
        path = converted
    return safetensors.load_file(path)


def _pytorch(path: Path) -> Arrays:
    try:
        import torch
    except ImportError:
        raise InputError(
            f"Converting {path} needs PyTorch, once. Install viewcurve's torch extra."
        ) from None
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError):
        raise InputError(
            f"{path} is damaged, or holds code as well as weights. Get the published file."
        ) from None
    return {
        name.removeprefix("module."): tensor.detach().float().contiguous().numpy()
        for name, tensor in saved.get("state_dict", saved).items()
    }
