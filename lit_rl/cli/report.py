"""`lit-rl report`"""

import sys
from pathlib import Path

from lit_rl.cli.arguments import Parser, require_kind
from lit_rl.core.display import printable
from lit_rl.reporting import Report


def run(command: str, arguments: list[str]) -> None:
    parser = Parser("lit-rl report", "Scores and learning curves over runs and seeds.")
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN", help="a run's folder, or a folder with runs below it")
    add("--metric", default="score", help="such as won or steps (default: %(default)s)")
    add("--minimise", action="store_true", help="list the lowest first")
    add("--markdown", type=Path, metavar="FILE", help="also write Markdown, and a PNG beside it")
    add("--html", type=Path, metavar="FILE", help="also write a self-contained page")
    options = parser.parse_intermixed_args(arguments)
    require_kind(options.markdown, ".md", ".markdown")
    require_kind(options.html, ".html", ".htm")
    metric = options.metric.removeprefix("val/").removeprefix("test/")
    report = Report(*options.runs, metric=metric, minimise=options.minimise)
    for path, write in (
        (options.markdown, report.write_markdown),
        (options.html, report.write_html),
    ):
        if path:
            write(path)
            print(printable(f"Wrote {path}"), file=sys.stderr)
    print(report)
