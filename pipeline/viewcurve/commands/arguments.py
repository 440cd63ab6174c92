"""Arguments that several commands take."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from viewcurve import params, settings
from viewcurve.audience.events.format import LogFormat
from viewcurve.errors import InputError
from viewcurve.features import registry
from viewcurve.features.base import Precision

AnyPath = str | PathLike[str]
Features = str | Sequence[str] | Mapping[str, object]
DEFAULT_FEATURES = ("dinov2_small", "mfcc")


def paths(given: AnyPath | Iterable[AnyPath]) -> list[Path]:
    found = [Path(given)] if isinstance(given, str | PathLike) else [Path(one) for one in given]
    if not found:
        raise InputError("No videos were given. Name a file or a folder.")
    return found


def entries(given: Features) -> dict[str, object]:
    """Features' settings by name: from a dict, a list, `a,b`, or YAML such as `a, b: {c: d}`."""
    if isinstance(given, str) and "{" in given:
        try:
            given = YAML(typ="safe").load(f"{{{given}}}")
        except YAMLError:
            raise InputError(
                f"The features '{given}' cannot be read. Write them as in "
                "'mfcc, top: {extractor: resnet50, output: logits}', with a space after each colon."
            ) from None
    if isinstance(given, Mapping):
        return {str(name): values for name, values in given.items()}
    parts = given.split(",") if isinstance(given, str) else given
    return {name.strip(): {} for name in parts if name.strip()}


def features(given: Mapping[str, object], precision: Precision) -> list[registry.Feature]:
    if precision not in get_args(Precision):
        raise InputError(f"precision is {precision!r}. Use fast or exact.")
    return [registry.named(name, values, precision, "features") for name, values in given.items()]


def params_file(given: AnyPath | None) -> tuple[dict[str, Any], Path]:
    """The named params.yaml; by default the one here, or nothing if there is none."""
    path = Path(given or params.FILE)
    return params.load(path) if given or path.exists() else {}, path


def log_format(given: AnyPath | None) -> LogFormat:
    values, path = params_file(given)
    return settings.parse(LogFormat, values.get("event_logs"), f"{path}, event_logs")
