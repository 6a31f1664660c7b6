"""A user's environment, from its name."""

import pkgutil
import warnings
from collections.abc import Mapping
from typing import Any

import gymnasium

from lit_rl.core.errors import UserError, require_extra

_REFUSALS = ImportError, AttributeError, TypeError, ValueError, LookupError, gymnasium.error.Error


def make_named(name: str, options: Mapping[str, Any], max_steps: int | None = None) -> Any:
    """`name` is a Gymnasium id, whose step limit `max_steps` replaces, or a class path."""
    if "mujoco" in str(getattr(gymnasium.registry.get(name), "entry_point", "")):
        _prepare_mujoco(name)
    try:
        if any(mark in name for mark in "-/") or name in gymnasium.registry:
            own = {"disable_env_checker": True, "max_episode_steps": max_steps, **options}
            return gymnasium.make(name, **own)
        return pkgutil.resolve_name(name)(**options)
    except _REFUSALS as error:
        cause = f"it knows no {error}" if isinstance(error, KeyError) else error
        raise UserError(f"cannot make the environment {name}: {cause}") from error


def _prepare_mujoco(name: str) -> None:
    """By itself, it would print a notice for each copy, and leave a log in the working folder."""
    require_extra("mujoco", name)
    import mujoco

    if mujoco.get_mju_user_warning() is None:
        mujoco.set_mju_user_warning(_warn)


def _warn(message: str) -> None:
    if "deprecated" not in message:  # Of Gymnasium's own model files.
        warnings.warn(f"MuJoCo: {message}", stacklevel=1)
