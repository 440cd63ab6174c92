"""Predictions put to use: pages, plots, highlight reels and ad breaks."""
