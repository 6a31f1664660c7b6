"""Graph updaters that learn from text."""
