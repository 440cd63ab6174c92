"""Divide videos into train, val and test. A group is never divided, and what the user gave wins."""

from collections.abc import Collection
from typing import Self

import pandas as pd
from pydantic import Field, model_validator

from viewcurve import files
from viewcurve.errors import InputError, some
from viewcurve.settings import Settings

_FOLDS = 5
_UNUSED = "unused"


class Split(Settings):
    val: float = Field(0.1, gt=0, lt=1)
    test: float = Field(0.2, gt=0, lt=1)
    seed: int = 0
    test_fold: int | str = 0

    @model_validator(mode="after")
    def _leaves_training_videos(self) -> Self:
        if self.val + self.test >= 1:
            raise ValueError("val and test leave nothing to train on. Lower one.")
        return self


def assign(videos: pd.DataFrame, labelled: Collection[str], settings: Split) -> pd.DataFrame:
    """`video`, `duration_s` and `part`, for the labelled videos."""
    units = _units(videos, labelled, settings.seed)
    if _given(units, "fold"):
        return _parts(units, _fold_as_test(units, str(settings.test_fold)), settings)
    return _parts(units, units["split"], settings)


def rounds(
    videos: pd.DataFrame, labelled: Collection[str], settings: Split, with_val: bool
) -> dict[str, pd.DataFrame]:
    """A split for each given fold; else the given split alone; else one for each of five folds.

    A val part is carved from the training groups only `with_val`.
    """
    units = _units(videos, labelled, settings.seed)
    if not _given(units, "fold"):
        if _given(units, "split"):
            return {"test": _parts(units, units["split"], settings, with_val)}
        units["fold"] = (pd.factorize(units["unit"])[0] % _FOLDS).astype(str)
    names = sorted(set(units["fold"]) - {""}, key=lambda name: (len(name), name))
    return {name: _parts(units, _fold_as_test(units, name), settings, with_val) for name in names}


def describe(split: pd.DataFrame) -> str:
    counts = split["part"].value_counts()
    return ", ".join(f"{counts[part]} {part}" for part in ("train", "val", "test")) + " videos"


def _units(videos: pd.DataFrame, labelled: Collection[str], seed: int) -> pd.DataFrame:
    """The labelled videos, by category and in seeded order, each with the unit that it moves in.

    The order is a hash of each unit's name, so a new video moves few of the others.
    """
    unit = ("group " + videos["group"]).mask(videos["group"] == "", "video " + videos["video"])
    given = videos[["category", "split", "fold"]]
    shared = given.mask(given == "").groupby(unit).transform("first").fillna("")
    units = videos.assign(unit=unit, **shared)[videos["video"].isin(labelled)]
    order = [files.digest_json([seed, name]) for name in units["unit"]]
    return units.assign(order=order).sort_values(["category", "order", "video"])


def _given(units: pd.DataFrame, column: str) -> bool:
    return bool((units[column] != "").any())


def _fold_as_test(units: pd.DataFrame, name: str) -> pd.Series:
    """Outside the fold a given `split` still holds, so its test videos are never trained on."""
    folds = units["fold"]
    if name not in set(folds):
        raise InputError(
            f"videos.csv has no labelled video in fold {name}. "
            f"Test on one of: {some(sorted(set(folds) - {''}), most=20)}."
        )
    return units["split"].replace("test", _UNUSED).mask(folds == name, "test")


def _parts(
    units: pd.DataFrame, given: pd.Series, settings: Split, with_val: bool = True
) -> pd.DataFrame:
    shares = {"test": settings.test}
    if with_val:
        shares["val"] = settings.val / (1 - settings.test)
    part = given.copy()
    for name, share in shares.items():
        if not (part == name).any():
            pool = units[part.isin(["", "train"])]
            count = share * len(pool)
            if (part == "").sum() >= max(count, 1):  # then what the user called train can stay so
                pool = units[part == ""]
            part[units["unit"].isin(_draw(pool, count))] = name
    part[part == ""] = "train"
    if missing := {"train", *shares} - set(part):
        raise InputError(
            f"The {units['unit'].nunique()} labelled videos or groups leave none for "
            f"{' and '.join(sorted(missing))}. Label more videos, or mend videos.csv."
        )
    split = units.assign(part=part)[part != _UNUSED].sort_values("video", ignore_index=True)
    return split[["video", "duration_s", "part"]]


def _draw(units: pd.DataFrame, count: float) -> list[str]:
    """Units with about that many videos, in proportion from each category, and one at least."""
    sizes = units.groupby("unit", sort=False).size()
    drawn: list[str] = []
    due = 0.0  # what a category falls short by carries over to the next
    for _, names in units.drop_duplicates("unit").groupby("category")["unit"]:
        due += count * sizes[names].sum() / len(units)
        for name, size in sizes[names].items():
            if size / 2 <= due:
                drawn.append(name)
                due -= size
    return drawn or list(sizes.nsmallest(1).index)
