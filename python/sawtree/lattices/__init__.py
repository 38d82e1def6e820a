"""Bounds on the growth of walk trees on lattices."""
