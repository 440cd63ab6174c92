"""Splits, metrics, and the tables that compare runs."""
