"""Command generators: each proposes commands and gives their Q-values."""
