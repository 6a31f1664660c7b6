"""A user's environment, from its name."""

import pkgutil
from collections.abc import Mapping
from typing import Any

import gymnasium

from lit_rl.core.errors import UserError


def make_named(name: str, options: Mapping[str, Any]) -> Any:
    """`name` is a Gymnasium id, or the path of a class or a function."""
    try:
        if any(mark in name for mark in "-/") or name in gymnasium.registry:
            return gymnasium.make(name, disable_env_checker=True, **options)
        return pkgutil.resolve_name(name)(**options)
    except (ImportError, AttributeError, TypeError, ValueError, gymnasium.error.Error) as error:
        raise UserError(f"cannot make the environment {name}: {error}") from error
