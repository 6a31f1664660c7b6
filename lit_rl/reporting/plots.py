"""A report's figure: learning curves, adaptation within trials, and scores with intervals."""

import io
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from lit_rl.core.display import printable
from lit_rl.reporting.groups import Group

_COLOURS, _ROWS, _LETTERS, _GREY = 10, 30, 64, "0.6"


def draw_curve(
    axes: Axes, group: Group, metric: str, colour: str, against: str = "env_steps", unit: float = 1
) -> None:
    """The interquartile mean over the seeds, in the band of its interval."""
    if curve := group.curve(metric):
        x, order = curve[against] / unit, 1 if colour == _GREY else 2
        axes.plot(
            x, curve["iqm"], "o-", color=colour, markersize=3, label=group.label, zorder=order
        )
        if colour != _GREY:
            axes.fill_between(x, curve["low"], curve["high"], color=colour, alpha=0.15, lw=0)


def draw_adaptation(axes: Axes, group: Group, colour: str, style: str = "-") -> None:
    """The mean return of each episode of a trial."""
    returns = group.profile()
    places, marker = range(1, len(returns) + 1), "o" if len(returns) <= 20 else ""
    axes.plot(places, returns, style, color=colour, marker=marker, ms=3, label=group.label)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(xlabel="episode of the trial")
    axes.grid(True, alpha=0.3)


def draw_report(splits: Mapping[str, Sequence[Group]], metric: str) -> Figure:
    """The labels of the lower part are the legend of the rest. The first ten have colours."""
    splits = {title: groups for title, groups in splits.items() if groups}
    labels = list(dict.fromkeys(group.label for groups in splits.values() for group in groups))
    colours = {own: f"C{at}" if at < _COLOURS else _GREY for at, own in enumerate(labels)}
    trained = [group for groups in splits.values() for group in groups if group.runs[0].curve]
    adapting: dict[int, list[Group]] = defaultdict(list)  # By the episodes of a trial.
    for group in (group for groups in splits.values() for group in groups):
        if len(returns := group.profile()) > 1:
            adapting[len(returns)].append(group)
    heights = (
        [3.3] * bool(trained) + [2.8] * bool(adapting) + [0.9 + 0.28 * min(len(labels), _ROWS)]
    )
    with matplotlib.rc_context({"text.parse_math": False, "text.usetex": False}):
        figure = Figure(figsize=(10, sum(heights)), layout="constrained")
        parts = figure.subfigures(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
        if trained:
            left, right = parts[0].subplots(1, 2, sharey=True)
            _draw_curves(left, right, trained, metric, colours)
        if adapting:
            row = parts[-2].subplots(1, len(adapting), squeeze=False)[0]
            row[0].set_ylabel("mean return")
            for axes, alike in zip(row, adapting.values(), strict=True):
                for group in alike:
                    draw_adaptation(axes, group, colours[group.label])
        panels = parts[-1].subplots(1, len(splits), sharex=True, sharey=True, squeeze=False)[0]
        for axes, (title, groups) in zip(panels, splits.items(), strict=True):
            _draw_intervals(axes, groups, metric, colours)
            axes.set_xlabel(printable(f"{title.lower()} {metric}: IQM and 95% interval"))
        shown = labels[:_ROWS]
        panels[0].set_yticks(range(len(shown)), map(_shortened, shown), fontsize=9)
        panels[0].set_ylim(len(shown) - 0.5, -0.5)
        for tick, label in zip(panels[0].get_yticklabels(), shown, strict=True):
            tick.set_color(colours[label])
    return figure


def rendered(figure: Figure, kind: str) -> bytes:
    """As `png`, or as `svg` whose words the viewer sets in its own fonts."""
    data = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(data, format=kind, dpi=110)
    return data.getvalue()


def _draw_curves(
    left: Axes, right: Axes, groups: Sequence[Group], metric: str, colours: Mapping[str, str]
) -> None:
    for group in groups:
        draw_curve(left, group, metric, colours[group.label])
        draw_curve(right, group, metric, colours[group.label], "cpu_seconds", 60)
    left.set(xlabel="environment steps", ylabel=printable(f"validation {metric}, IQM"))
    left.xaxis.set_major_formatter(EngFormatter(sep=""))
    right.set(xlabel="CPU minutes")
    for axes in (left, right):
        axes.set_xlim(left=0)
        axes.grid(alpha=0.3)


def _draw_intervals(
    axes: Axes, groups: Sequence[Group], metric: str, colours: Mapping[str, str]
) -> None:
    places = {label: place for place, label in enumerate(colours)}
    for group in groups:
        place, colour = places[group.label], colours[group.label]
        if place < _ROWS:
            iqm, low, high = group.estimate(metric)
            if low is not None and high is not None:
                axes.barh(place, high - low, 0.6, low, color=colour, alpha=0.35)
            axes.plot(iqm, place, "o", color=colour, markersize=5)
    axes.locator_params(axis="x", nbins=4)
    axes.use_sticky_edges = False
    axes.grid(axis="x", alpha=0.3)


def _shortened(label: str) -> str:
    """The end is kept, since that is where labels differ."""
    line = " ".join(printable(label).split())
    return line if len(line) <= _LETTERS else f"…{line[1 - _LETTERS :]}"
