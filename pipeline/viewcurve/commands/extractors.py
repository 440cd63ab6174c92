"""What each extractor gives and costs, and where its weights are."""

import pandas as pd

from viewcurve.features.base import Caption
from viewcurve.features.hub import AnyHub
from viewcurve.features.pretrained import Pretrained
from viewcurve.features.registry import EXTRACTORS
from viewcurve.features.weights import Local
from viewcurve.media.streams import Sound


def extractors() -> pd.DataFrame:
    """A row for each, at its default settings. `here` is whether its weights are on this machine.

    `gmac` is billions of multiply-adds `per` input. Nothing is downloaded.
    """
    rows: list[dict[str, object]] = []
    for name, kind in EXTRACTORS.items():
        if kind is AnyHub:
            rows.append({"name": name, "takes": "pictures", "source": "any handle or SavedModel"})
            continue
        extractor = kind()
        takes = {Sound(): "sound", Caption(): "caption"}.get(extractor.needs, "pictures")
        row: dict[str, object] = {"name": name, "takes": takes, "width": extractor.width}
        if isinstance(extractor, Pretrained):
            weights = extractor.published
            row["gmac"], row["per"] = extractor.cost
            row["here"], row["licence"] = weights.place().exists(), weights.licence
            row["source"] = "viewcurve pretrain" if isinstance(weights, Local) else weights.url
        rows.append(row)
    columns = ["name", "takes", "width", "gmac", "per", "here", "licence", "source"]
    return pd.DataFrame(rows, columns=columns).astype({"width": "Int64", "here": "boolean"})
