"""A user's data folder, catalogued."""

from pathlib import Path

import pandas as pd

from viewcurve import catalog
from viewcurve.audience import labels, videos
from viewcurve.sources import Source


def read(folder: Path) -> tuple[list[Source], pd.DataFrame]:
    """Its sources, and the table of what is known of them."""
    sources = labels.with_times(folder, catalog.of_data_folder(folder))
    table = videos.read(folder, sources)
    # An .npz file with neither times nor labels has nothing to teach, and no clock to be put on.
    return [source for source in sources if source.duration_s], table
