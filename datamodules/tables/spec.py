"""What an agent must have been built for, to write programs here."""

from dataclasses import replace
from typing import Any

from lit_rl.core.errors import require
from lit_rl.core.records import Spec
from lit_rl.systems.mapo.types import ProgramSpec

from .candidates import trait_offsets
from .features import CHOICE_FEATURES, EVERYDAY_CHOICE_FEATURES
from .language import Language
from .linking import (
    CONSTANT_FEATURES,
    EVERYDAY_CONSTANT_FEATURES,
    EVERYDAY_WORD_FEATURES,
    WORD_FEATURES,
)


def fixed_fields(language: Language) -> dict[str, Any]:
    """Those of the spec that no data changes."""
    return {
        "builtins": list(language.builtins),
        "word_features": WORD_FEATURES + EVERYDAY_WORD_FEATURES * language.is_everyday,
        "constant_features": CONSTANT_FEATURES + EVERYDAY_CONSTANT_FEATURES * language.is_everyday,
        "choice_features": CHOICE_FEATURES + EVERYDAY_CHOICE_FEATURES * language.is_everyday,
        "traits": trait_offsets(language)[-1],
    }


def checked_spec(spec: Spec, owner: str) -> ProgramSpec:
    """Refuse the spec of another world, or of other tokens and features."""
    refusal = f"{owner} does not answer questions about tables"
    require(ProgramSpec.fits(spec), refusal)
    tables = ProgramSpec.of(spec)
    require(tables == replace(tables, **fixed_fields(Language(**tables.language))), refusal)
    return tables
