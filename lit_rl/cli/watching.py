"""What `lit-rl play` and `lit-rl ask` share: an agent's game, and its page."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from lit_rl.cli.games import ChosenGame
from lit_rl.core.display import printable
from lit_rl.core.errors import UserError, require
from lit_rl.core.game_page import game_page
from lit_rl.core.turns import Turn, turns
from lit_rl.datamodules.imrc.engine import Search
from lit_rl.experiment.arguments import Parser, require_kind
from lit_rl.io.files import write_text
from lit_rl.systems.imrc.ask import sentences_read, without_unread_truths

if TYPE_CHECKING:
    from lit_rl.loop import Agent


def parse(parser: Parser, arguments: list[str]) -> Namespace:
    """With the options that both commands have."""
    add = parser.add_argument
    add("--memory", type=int, help="the sentences of a document on show at once")
    add("--max_steps", type=int, help="an agent's step limit (default: as in its tests)")
    add("--html", type=Path, metavar="FILE", help="also write what an agent did as a page")
    options = parser.parse_args(arguments)
    require(options.max_steps is None or options.max_steps > 0, "--max_steps must be positive")
    require_kind(options.html, ".html", ".htm")
    return options


def watch(agent: "Agent", chosen: ChosenGame) -> list[Turn]:
    from lit_rl.acting import BatchedEnv

    return turns(agent.play(BatchedEnv(chosen.make_env), [chosen.task])[0])


def write_page(chosen: ChosenGame, played: list[Turn], options: Namespace) -> None:
    """If one was asked for."""
    if options.html:
        name = options.ckpt_path  # A page gets shared, so it names no folder.
        name = name if name.startswith("zoo:") else Path(name).name
        game = chosen.start()
        search, shown = None, played
        if isinstance(game, Search):
            search, shown = sentences_read(game, played), without_unread_truths(game, played)
        page = game_page(f"{name} plays {chosen.task.name}", chosen.question, shown, search=search)
        try:
            write_text(options.html, page)
        except OSError as error:
            raise UserError(f"{options.html}: {error.strerror}") from error
        print(printable(f"Wrote {options.html}"), file=sys.stderr)
