"""`lit-rl edit` and `lit_rl.edit`"""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from lit_rl.cli.loading import kept_agent
from lit_rl.core import display
from lit_rl.core.errors import require
from lit_rl.experiment.arguments import Parser
from lit_rl.systems.l3 import edit as editing


def edit(
    words: str | Iterable[str],
    examples: Mapping[str, str] | Iterable[Sequence[str]] = (),
    *,
    description: str | None = None,
    ckpt_path: str | Path = editing.AGENT,
) -> dict[str, Any]:
    """Infer a rule from pairs of a word and its result, and apply it to `words`.

    Returns what `lit-rl edit --json` prints. The agent is loaded once, and kept for later calls.
    """
    given = [*(examples.items() if isinstance(examples, Mapping) else examples)]
    are_pairs = all(not isinstance(pair, str) and len(pair) == 2 for pair in given)
    require(are_pairs, "each example must be a word and its result")
    listed = [words] if isinstance(words, str) else [*words]
    return editing.edit([*map(list, given)], listed, description, str(ckpt_path), kept_agent)


def run(command: str, arguments: list[str]) -> None:
    parser = Parser("lit-rl edit", "An agent infers a rule from your examples, and applies it.")
    add = parser.add_argument
    add("words", nargs="*", metavar="WORD", help="the words to edit")
    pair: Any = {"nargs": 2, "metavar": ("WORD", "RESULT"), "action": "append", "default": []}
    add("-e", "--example", **pair, help="a word and its result; give about five")
    add("--examples", type=Path, metavar="FILE", help="a word and its result on each line")
    add("--encoding", metavar="NAME", help="that file's, such as cp1252 (default: detected)")
    add("--description", metavar="TEXT", help="a rule to follow, in place of inferring one")
    add("--ckpt_path", default=editing.AGENT, help=f"the agent (default: {editing.AGENT})")
    add("--json", action="store_true", help="print one JSON object")
    options = parser.parse_intermixed_args(arguments)
    pairs, notes = [*options.example], list[str]()
    if options.examples:
        pairs += editing.read_pairs(options.examples, options.encoding, notes.append)
    record = edit(
        options.words, pairs, description=options.description, ckpt_path=options.ckpt_path
    )
    record["notes"] += notes
    print(json.dumps(record) if options.json else display.printable(editing.describe(record)))
