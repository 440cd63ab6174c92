"""Weights for the text CNN, outside a project."""

from pathlib import Path

from viewcurve import settings
from viewcurve.commands.arguments import AnyPath
from viewcurve.errors import InputError
from viewcurve.features import pretraining


def pretrain(reviews: AnyPath | None = None, *, out: AnyPath, **lessons: int) -> float:
    """Write the network to `out`, and return its accuracy on a held-out fifth of the reviews.

    `reviews` is a CSV of `text,label`; by default, IMDB is downloaded. `lessons` are `words`,
    `epochs` and `seed`.
    """
    if Path(out).suffix != ".safetensors":
        raise InputError(f"{out} cannot hold the weights. Name a .safetensors file.")
    Path(out).parent.mkdir(parents=True, exist_ok=True)  # fail before the work, not after
    values = {"reviews": reviews and str(reviews), **lessons}
    return pretraining.text_cnn(settings.parse(pretraining.Lessons, values, "pretrain"), Path(out))
