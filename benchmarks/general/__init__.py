"""The general agent: its small test worlds, runs and tables."""
