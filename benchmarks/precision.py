"""How closely `fast` agrees with `exact` on this machine, on real pictures."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import cosine_similarity

from viewcurve.evaluation import metrics
from viewcurve.features.embedding import OfPictures
from viewcurve.features.registry import EXTRACTORS
from viewcurve.media import clock, streams

_NAMES = "inception_v4,vgg16,resnet18,resnet50,dinov2_small"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oasis", type=Path, help="videos/*.jpg, with arousal ratings")
    parser.add_argument("--backbones", default=_NAMES, help="with commas")
    parser.add_argument("--most", type=int, default=200, help="how many pictures to use")
    arguments = parser.parse_args()

    rated = pd.read_csv(arguments.oasis / "labels.csv").sample(arguments.most, random_state=0)
    clocks = [clock.read(arguments.oasis / "videos" / f"{id}.jpg") for id in rated["video"]]
    for name in arguments.backbones.split(","):
        backbone = EXTRACTORS[name]()
        assert isinstance(backbone, OfPictures)
        shown = [next(streams.read(still, [backbone.needs]))[1].value for still in clocks]
        batches = np.array_split(np.array(shown), -(-len(shown) // 16))
        networks = backbone.network("exact"), backbone.network("fast")
        exact, fast = (np.concatenate([network(b) for b in batches]) for network in networks)
        cosines = cosine_similarity(exact, fast).diagonal()
        half = len(rated) // 2
        model = RidgeCV(np.logspace(0, 5)).fit(exact[:half], rated["arousal"][:half])
        agreement = metrics.srcc(model.predict(exact[half:]), model.predict(fast[half:]))
        print(
            f"{name} in {networks[1].dtype}: median cosine {np.median(cosines):.5f}, worst "
            f"{cosines.min():.5f}; one ridge's predictions agree at SRCC {agreement:.4f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
