"""A simulated data folder. It shows the plumbing, and says nothing of accuracy on real audiences."""
