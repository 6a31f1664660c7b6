"""Networks over the sparse features of a sketch world.

Axes: N steps, M sparse entries, G networks, F features, C entries of a context, H hidden units.
"""
