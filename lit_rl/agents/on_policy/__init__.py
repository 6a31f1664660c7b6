"""Batch policy optimisation. On trials, with a recurrent network, it is RL²."""
