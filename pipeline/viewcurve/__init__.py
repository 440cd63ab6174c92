"""Learn from videos and their audiences which seconds hold viewers."""

from importlib import import_module
from typing import TYPE_CHECKING

from viewcurve.errors import InputError

if TYPE_CHECKING:
    from viewcurve.commands.check import check
    from viewcurve.commands.crossval import crossval
    from viewcurve.commands.extract import extract
    from viewcurve.commands.init import init
    from viewcurve.commands.labels import labels
    from viewcurve.commands.predict import predict
else:

    def __getattr__(name):  # on first use, so that each stage and command loads only what it needs
        if name in __all__:
            return getattr(import_module(f"viewcurve.commands.{name}"), name)
        raise AttributeError(f"module 'viewcurve' has no attribute '{name}'")


__all__ = ["InputError", "check", "crossval", "extract", "init", "labels", "predict"]
