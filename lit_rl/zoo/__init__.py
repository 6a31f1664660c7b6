"""Trained checkpoints that ship with the package, named `zoo:<system>/<agent>`."""
