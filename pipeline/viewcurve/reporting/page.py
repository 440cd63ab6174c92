"""Write a page as one file, with its style, script and data inside."""

import base64
import math
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from viewcurve import files, params
from viewcurve.errors import InputError
from viewcurve.spans import Curve, Spans

Json = dict[str, Any]

_UNKNOWN = 255  # as chart.js reads it

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("viewcurve.reporting", "assets"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


def write(path: Path, template: str, **values: object) -> None:
    files.write_text(path, _TEMPLATES.get_template(template).render(values))


def refuse_foreign(path: Path) -> None:
    """Only a page of ours may be replaced."""
    if path.exists() and b'<meta name="generator" content="viewcurve">' not in path.read_bytes():
        raise InputError(
            f"{path} is there already, and is no report of ours. Choose another --out."
        )


def is_simulated(project: Path) -> bool:
    """Whether the project in that folder learns from the demo's data."""
    file = project / params.FILE
    return file.exists() and Path(str(params.load(file).get("data_dir"))) == Path("data/demo")


def packed(curve: Curve, duration_s: float, step_s: float) -> Json:
    """The curve on even steps, a byte to a step. That is as fine as a screen can draw it."""
    values = curve.aligned(Spans.regular(math.ceil(duration_s / step_s - 1e-6), step_s)).values
    known = values[~np.isnan(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    unit = (high - low) / (_UNKNOWN - 1) or 1.0
    levels = np.nan_to_num(np.round((values - low) / unit), nan=_UNKNOWN).astype(np.uint8)
    text = base64.b64encode(levels.tobytes()).decode()
    return {"step": step_s, "low": low, "unit": unit, "levels": text}
