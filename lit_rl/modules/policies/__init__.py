"""Policies and baselines of numeric worlds.

Axes: B episodes or trials, T steps, D inputs, A actions or entries of one, F features.
"""
