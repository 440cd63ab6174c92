"""Learn from videos and their audiences which seconds hold viewers."""

import os

import lazy_loader

# NumPy and SciPy each bring an OpenBLAS, whose idle threads would spin on the other's cores.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")

# __init__.pyi lists the public names. Each is imported on first use, so that a stage or a command
# loads only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
