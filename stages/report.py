"""Write the project's page."""

from viewcurve import paths
from viewcurve.report import project


def main() -> None:
    project.write(paths.REPORT)
