"""`lit-rl`: picks the command, and turns a user's mistake into one line and exit status 2."""

import atexit
import gc
import importlib
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import lit_rl
from lit_rl.core import startup
from lit_rl.core.display import printable
from lit_rl.core.errors import UserError, did_you_mean
from lit_rl.core.tracebacks import origin, raised_at

# A command's module is imported only when it runs: torch and Lightning take seconds.
_COMMANDS = {
    "fit": ("training", "Train an agent: lit-rl fit -c cooking/quick"),
    "validate": ("training", "Score a checkpoint on the validation tasks"),
    "test": ("training", "Score a checkpoint on unseen tasks: lit-rl test --ckpt_path P"),
    "predict": ("training", "Write what a checkpoint does on every test task"),
    "export": ("export", "Write an agent's episodes on training tasks as chats, in JSON Lines"),
    "list": ("listing", "Show the shipped configs, sweeps and trained agents"),
    "play": ("play", "Play a text game or a question, or watch an agent play it"),
    "ask": ("ask", 'Ask about your own file: lit-rl ask "QUESTION" --document or --table FILE'),
    "edit": ("edit", "Infer a rule from pairs of words: lit-rl edit -e cat cap -e bit bip hat"),
    "sweep": ("sweep.command", "Run a wandb sweep file here, with no account: lit-rl sweep FILE"),
    "report": ("report", "Scores and curves over runs and seeds: lit-rl report runs"),
    "check": ("check", "Check a world, an agent or a submodule of your own: lit-rl check -c FILE"),
}
_UNFINISHED_WHILE_PRINTING = ("sweep", "check")
_BRIEF = ("ask", "edit", "play")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def program() -> None:
    """The `lit-rl` executable: `main`, in a process that ends with it."""
    startup.is_command_line = True
    if sys.argv[1:2] and sys.argv[1] in _BRIEF:
        gc.set_threshold(200_000)  # Collections would slow torch's import down.
        atexit.register(gc.freeze)  # And the exit.
    main()


def main(argv: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a document's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            _dispatch(arguments)
            sys.stdout.flush()
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        if not _is_closed_output(error):
            _fail(f"{error}{origin(error)}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if arguments[:1] and arguments[0] in _UNFINISHED_WHILE_PRINTING:
            _fail(f"{arguments[0]} was cut short: its output was closed")
    except KeyboardInterrupt:
        raise SystemExit(130) from None


def _is_closed_output(error: OSError) -> bool:
    """As in `lit-rl list | head -1`. Any other broken pipe, such as a simulator's, is a failure."""
    folder = Path(raised_at(error).filename).parent
    prints = folder.is_relative_to(Path(__file__).parent) or folder.name == "jsonargparse"
    return isinstance(error, BrokenPipeError) and prints


def _fail(cause: str) -> NoReturn:
    print(f"lit-rl: error: {' '.join(printable(cause).split())}", file=sys.stderr)
    raise SystemExit(2) from None


def _dispatch(arguments: list[str]) -> None:
    command = arguments[0] if arguments else "--help"
    if command in ("-h", "--help"):
        print(f"usage: lit-rl COMMAND [options]\n\n{lit_rl.__doc__}\n\ncommands:")
        print(*(f"  {name:<10}{about}" for name, (_, about) in _COMMANDS.items()), sep="\n")
        print("\n`lit-rl COMMAND --help` lists a command's options.")
    elif command == "--version":
        print(f"lit-rl {lit_rl.__version__}")
    elif command in _COMMANDS:
        if str(Path.cwd()) not in sys.path:  # For a user's own classes, as `python -m` has it.
            sys.path.append(str(Path.cwd()))
        module = importlib.import_module(f"lit_rl.cli.{_COMMANDS[command][0]}")
        module.run(command, arguments[1:])
    else:
        hint = did_you_mean(command, _COMMANDS) or f"; use one of {', '.join(_COMMANDS)}"
        raise UserError(f"unknown command {command!r}{hint}")


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"lit-rl: warning: {printable(_COLOUR.sub('', str(message)).strip())}", file=sys.stderr)
