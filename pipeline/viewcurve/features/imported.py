"""Precomputed features: an .npz file with one array per feature name, a row per span."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from viewcurve.errors import InputError
from viewcurve.spans import Spans, Track

_TIMES = {"step_s", "start_s", "end_s"}


def names(path: Path) -> list[str]:
    with _opened(path) as arrays:
        return sorted(_lengths(arrays))


def stated_spans(path: Path) -> Spans | None:
    """The times of the rows, if the file gives them."""
    with _opened(path) as arrays:
        stated = _TIMES.intersection(arrays)
        if not stated:
            return None
        if stated == {"start_s", "end_s"}:
            spans = Spans.of(arrays)
        elif stated != {"step_s"}:
            raise InputError(
                f"{path}: its times are unclear. Give either step_s, or both start_s and end_s."
            )
        elif len(set((lengths := _lengths(arrays)).values())) == 1:
            spans = Spans.regular(max(lengths.values()), float(arrays["step_s"].item()))
        else:
            found = ", ".join(f"{name} has {rows}" for name, rows in sorted(lengths.items()))
            raise InputError(
                f"{path}: its arrays differ in rows ({found}). Give each a row a step."
            )
        ordered = (np.diff(spans.start_s) >= 0).all() and spans.start_s[0] >= 0
        if not (ordered and np.isfinite(spans.end_s).all() and (spans.end_s > spans.start_s).all()):
            raise InputError(
                f"{path}: its times must start at 0 or later, be in order, and give each row some "
                "length. Mend step_s, or start_s and end_s."
            )
        return spans


def untimed(file: str) -> InputError:
    return InputError(
        f"{file} does not say when its rows are, and no labels do. Save step_s in it (the seconds "
        "from row to row), or start_s and end_s."
    )


def track(path: Path, name: str, spans: Spans) -> Track:
    """Where there is one span, for a whole clip, any number of rows share it out."""
    with _opened(path) as arrays:
        array = arrays[name].astype(np.float32)
    if array.ndim == 1:
        array = array[None] if len(spans) == 1 else array[:, None]
    if len(spans) == 1 < len(array):
        edges = np.linspace(spans.start_s[0], spans.end_s[0], len(array) + 1)
        spans = Spans(edges[:-1], edges[1:])
    if array.ndim != 2 or len(array) != len(spans) or not array.size:
        raise InputError(
            f"{path}: '{name}' has the shape {array.shape}, but {len(spans)} rows of vectors are "
            "due. Give one row per labelled span, or save the rows' step in the file as step_s."
        )
    if len(bad := np.flatnonzero(~np.isfinite(array).all(axis=1))):
        raise InputError(f"{path}: row {bad[0]} of '{name}' holds NaN or infinity. Replace it.")
    return Track(spans, array, np.ones(len(array), bool))


def _lengths(arrays: Any) -> dict[str, int]:
    """The rows of each feature. A lone number, such as a frame rate, is none."""
    shapes = {name: arrays[name].shape for name in set(arrays) - _TIMES}
    return {name: shape[0] for name, shape in shapes.items() if shape}


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            yield arrays
    except (ValueError, TypeError, IndexError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} is not an .npz file of numeric arrays ({error}). Save it with "
            "numpy.savez(path, name=array)."
        ) from None
