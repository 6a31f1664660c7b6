"""A report as the separate files of a paper: figures, LaTeX tables, and their numbers as CSV."""

import csv
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path

from lit_rl.core.display import printable
from lit_rl.core.errors import require
from lit_rl.io.files import read_json, replacing, write_text
from lit_rl.reporting.groups import Comparison, Group
from lit_rl.reporting.paper_figures import figure_files
from lit_rl.reporting.tables import in_words

_INDEX = "lit-rl-report.json"
"""Lists the checksums of the files beside it, so that only unedited ones are replaced."""
_MOST_PAIRED = 20
_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # They would be options of the line break before.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "→": r"$\to$",
}

Row = Sequence[str | float | None]


def paper_files(comparisons: Sequence[Comparison], metric: str, minimise: bool) -> dict[str, bytes]:
    """By file name. Each comparison's names begin with its number and its split."""
    files = {}
    for number, each in enumerate(comparisons, start=1):
        stem, groups = f"{number}-{each.heading.lower()}", each.groups
        tables = {
            "scores": [*_scores(groups, metric)],
            "pairs": [*_pairs(groups, metric, minimise)],
        }
        data = {"seeds": [*_seeds(groups, metric)]}
        if each.split == "val":
            data["curves"] = [*_curves(groups, metric)]
        for name, rows in (tables | data).items():
            if len(rows) > 1:
                files[f"{stem}-{name}.csv"] = _csv(rows)
                if name in tables:
                    files[f"{stem}-{name}.tex"] = _latex(rows)
        files |= {f"{stem}-{name}": drawn for name, drawn in figure_files(each, metric)}
    return files


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """An earlier report's unedited files go. Any other in the way stops it from writing."""
    require(folder.is_dir() or not folder.exists(), f"{folder}: exists, and is no folder")
    index = folder / _INDEX
    earlier = read_json(index) if index.exists() else {}
    require(isinstance(earlier, dict), f"{index}: was not written by lit-rl")
    present = {path.name: path for path in folder.glob("*")}
    ours = {
        name
        for name, path in present.items()
        if name in earlier and path.is_file() and earlier[name] == zlib.crc32(path.read_bytes())
    }
    for name in sorted(files.keys() & present.keys()):
        refusal = f"{present[name]}: exists, and is not as lit-rl wrote it; choose another folder"
        require(name in ours, refusal)
    for name in ours:
        present[name].unlink()
    write_text(index, json.dumps({name: zlib.crc32(files[name]) for name in files}, indent=1))
    for name, data in files.items():
        with replacing(folder / name) as file:
            file.write(data)


def _scores(groups: Sequence[Group], metric: str) -> Iterator[Row]:
    privileged = "Privileged information", "In training"
    yield "Run", "Seeds", "IQM", "Low", "High", "Mean", "Steps", "CPU min", *privileged
    for group in groups:
        minutes = (group.cost() + sum(group.earlier_seconds)) / 60
        cost, taught = (round(group.cost("env_steps")), minutes), group.training_help
        given = in_words(group.help), "not recorded" if taught is None else in_words(taught)
        yield (
            group.label,
            len(group.runs),
            *group.estimate(metric),
            group.mean(metric),
            *cost,
            *given,
        )


def _pairs(groups: Sequence[Group], metric: str, minimise: bool) -> Iterator[Row]:
    yield "Run", "Beats", "Probability", "Low", "High"
    for first, second in combinations(groups[:_MOST_PAIRED], 2):
        higher, lower = (second, first) if minimise else (first, second)
        yield first.label, second.label, *higher.probability_above(lower, metric)


def _seeds(groups: Sequence[Group], metric: str) -> Iterator[Row]:
    yield "Run", "Seed", "Metric", "Value"
    for group in groups:
        for run in group.runs:
            for name in dict.fromkeys([metric, *group.strata(metric)]):
                yield group.label, str(run.seed), name, run.metrics[name]


def _curves(groups: Sequence[Group], metric: str) -> Iterator[Row]:
    yield "Run", "Steps", "CPU seconds", "IQM", "Low", "High"
    for group in groups:
        for point in zip(*group.curve(metric).values(), strict=True):
            yield group.label, *(None if value != value else float(value) for value in point)


def _csv(rows: Iterable[Row]) -> bytes:
    """A text that a spreadsheet would take for a formula gets an apostrophe before it."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            re.sub(r"^(?=[=+@-])", "'", _line(cell)) if isinstance(cell, str) else cell
            for cell in row
        ]
        for row in rows
    )
    return text.getvalue().encode()


def _latex(rows: Sequence[Row]) -> bytes:
    """A tabular for the booktabs package."""
    header, *lines = (" & ".join(map(_latex_cell, row)) + r" \\" for row in rows)
    columns = "".join("l" if isinstance(cell, str) else "r" for cell in rows[1])
    start, end = rf"\begin{{tabular}}{{{columns}}}", "\\end{tabular}\n"
    return "\n".join(
        [start, r"\toprule", header, r"\midrule", *lines, r"\bottomrule", end]
    ).encode()


def _latex_cell(cell: str | float | None) -> str:
    if isinstance(cell, str):
        return _line(cell).translate(str.maketrans(_LATEX))
    return "--" if cell is None else f"${cell}$" if isinstance(cell, int) else f"${cell:.3f}$"


def _line(text: str) -> str:
    return " ".join(printable(text).split())
