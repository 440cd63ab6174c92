"""Extractors, their networks and their weights, and the work of running them."""
