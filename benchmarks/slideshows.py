"""Make a data folder of slideshows from rated pictures: real pixels with real labels, over time."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from viewcurve.media import clock, encode, streams
from viewcurve.tables import writer

_SIZE = 400
_VIDEOS_PER_FOLD = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oasis", type=Path, help="videos/*.jpg, with folds and arousal ratings")
    parser.add_argument("out", type=Path, help="the data folder to make; its target is `views`")
    arguments = parser.parse_args()

    rated = pd.merge(
        *(pd.read_csv(arguments.oasis / f"{name}.csv") for name in ("videos", "labels"))
    )
    arguments.out.mkdir(parents=True)
    (arguments.out / "videos").mkdir()
    videos, labels = [], []
    for fold, rows in rated.groupby("fold"):
        order = np.random.default_rng(0).permutation(len(rows))
        for number, chosen in enumerate(np.array_split(order, _VIDEOS_PER_FOLD)):
            id, slides = f"fold{fold}_{number}", rows.iloc[chosen]
            stills = (clock.read(arguments.oasis / "videos" / f"{n}.jpg") for n in slides["video"])
            frames = (next(streams.read(s, [streams.Pictures(_SIZE)]))[1].value for s in stills)
            encode.write_mp4(arguments.out / "videos" / f"{id}.mp4", frames, fps=1)
            videos.append({"video": id, "fold": fold})
            labels.append(
                {"video": id, "second": range(len(slides)), "views": slides["arousal"].array}
            )
    writer.write(arguments.out / "videos.csv", pd.DataFrame(videos))
    writer.write(arguments.out / "labels.csv", pd.concat(map(pd.DataFrame, labels)))


if __name__ == "__main__":
    main()
