"""Learning with latent language (Andreas, Klein and Levine, 2018)."""
