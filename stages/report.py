"""Write the project's page."""

from viewcurve import paths
from viewcurve.reporting import project


def main() -> None:
    project.write(paths.REPORT)
