"""`python -m stages NAME [ARGUMENT]` runs one stage."""

import sys
from importlib import import_module

from viewcurve import errors, version

with errors.reported():
    version.refresh()
    import_module(f"stages.{sys.argv[1]}").main(*sys.argv[2:])
