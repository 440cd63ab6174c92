"""Every extractor, and a feature as the user names it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from viewcurve import params, settings
from viewcurve.errors import InputError, suggest
from viewcurve.features import captions, descriptors, editing, embedding, hearing, hub
from viewcurve.features.base import Extractor, Precision
from viewcurve.features.mfcc import Mfcc
from viewcurve.features.pretrained import Pretrained
from viewcurve.features.shots import Shots
from viewcurve.media.streams import Pictures

_KINDS: list[type[Extractor]] = [
    *hub.KINDS,
    *embedding.KINDS,
    hub.AnyHub,
    descriptors.Hsv,
    descriptors.Lbp,
    descriptors.Hog,
    descriptors.Gist,
    descriptors.DenseSift,
    descriptors.Faces,
    editing.Editing,
    Shots,
    Mfcc,
    editing.Loudness,
    hearing.NSynth,
    hearing.WhisperTiny,
    captions.MiniLm,
    captions.TextCnn,
]
EXTRACTORS = {kind.name: kind for kind in _KINDS}


@dataclass(frozen=True)
class Feature:
    """A feature as the user asked for it. One with no extractor can only come from .npz files."""

    name: str
    extractor: Extractor | None
    precision: Precision = "fast"
    # For a shot task: where each video's shots start and end.
    cuts: Mapping[str, Sequence[float]] | Literal["detect"] | None = None

    @property
    def takes_cuts(self) -> bool:
        needs = self.extractor and self.extractor.needs
        return isinstance(needs, Pictures) and needs.when == "seconds"

    @property
    def recipe(self) -> dict[str, Any] | None:
        return self.extractor.recipe(self.precision) if self.extractor else None

    @property
    def files(self) -> dict[str, Path]:
        """What a run that is trained on it must carry, by its name in the run's folder."""
        return self.extractor.files() if isinstance(self.extractor, Pretrained) else {}


def named(name: str, values: object, precision: Precision, where: str) -> Feature:
    """The feature that the user asked for at `where`. Its extractor is by default its name."""
    if not settings.is_name(name):
        raise InputError(f"{where}: '{name}' cannot name a feature. {settings.NAME_RULE}")
    if not values and name not in EXTRACTORS:
        return Feature(name, None, precision)
    kind = name
    if isinstance(values, dict):
        values = dict(values)
        kind = str(values.pop("extractor", name))
    if kind not in EXTRACTORS:
        cure = " For a name of your own, add `extractor`." if kind == name else ""
        raise InputError(
            f"{where}.{name}: there is no extractor '{kind}'. {suggest(kind, EXTRACTORS)}{cure}"
        )
    return Feature(name, settings.parse(EXTRACTORS[kind], values, f"{where}.{name}"), precision)


def from_params() -> list[Feature]:
    precision = params.get("precision")
    if precision not in get_args(Precision):
        raise InputError(f"{params.place('precision')} is {precision!r}. Use fast or exact.")
    entries = params.section("features").items()
    return [named(name, values, precision, params.place("features")) for name, values in entries]


def from_recipe(name: str, recipe: Mapping[str, Any] | None, run: str | Path) -> Feature:
    """The feature that a trained run was fed, or an error if we would compute other numbers."""
    if recipe is None:
        return Feature(name, None)
    other = InputError(
        f"{run} was trained on another revision of {name}, or other weights, than this viewcurve "
        "has. Train it again, or use the viewcurve and weights that trained it."
    )
    values = {**recipe["settings"], "extractor": recipe["name"]}
    if values.get("weights") is not None:  # never a path or address that the run chooses
        kind, sha256 = EXTRACTORS.get(recipe["name"]), str(recipe.get("weights_sha256"))
        if not (kind and issubclass(kind, Pretrained) and re.fullmatch("[0-9a-f]{64}", sha256)):
            raise other
        values["weights"] = str(kind.own_weights(sha256, Path(run)))
    feature = named(name, values, recipe.get("precision", "fast"), str(run))
    if feature.recipe != recipe:
        raise other
    return feature
