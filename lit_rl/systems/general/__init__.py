"""The general agent: a belief graph built from any world's own mentions, and its learners."""
