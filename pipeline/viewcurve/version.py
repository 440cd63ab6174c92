"""In a project made by `init`, a record of the installed library stands in for its source files."""

from importlib import metadata
from pathlib import Path

from viewcurve import files

RECORD = Path("viewcurve.version")


def installed() -> str:
    """With a digest of the source, since installs from git share one version number."""
    library = Path(__file__).parent
    sources = sorted([*library.rglob("*.py"), *library.glob("reporting/assets/*")])
    digests = [files.digest_file(path) for path in sources]
    return f"{metadata.version('viewcurve')} {files.digest_json(digests)[:16]}\n"


def refresh() -> None:
    """After an upgrade, the first stage that runs changes the record, and so the rest run too."""
    if RECORD.exists() and RECORD.read_text() != (current := installed()):
        files.write_text(RECORD, current)
