"""Proven partition functions and marginals on finite graphs."""
