"""`lit-rl play`: a person, a script or a trained agent plays one text game."""

import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from lit_rl.cli import watching
from lit_rl.cli.games import Playable, choose_game
from lit_rl.cli.loading import load_agent
from lit_rl.core.display import printable
from lit_rl.core.errors import UserError, require
from lit_rl.core.turns import Turn, describe
from lit_rl.datamodules.alfworld.scene import Wording
from lit_rl.datamodules.imrc import engine as imrc
from lit_rl.datamodules.qait.options import Map, Mode
from lit_rl.datamodules.textgame.env import EngineFailure
from lit_rl.experiment.arguments import Parser


def run(command: str, arguments: list[str]) -> None:
    parser = Parser("lit-rl play", "Play a text game, or watch an agent play it.")
    add = parser.add_argument
    add(
        "game",
        help="a TextWorld .json or .z8 file; a cooking level, such as level-4; an ALFWorld "
        ".tw-pddl file; alfworld or alfworld/heat, for a built-in room; express/GAME; "
        "scienceworld/TASK; your environment, as module.Class or module:Id; a question about a "
        "house: qait/location, qait/existence or qait/attribute; imrc, for one about a passage; "
        "or a text file, with --question",
    )
    add("--seed", type=int, default=0, help="which generated game, or which question (default 0)")
    add("--mode", choices=get_args(Mode) + get_args(imrc.Mode), help="the rules, as in --data.mode")
    add("--map", choices=get_args(Map), help="the house's map, as in --data.map")
    add("--question", help="your question about the text file")
    add("--questions", type=Path, metavar="FILE", help="imrc's questions (default: built in)")
    add("--ckpt_path", help="the agent that plays: a checkpoint or zoo:NAME")
    add("--json", action="store_true", help="print one JSON object for each reply")
    add("--engine", choices=["auto", "textworld"], default="auto", help="as in --data.engine")
    add("--wording", choices=get_args(Wording), help="ALFWorld's, as in --data.wording")
    add("--parameters", help="Express's, as a=1,b=2; or ScienceWorld's simplifications, as a,b")
    options = watching.parse(parser, arguments)
    require(options.ckpt_path or not options.html, "--html shows an agent's game: add --ckpt_path")

    played: list[Turn] = []
    if options.ckpt_path:
        agent = load_agent(options.ckpt_path)
        chosen = choose_game(options, agent.spec)
        played = watching.watch(agent, chosen)
        watching.write_page(chosen, played, options)
        commands: Iterator[str] = (turn.command for turn in played[1:])
    else:
        chosen = choose_game(options, {})
        commands = _typed_commands(prompt=sys.stdin.isatty() and not options.json)
    game, echo, thoughts = chosen.start(), bool(played) or not sys.stdin.isatty(), iter(played)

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


def _show(game: Playable, text: str, as_json: bool, turn: Turn | None) -> None:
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
        if turn.command:
            record = {"command": turn.command, **record}
        record.update(added=turn.added, deleted=turn.deleted, values=turn.values)
        if turn.answers:
            record["answers"] = turn.answers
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
