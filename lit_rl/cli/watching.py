"""What `lit-rl play` and `lit-rl ask` share: an agent's game, and its page."""

import json
import sys
from argparse import Namespace
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lit_rl.cli.arguments import Parser
from lit_rl.cli.display import printable
from lit_rl.cli.games import ChosenGame
from lit_rl.cli.thoughts import Turn, turns
from lit_rl.core.errors import UserError, require
from lit_rl.core.files import write_text
from lit_rl.datamodules.imrc.engine import Search

if TYPE_CHECKING:
    from lit_rl.loop import Agent

_WHOLE = 40
"""Sentences. Of a longer document, a page holds only those that were read."""


def parse(parser: Parser, arguments: list[str]) -> Namespace:
    """With the options that both commands have."""
    add = parser.add_argument
    add("--memory", type=int, help="the sentences of a document on show at once")
    add("--max_steps", type=int, help="an agent's step limit (default: as in its tests)")
    add("--html", type=Path, metavar="FILE", help="also write what an agent did as a page")
    options = parser.parse_args(arguments)
    require(options.max_steps is None or options.max_steps > 0, "--max_steps must be positive")
    if page := options.html:
        require(bool(options.ckpt_path), "--html shows an agent's game: add --ckpt_path")
        is_page = page.suffix.lower() in (".html", ".htm")
        require(is_page or not page.exists(), f"{page}: exists, and is no .html file")
    return options


def watch(agent: "Agent", chosen: ChosenGame, options: Namespace) -> list[Turn]:
    """The agent plays, and the page is written if one was asked for."""
    from lit_rl.acting import BatchedEnv

    played = turns(agent.play(BatchedEnv(chosen.make_env), [chosen.task])[0])
    if options.html:
        name = options.ckpt_path  # A page gets shared, so it names no folder.
        name = name if name.startswith("zoo:") else Path(name).name
        game = chosen.start()
        shown = {
            "title": f"{name} plays {chosen.task.name}",
            "question": chosen.question,
            "turns": [turn._asdict() for turn in played],
            "search": _search(game, played) if isinstance(game, Search) else None,
        }
        write_page(options.html, shown)
        print(printable(f"Wrote {options.html}"), file=sys.stderr)
    return played


def write_page(path: Path, shown: dict[str, Any]) -> None:
    """One file that needs no network. The game's words reach it only as JSON, never as markup."""
    data = json.dumps(shown)
    for mark in "<>&":
        data = data.replace(mark, f"\\u{ord(mark):04x}")
    template = (files("lit_rl.cli") / "page.html").read_text(encoding="utf-8")
    try:
        write_text(path, template.replace("GAME_DATA", data))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error


def _search(search: Search, played: list[Turn]) -> dict[str, Any]:
    """The memory at each turn, and the sentences: each cut into before, in and after the answer."""
    memories = [search.memory]
    for turn in played[1:]:
        search.send(turn.command)
        memories.append(search.memory)
    count, answer = len(search.sentences), search.located()
    sentences = []
    for number in range(count) if count <= _WHOLE else sorted(set().union(*memories)):
        start, text, _ = search.sentences[number]
        left = right = len(text)
        if answer and 0 <= answer.start - start < len(text):
            left, right = answer.start - start, answer.start - start + len(answer.text)
        sentences.append([number, text[:left], text[left:right], text[right:]])
    scored = bool(search.question.answers)
    return {"count": count, "sentences": sentences, "memories": memories, "scored": scored}
