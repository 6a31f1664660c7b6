"""`lit-rl sweep`: a wandb sweep file, run on this machine."""

from lit_rl.cli.sweep.command import run

__all__ = ["run"]
