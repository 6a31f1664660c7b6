"""Reports, several processes, a user's environment and a language model."""
