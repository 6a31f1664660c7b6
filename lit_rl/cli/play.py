"""`lit-rl play`: a person, a script or a trained agent plays one text game."""

import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from lit_rl.cli.arguments import Parser
from lit_rl.cli.display import printable
from lit_rl.cli.games import ChosenGame, choose_game
from lit_rl.cli.thoughts import Turn, describe, turns, write_page
from lit_rl.core.errors import UserError, require
from lit_rl.datamodules.qait.options import Map, Mode
from lit_rl.datamodules.textgame.env import EngineFailure, Game


def run(command: str, arguments: list[str]) -> None:
    parser = Parser("lit-rl play", "Play a text game, or watch an agent play it.")
    add = parser.add_argument
    add(
        "game",
        help="a TextWorld .json or .z8 file; a cooking level, such as level-4; "
        "or a question: qait/location, qait/existence or qait/attribute",
    )
    add("--seed", type=int, default=0, help="which generated game (default 0)")
    add("--mode", choices=get_args(Mode), help="of a question, as in --data.mode")
    add("--map", choices=get_args(Map), help="of a question, as in --data.map")
    add("--ckpt_path", help="the agent that plays: a checkpoint or zoo:NAME")
    add("--max_steps", type=int, help="an agent's step limit (default 100; for a question, 50)")
    add("--json", action="store_true", help="print one JSON object for each reply")
    add("--html", type=Path, metavar="FILE", help="also write an agent's game as a page")
    add("--engine", choices=["auto", "textworld"], default="auto", help="as in --data.engine")
    options = parser.parse_args(arguments)
    require(options.max_steps is None or options.max_steps > 0, "--max_steps must be positive")
    if options.html:
        require(bool(options.ckpt_path), "--html shows an agent's game: add --ckpt_path")
        is_page = options.html.suffix.lower() in (".html", ".htm")
        require(
            is_page or not options.html.exists(), f"{options.html}: exists, and is no .html file"
        )

    chosen = choose_game(options)
    game = chosen.start()
    played: list[Turn] = []
    if options.ckpt_path:
        played = _agent_turns(options.ckpt_path, chosen)
        commands: Iterator[str] = (turn.command for turn in played[1:])
    else:
        commands = _typed_commands(prompt=sys.stdin.isatty() and not options.json)
    if options.html:
        agent = options.ckpt_path  # A page gets shared, so it names no folder.
        agent = agent if agent.startswith("zoo:") else Path(agent).name
        write_page(options.html, f"{agent} plays {chosen.task.name}", played, chosen.question)
    echo, thoughts = bool(played) or not sys.stdin.isatty(), iter(played)

    _show(game, game.opening, options.json, next(thoughts, None))
    for line in commands:
        if echo and not options.json:
            print(f"> {printable(line)}")
        try:
            reply = game.send(line)
        except EngineFailure as failure:
            raise UserError(f"{options.game}: {failure}") from failure
        _show(game, reply, options.json, next(thoughts, None))
        if game.won or game.lost:
            break
    if options.html:
        print(printable(f"Wrote {options.html}"), file=sys.stderr)


def _show(game: Game, text: str, as_json: bool, turn: Turn | None) -> None:
    if not as_json:
        parts = [text, describe(turn) if turn else ""]
        print(printable("\n".join(filter(None, parts))), end="\n\n", flush=True)
        return
    record: dict[str, object] = {
        "text": text,
        "score": game.score,
        "done": game.won or game.lost,
        "won": game.won,
        "admissible": game.admissible(),
    }
    if turn is not None:
        typed = {"command": turn.command} if turn.command else {}
        record = {
            **typed,
            **record,
            "added": turn.added,
            "deleted": turn.deleted,
            "values": turn.values,
            **({"answers": turn.answers} if turn.answers else {}),
        }
    print(json.dumps(record), flush=True)


def _typed_commands(prompt: bool) -> Iterator[str]:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace", newline=None)
    if prompt:
        print("Type `help` for the commands, and Ctrl-D to leave.\n")
    while True:
        try:
            yield input("> " if prompt else "").removeprefix("\ufeff").strip()
        except EOFError:
            return


def _agent_turns(ckpt_path: str, chosen: ChosenGame) -> list[Turn]:
    from lit_rl.acting import BatchedEnv
    from lit_rl.cli.experiment import load_agent

    agent = load_agent(ckpt_path)
    chosen.check_spec(agent.spec, ckpt_path)
    return turns(agent.play(BatchedEnv(chosen.make_env), [chosen.task])[0])
