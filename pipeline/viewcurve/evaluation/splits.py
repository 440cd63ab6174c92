"""Divide videos into train, val and test. A group is never divided, and what the user gave wins."""

from collections.abc import Collection
from typing import Self

import pandas as pd
from pydantic import Field, model_validator

from viewcurve import files
from viewcurve.errors import InputError, some
from viewcurve.settings import Settings

_FOLDS = 5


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
        return _parts(units, _fold_as_test(units["fold"], str(settings.test_fold)), settings)
    return _parts(units, units["split"], settings)


def rounds(
    videos: pd.DataFrame, labelled: Collection[str], settings: Split, with_val: bool
) -> dict[str, pd.DataFrame]:
    """A split for each given fold; else the given split alone; else one for each of five folds.

    A val part is carved from the training groups only `with_val`.
    """
    units = _units(videos, labelled, settings.seed)
    folds = units["fold"]
    if not _given(units, "fold"):
        if _given(units, "split"):
            return {"test": _parts(units, units["split"], settings, with_val)}
        folds = pd.Series(pd.factorize(units["unit"])[0] % _FOLDS, units.index).astype(str)
    names = sorted(set(folds) - {""}, key=lambda name: (len(name), name))
    return {name: _parts(units, _fold_as_test(folds, name), settings, with_val) for name in names}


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


def _fold_as_test(folds: pd.Series, name: str) -> pd.Series:
    if name not in set(folds):
        raise InputError(
            f"videos.csv has no labelled video in fold {name}. "
            f"Test on one of: {some(sorted(set(folds) - {''}), most=20)}."
        )
    return (folds == name).map({True: "test", False: ""})


def _parts(
    units: pd.DataFrame, given: pd.Series, settings: Split, with_val: bool = True
) -> pd.DataFrame:
    shares = {"test": settings.test}
    if with_val:
        shares["val"] = settings.val / (1 - settings.test)
    part = given.copy()
    for name, share in shares.items():
        if not (part == name).any():
            free = part == "" if (part == "").any() else part == "train"
            part[units["unit"].isin(_draw(units[free], share))] = name
    part[part == ""] = "train"
    if missing := {"train", *shares} - set(part):
        raise InputError(
            f"The {units['unit'].nunique()} labelled videos or groups leave none for "
            f"{' and '.join(sorted(missing))}. Label more videos, or mend videos.csv."
        )
    return units.assign(part=part).sort_values("video", ignore_index=True)[
        ["video", "duration_s", "part"]
    ]


def _draw(units: pd.DataFrame, share: float) -> list[str]:
    """That share of each category's units, and at least one. Remainders carry over."""
    distinct = units.drop_duplicates("unit")
    share = max(share, 1 / max(len(distinct), 1))
    drawn: list[str] = []
    seen = 0
    for _, names in distinct.groupby("category")["unit"]:
        seen += len(names)
        drawn += list(names[: int(seen * share + 0.5) - len(drawn)])
    return drawn
