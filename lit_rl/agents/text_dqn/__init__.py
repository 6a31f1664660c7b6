"""Q-learning for text games, composed of a graph updater and a command generator."""
