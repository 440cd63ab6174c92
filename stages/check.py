"""Check all of params.yaml, so that a mistake in it shows before the long stages."""

from viewcurve import projectcheck


def main() -> None:
    projectcheck.check_params()
