"""What the worlds of learning with latent language share."""

from .grids import Expert
from .puzzles import BlindAnswers

__all__ = ["BlindAnswers", "Expert"]
