"""Which of the project's files a module imports, read from the source."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
LIBRARY = "pipeline/viewcurve"

# embedding.py imports a network by the name in its row.
_BY_NAME = {f"{LIBRARY}/features/embedding.py": f"{LIBRARY}/features/networks"}


def files_at(path):
    """The modules at a file or folder. A package's __init__ holds only its docstring."""
    found = (ROOT / path).rglob("*.py") if (ROOT / path).is_dir() else [ROOT / path]
    return {f.relative_to(ROOT).as_posix() for f in found if f.name != "__init__.py"}


def direct(file):
    names = set()
    for node in ast.walk(ast.parse((ROOT / file).read_text())):
        if isinstance(node, ast.ImportFrom):
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
    files = {f"pipeline/{name.replace('.', '/')}.py" for name in names}
    found = {f for f in files if (ROOT / f).is_file()}
    return found | (files_at(_BY_NAME[file]) if file in _BY_NAME else set())


def closure(file):
    found, waiting = set(), [file]
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += direct(file)
    return found
