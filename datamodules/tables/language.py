"""Which programs may be written, and the numbers of the built-in tokens."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lit_rl.core.errors import require
from lit_rl.io.data_options import require_choice
from lit_rl.systems.mapo.types import MOST_EXPRESSIONS

from .everyday_functions import EVERYDAY, FREER
from .functions import EXTENSIONS, FUNCTIONS, HOP_WITH_REPEATS, Function

VERSION = 1

BUILTINS = ("(", ")", "<END>", "<ERROR>", "all_rows", *FUNCTIONS, *EXTENSIONS, *EVERYDAY)
TOKEN = {name: token for token, name in enumerate(BUILTINS)}
ALL_ROWS = TOKEN["all_rows"]

Dialect = Literal["everyday", "extended", "wtq", "wikisql"]
Features = Literal["rich", "paper", "blind"]

_WIKISQL = """hop filter_eq filter_str_contain_any filter_greater filter_less count maximum minimum
    average sum""".split()


@dataclass(frozen=True)
class Language:
    """The fields are the options of `TableData` that have the same names."""

    dialect: Dialect = "extended"
    expressions: int = 4
    features: Features = "rich"
    triggers: bool = True

    def __post_init__(self) -> None:
        require_choice("dialect", self.dialect, Dialect)
        require_choice("features", self.features, Features)
        require(
            1 <= self.expressions <= MOST_EXPRESSIONS,
            f"expressions must be from 1 to {MOST_EXPRESSIONS}, not {self.expressions}",
        )

    @property
    def is_everyday(self) -> bool:
        return self.dialect == "everyday"

    @property
    def builtins(self) -> tuple[str, ...]:
        return BUILTINS if self.is_everyday else BUILTINS[: -len(EVERYDAY)]

    @cached_property
    def functions(self) -> dict[int, Function]:
        """By their tokens."""
        if self.dialect == "wikisql":
            functions = {TOKEN[name]: FUNCTIONS[name] for name in _WIKISQL}
            return functions | {TOKEN["hop"]: HOP_WITH_REPEATS}
        named = FUNCTIONS if self.dialect == "wtq" else FUNCTIONS | EXTENSIONS
        named = named | FREER | EVERYDAY if self.is_everyday else named
        return {TOKEN[name]: function for name, function in named.items()}
