"""RL² and batch policy optimisation."""
