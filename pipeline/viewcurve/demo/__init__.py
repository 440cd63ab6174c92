"""A simulated data folder. It shows the plumbing, not accuracy on real audiences."""
