"""A video's pictures at chosen times, and a sheet of them as thumbnails."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from viewcurve import files, machine
from viewcurve.media import frames
from viewcurve.media.clock import Clock
from viewcurve.media.pictures import Picture, Resizer
from viewcurve.spans import Array


def pictures_at(clock: Clock, times_s: Array, size: tuple[int, int]) -> Iterator[Picture]:
    """One for each of these ascending times, upright, at that width and height."""
    resizer, done = Resizer(max(size), "fit", clock.pixel_aspect), 0
    for shown in frames.at(clock, times_s, machine.cores()):
        picture = _fitted(resizer(shown.frame), *size)
        while done < len(times_s) and shown.outlasts(times_s[done]):
            yield picture
            done += 1


def write_sheet(
    clock: Clock, times_s: Array, size: tuple[int, int], columns: int, out: Path
) -> None:
    """One JPEG that holds them all, line by line."""
    width, height = size
    sheet = Image.new("RGB", (width * columns, height * int(np.ceil(len(times_s) / columns))))
    for number, picture in enumerate(pictures_at(clock, times_s, size)):
        line, column = divmod(number, columns)
        sheet.paste(Image.fromarray(picture), (column * width, line * height))
    with files.replacing(out) as scratch:
        sheet.save(scratch, "JPEG", quality=75)


def _fitted(picture: Picture, width: int, height: int) -> Picture:
    """An odd line is dropped. A broadcast that changes its proportions gets black bars."""
    if {picture.shape[0] - height, picture.shape[1] - width} <= {0, 1}:
        return picture[:height, :width]
    return np.asarray(ImageOps.pad(Image.fromarray(picture), (width, height)))
