"""How closely 16-bit arithmetic agrees with exact, on real pictures. Any CPU can emulate it."""

import argparse
from pathlib import Path

import numpy as np

from viewcurve import catalog
from viewcurve.features.embedding import OfPictures
from viewcurve.features.registry import EXTRACTORS
from viewcurve.media import clock, streams

_NAMES = "inception_v4,vgg16,resnet18,resnet50,dinov2_small"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder of pictures or videos")
    parser.add_argument("--backbones", default=_NAMES, help="with commas")
    parser.add_argument("--most", type=int, default=200, help="how many files to use")
    parser.add_argument("--dtype", choices=["bfloat16", "float16"], default="bfloat16")
    arguments = parser.parse_args()

    files = [Path(s.media.path) for s in catalog.of_paths([arguments.pictures]) if s.media]
    chosen = np.random.default_rng(0).permutation(len(files))[: arguments.most]
    for name in arguments.backbones.split(","):
        backbone = EXTRACTORS[name]()
        assert isinstance(backbone, OfPictures)
        videos = (streams.read(clock.read(files[n]), [backbone.needs]) for n in chosen)
        shown = [picture.value for video in videos for _, picture in video]
        batches = np.array_split(np.array(shown), -(-len(shown) // 16))
        exact, fast = (
            np.concatenate([backbone.loaded(dtype)(batch) for batch in batches])
            for dtype in ("float32", arguments.dtype)
        )
        cosines = (
            (exact * fast).sum(1) / np.linalg.norm(exact, axis=1) / np.linalg.norm(fast, axis=1)
        )
        print(
            f"{name} in {arguments.dtype}, {len(cosines)} pictures: "
            f"median cosine {np.median(cosines):.5f}, worst {cosines.min():.5f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
