"""How each engagement indicator goes with the target: the paper's Table 1."""

import pandas as pd

from viewcurve.audience import columns
from viewcurve.evaluation import metrics

_MEASURES = {"pcc": metrics.pcc, "cosine": metrics.cosine, "srcc": metrics.srcc}


def correlations(targets: pd.DataFrame) -> pd.DataFrame:
    """Over all spans that have both, standardised. A constant indicator's cells are blank."""
    rows = []
    for name in columns.indicators(targets):
        both = targets[[columns.TARGET, name]].dropna().to_numpy().T
        rows.append([name, *(measure(*both) for measure in _MEASURES.values())])
    return pd.DataFrame(rows, columns=["indicator", *_MEASURES])
