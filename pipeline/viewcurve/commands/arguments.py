"""Arguments that several commands take."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import get_args

from viewcurve.errors import InputError
from viewcurve.features import registry
from viewcurve.features.base import Precision

AnyPath = str | PathLike[str]
DEFAULT_FEATURES = ("inception_v4", "mfcc")


def paths(given: AnyPath | Iterable[AnyPath]) -> list[Path]:
    found = [Path(given)] if isinstance(given, str | PathLike) else [Path(one) for one in given]
    if not found:
        raise InputError("No videos were given. Name a file or a folder.")
    return found


def names(given: str | Sequence[str]) -> list[str]:
    """From a list, or from `a,b`."""
    parts = given.split(",") if isinstance(given, str) else given
    return list(dict.fromkeys(name.strip() for name in parts if name.strip()))


def features(given: Iterable[str], precision: Precision) -> list[registry.Feature]:
    if precision not in get_args(Precision):
        raise InputError(f"precision is {precision!r}. Use fast or exact.")
    return [registry.named(name, {}, precision, "features") for name in given]
