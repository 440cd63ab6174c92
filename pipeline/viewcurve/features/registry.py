"""Every extractor, by the name that users give it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from viewcurve import params, settings
from viewcurve.errors import InputError, suggest
from viewcurve.features import backbones
from viewcurve.features.base import Extractor, Precision
from viewcurve.features.mfcc import Mfcc
from viewcurve.features.shots import Shots
from viewcurve.media.streams import Pictures

_KINDS: list[type[Extractor]] = [*backbones.extractor_kinds(), Mfcc, Shots]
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


def named(name: str, values: object, precision: Precision, where: str) -> Feature:
    """The feature that the user asked for at `where`, with these settings."""
    if not settings.is_name(name):
        raise InputError(f"{where}: '{name}' cannot name a feature. {settings.NAME_RULE}")
    if name in EXTRACTORS:
        return Feature(name, settings.parse(EXTRACTORS[name], values, f"{where}.{name}"), precision)
    if values:
        raise InputError(f"{where}: there is no extractor '{name}'. {suggest(name, EXTRACTORS)}")
    return Feature(name, None, precision)


def from_params() -> list[Feature]:
    precision = params.get("precision")
    if precision not in get_args(Precision):
        raise InputError(f"{params.place('precision')} is {precision!r}. Use fast or exact.")
    entries = params.section("features").items()
    return [named(name, values, precision, params.place("features")) for name, values in entries]


def from_recipe(name: str, recipe: Mapping[str, Any] | None, where: str) -> Feature:
    """The feature that a trained run was fed, or an error if we would compute other numbers."""
    if recipe is None:
        return Feature(name, None)
    feature = named(name, recipe["settings"], recipe.get("precision", "fast"), where)
    if feature.recipe != recipe:
        raise InputError(
            f"{where} was trained on another revision of {name} than this viewcurve computes. "
            "Train it again, or use the viewcurve that trained it."
        )
    return feature
