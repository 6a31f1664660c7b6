"""`lit-rl play`: a person, a script or a trained agent plays one text game."""

import io
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from lit_rl.cli.arguments import Parser
from lit_rl.cli.display import printable
from lit_rl.core.errors import UserError, require
from lit_rl.datamodules.cooking.games import GameEntry, Launcher, builtin_game, read_game
from lit_rl.datamodules.cooking.options import level_options
from lit_rl.datamodules.textgame.env import EngineFailure, Game

_LEVEL = re.compile(r"(level-|rl-)?\d+|(recipe|take|go)\d+(\+\w+)*")


def run(command: str, arguments: list[str]) -> None:
    parser = Parser("lit-rl play", "Play a text game, or watch an agent play it.")
    add = parser.add_argument
    add("game", help="a TextWorld .json or .z8 file, or a level to generate, such as level-4")
    add("--seed", type=int, default=0, help="which game of the level (default 0)")
    add("--ckpt_path", help="the agent that plays: a checkpoint or zoo:NAME")
    add("--max_steps", type=int, default=100, help="an agent's step limit (default 100)")
    add("--json", action="store_true", help="print one JSON object for each reply")
    add("--engine", choices=["auto", "textworld"], default="auto", help="as in --data.engine")
    options = parser.parse_args(arguments)
    require(options.max_steps > 0, "--max_steps must be positive")

    if _LEVEL.fullmatch(options.game) and not Path(options.game).exists():
        entry = builtin_game(level_options(options.game), "test", options.seed)
    else:
        entry = read_game(Path(options.game))
    launcher = Launcher(real=options.engine == "textworld")
    game = launcher.start(entry)
    if options.ckpt_path:
        commands = iter(_agent_commands(options.ckpt_path, entry, launcher, options.max_steps))
    else:
        commands = _typed_commands(prompt=sys.stdin.isatty() and not options.json)
    echo = bool(options.ckpt_path) or not sys.stdin.isatty()

    _show(game, game.opening, options.json)
    for line in commands:
        if echo and not options.json:
            print(f"> {printable(line)}")
        try:
            reply = game.send(line)
        except EngineFailure as failure:
            raise UserError(f"{options.game}: {failure}") from failure
        _show(game, reply, options.json, line if options.ckpt_path else None)
        if game.won or game.lost:
            break


def _show(game: Game, text: str, as_json: bool, command: str | None = None) -> None:
    if not as_json:
        print(printable(text), end="\n\n", flush=True)
        return
    record = {
        "text": text,
        "score": game.score,
        "done": game.won or game.lost,
        "won": game.won,
        "admissible": game.admissible(),
    }
    print(json.dumps(record if command is None else {"command": command, **record}), flush=True)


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


def _agent_commands(ckpt_path: str, entry: GameEntry, launcher: Launcher, limit: int) -> list[str]:
    from lit_rl.acting import BatchedEnv
    from lit_rl.cli.experiment import load_agent
    from lit_rl.datamodules.textgame.env import TextGameEnv

    env = BatchedEnv(lambda: TextGameEnv(lambda task: launcher.start(entry), limit))
    return list(load_agent(ckpt_path).play(env, [entry.task])[0].actions)
