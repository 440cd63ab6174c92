"""Models. Each is its settings, a way to fit arrays, and a way to predict from them."""
