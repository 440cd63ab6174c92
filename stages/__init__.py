"""One thin script per DVC stage: read params, call the library, write."""

import sys
from pathlib import Path

# A temporary experiment runs its own snapshot of the library, not the installed checkout.
sys.path.insert(0, str(Path(__file__).parents[1] / "pipeline"))
