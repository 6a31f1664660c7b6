"""Records, protocols and errors that every other package shares. No torch, no Lightning."""
