"""Every model kind, by the name that users give it."""

from collections.abc import Sequence

from viewcurve import settings
from viewcurve.errors import InputError, suggest
from viewcurve.models import histface, linear, position, recurrent, reduced, stacking
from viewcurve.models.auto.model import Auto
from viewcurve.models.base import Model

_KINDS: list[type[Model]] = [
    Auto,
    position.Position,
    linear.Ridge,
    reduced.LassoLars,
    reduced.ElasticNet,
    reduced.Svr,
    reduced.Fisher,
    stacking.Stacking,
    histface.HistFace,
    recurrent.Lstm,
    recurrent.LowFusion,
    recurrent.MiddleFusion,
    recurrent.HighFusion,
]
MODELS = {model.kind: model for model in _KINDS}


def named(kind: str, values: object, features: Sequence[str], where: str) -> Model:
    """The model that the user asked for at `where`, checked against its features."""
    if kind not in MODELS:
        raise InputError(f"{where}: there is no model '{kind}'. {suggest(kind, MODELS)}")
    model = settings.parse(MODELS[kind], values, where)
    if features and not model.min_features:
        raise InputError(f"{where}: {kind} uses no features. Remove them.")
    if model.only_features and tuple(features) != model.only_features:
        raise InputError(f"{where}: list {', '.join(model.only_features)} as {kind}'s features.")
    if len(features) < model.min_features or len(set(features)) < len(features):
        raise InputError(
            f"{where}: {kind} needs {model.min_features} or more different features. "
            "List them, as in inception_v4, mfcc."
        )
    return model
