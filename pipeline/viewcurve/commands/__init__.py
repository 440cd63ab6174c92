"""What the `viewcurve` command does, as typed functions. The package exports each of them."""
