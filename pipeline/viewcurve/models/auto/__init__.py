"""The default model: several small experts on each feature, blended by their held-out scores."""
