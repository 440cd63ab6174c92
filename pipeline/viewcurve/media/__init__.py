"""Decode pictures and sound onto one clock, and write video."""
