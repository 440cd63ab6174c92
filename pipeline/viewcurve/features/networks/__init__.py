"""Network definitions, built straight from their checkpoints."""
