"""Learning with latent language."""
