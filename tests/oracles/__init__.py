"""Slow, obvious implementations and published values. They share no code with the package."""
