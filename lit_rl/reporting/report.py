"""Scores and learning curves over runs and seeds."""

import base64
import math
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from lit_rl.core.display import printable, table
from lit_rl.core.errors import did_you_mean, require
from lit_rl.io.files import expanded, replacing
from lit_rl.io.home import message_without_home
from lit_rl.reporting import outputs
from lit_rl.reporting.groups import Group, group_runs
from lit_rl.reporting.runs import read_runs
from lit_rl.reporting.tables import ReportTable, escaped, score_table, strata_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_METHOD = (
    "Validation is that of each run's best checkpoint. Only the rows of one table share a measure "
    "and tasks. IQM is the interquartile mean over seeds and groups of tasks, with a stratified "
    "bootstrap interval. Steps and minutes are those of training one run, and after a +, of the "
    "earlier runs that it builds on."
)


class Report:
    """The scores and learning curves of runs. Print it, write it, or let a notebook show it.

    Options that only concern logging set no rows apart. A curve begins afresh after a resume with
    other data, and its CPU axis includes earlier stages. Tested runs on trials also get a plot of
    each episode's return. Runs of 0.1.0 did not record what a resume changed, nor the count of
    their validation tasks, which is `?` until `lit-rl validate` is run in their folder.

    Args:
        paths: Run folders, or folders with runs anywhere below them.
        metric: The metric to compare, such as `score` or `won`, without `val/` or `test/`.
        minimise: Whether lower values of the metric are better.

    Attributes:
        validation: A `Group` for each setting, table by table, and in each the best first.
        test: The tested groups, in the order of `validation`, since test scores choose nothing.
        comparisons: The same groups, by table.
        notes: A line on each run that is left out.
    """

    def __init__(self, *paths: str | Path, metric: str = "score", minimise: bool = False) -> None:
        self.metric, self._minimise = metric, minimise
        runs, notes = read_runs(map(expanded, paths))
        known = {name for run in runs for name in run.metrics}
        require(metric in known or not runs, f"no run has {metric}{did_you_mean(metric, known)}")
        pairs = [(run, math.isfinite(run.metrics.get(metric, math.nan))) for run in runs]
        notes += [f"{run.path}: has no {run.split}/{metric}" for run, ok in pairs if not ok]
        comparisons, repeats = group_runs(run for run, ok in pairs if ok)
        lines = (" ".join(note.split()) for note in dict.fromkeys([*notes, *repeats]))
        self.notes = [*map(message_without_home, lines)]
        self.comparisons = sorted(comparisons, key=lambda each: each.split != "val")
        self.validation: list[Group] = []
        self.test: list[Group] = []
        for split, _, _, groups in self.comparisons:
            if split == "val":
                groups.sort(
                    key=lambda group: (group.estimate(metric).iqm, group.mean(metric)),
                    reverse=not minimise,
                )
                self.validation += groups
            else:
                groups.sort(key=self._validation_rank)
                self.test += groups

    def _validation_rank(self, tested: Group) -> int:
        paths = {run.path for run in tested.runs}
        for rank, group in enumerate(self.validation):
            if group.label == tested.label or any(run.path in paths for run in group.runs):
                return rank
        return len(self.validation)

    def tables(self) -> list[ReportTable]:
        made = []
        has_one_measure = len({each.measure for each in self.comparisons}) == 1
        for each in self.comparisons:
            title = f"{each.heading} {self.metric}"
            if each.measure and self.metric == "score":
                title += f" ({each.measure})"
            elif each.measure and not has_one_measure:
                title += f" of the runs scored by {each.measure}"
            title += f" on {each.tasks}" * bool(each.tasks)
            made.append(score_table(title, each.groups, self.metric))
            made.append(strata_table(f"{title}, by group", each.groups, self.metric))
        return [each for each in made if each.rows]

    def figure(self) -> "Figure":
        """Draw the learning curves, and the scores with their intervals."""
        from lit_rl.reporting.plots import draw_report  # matplotlib takes a second.

        require(bool(self.comparisons), "no run has finished: there is nothing to draw")
        return draw_report(self.comparisons, self.metric)

    def __str__(self) -> str:
        parts = [f"{title}\n{table([header, *rows])}" for title, header, rows in self.tables()]
        parts += ["\n  ".join(["Left out", *self.notes])] * bool(self.notes)
        return printable("\n\n".join(parts))

    def markdown(self, picture: str = "") -> str:
        """Return the tables as Markdown, under the image file named `picture`, if any."""
        parts = [f"![Learning curves and scores]({quote(picture)})"] * bool(picture)
        for each in self.tables():
            parts += [f"**{escaped(each.title)}**", each.markdown()]
        if self.notes:
            parts += ["**Left out**", "\n".join(f"- {escaped(note)}" for note in self.notes)]
        return "\n\n".join([*parts, _METHOD]) + "\n"

    def write_markdown(self, path: str | Path) -> None:
        """Write Markdown, and the figure as `<stem>-curves.png`. Only a report is replaced."""
        page = expanded(path)
        outputs.require_replaceable(page, with_picture=True)
        picture = outputs.picture_beside(page)
        if data := self._picture("png"):
            with replacing(picture) as file:
                file.write(data)
        outputs.write_page(page, self.markdown(picture.name if data else ""))

    def write_html(self, path: str | Path) -> None:
        """Write one page, with no script, that needs no network. Only a report is replaced."""
        outputs.require_replaceable(expanded(path))
        outputs.write_page(expanded(path), self._html(whole=True))

    def write_paper(self, folder: str | Path) -> None:
        """Write each figure as PDF, SVG and PNG, and each table as CSV and LaTeX."""
        from lit_rl.reporting.paper import paper_files, write_files

        require(bool(self.comparisons), "no run has finished: there is nothing to draw")
        write_files(expanded(folder), paper_files(self.comparisons, self.metric, self._minimise))

    def _repr_html_(self) -> str:
        return self._html(whole=False)

    def _picture(self, kind: str) -> bytes:
        from lit_rl.reporting.plots import rendered

        return rendered(self.figure(), kind) if self.comparisons else b""

    def _html(self, whole: bool) -> str:
        import jinja2

        source = (files(__package__) / "report.html").read_text(encoding="utf-8")
        template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
        picture = base64.b64encode(self._picture("svg")).decode()
        shown = {"tables": self.tables(), "notes": self.notes, "method": _METHOD}
        return printable(template.render(whole=whole, picture=picture, **shown))
