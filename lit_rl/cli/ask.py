"""`lit-rl ask`: a trained agent answers about the user's own document or table."""

import json
from pathlib import Path
from typing import get_args

from lit_rl.cli import ask_document, ask_table, watching
from lit_rl.cli.arguments import Parser
from lit_rl.core.display import printable
from lit_rl.core.errors import require
from lit_rl.datamodules.imrc.engine import Mode
from lit_rl.datamodules.tables.spellings import DateOrder, DecimalMark

_OWN_OPTIONS = {
    "document": ("reader", "mode", "memory", "max_steps", "html"),
    "table": ("sheet", "decimal", "dates"),
}


def run(command: str, arguments: list[str]) -> None:
    parser = Parser("lit-rl ask", "An agent answers from your document or table, and shows how.")
    add = parser.add_argument
    add("question", help="in quotes")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--document", type=Path, metavar="FILE", help="plain text or Markdown")
    source.add_argument("--table", type=Path, metavar="FILE", help="CSV, TSV or xlsx")
    add("--ckpt_path", help=f"the agent (default: {ask_document.AGENT} or {ask_table.AGENT})")
    add("--json", action="store_true", help="print one JSON object")
    add("--sheet", metavar="NAME", help="of a workbook (default: the first)")
    add("--decimal", choices=get_args(DecimalMark), help="the mark, if a table leaves it open")
    add("--dates", choices=get_args(DateOrder), help="the order in 3/4/2001, likewise")
    add("--reader", metavar="NAME", help="a Hugging Face extractive reader to answer in its place")
    add("--mode", choices=get_args(Mode), help="of a document's search, as in --data.mode")
    options = watching.parse(parser, arguments)
    for kind, names in _OWN_OPTIONS.items():
        for name in names:
            is_astray = getattr(options, kind) is None and getattr(options, name) is not None
            require(not is_astray, f"--{name} goes with --{kind}")
    asking = ask_table if options.table else ask_document
    options.ckpt_path = options.ckpt_path or asking.AGENT
    record = asking.answer(options)
    print(json.dumps(record) if options.json else printable(asking.describe(record)))
