"""Writes the docs' tables and plots, and the figures of `lit-rl list`, from `results/`.

A table replaces whatever stands between `<!-- table:NAME -->` and `<!-- end -->`.
"""

import json
import re

from matplotlib.figure import Figure

from benchmarks import overview, reproductions, surface
from benchmarks.alfworld import tables as alfworld
from benchmarks.brain_coder import tables as brain_coder
from benchmarks.cooking import tables as cooking
from benchmarks.cooking.jobs import HARDEST
from benchmarks.gata import tables as gata
from benchmarks.general import tables as general
from benchmarks.imrc import tables as imrc
from benchmarks.java import tables as java
from benchmarks.l3 import tables as l3
from benchmarks.language_models import tables as language_models
from benchmarks.mapo import tables as mapo
from benchmarks.qait import tables as qait
from benchmarks.qait.jobs import KINDS
from benchmarks.rl2 import tables as rl2
from benchmarks.scores import WAVES
from benchmarks.sketches import tables as sketches
from benchmarks.store import ROOT, Record, load
from benchmarks.tables import draw_curves, metric, runs, training_seconds
from benchmarks.workflow import tables as workflow
from lit_rl.experiment.shipped import shipped_configs
from lit_rl.io.files import write_text

PAGES = [ROOT / "README.md", ROOT / "benchmarks/README.md", *sorted(ROOT.glob("docs/*.md"))]


def plot_curves() -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    labels = {"quick": "from text", "seen-graph": "seen graph", "blind": "no graph"}
    draw_curves(left, "The four levels", labels, "val/score")
    labels = {"hard": "cooking/hard", "no-list": "cooking/no-list"}
    draw_curves(right, "The hardest games", labels, f"val/score/{HARDEST}")
    left.set_ylabel("validation score")
    figure.savefig(ROOT / "docs" / "cooking-curves.png", dpi=110)

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, kind in zip(figure.subplots(1, 3, sharey=True), KINDS, strict=True):
        qait.draw(axes, kind)
    figure.axes[0].set_ylabel("validation accuracy")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(ROOT / "docs" / "qait-curves.png", dpi=110)

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    imrc.draw(*figure.subplots(1, 2, sharey=True))
    figure.axes[0].set_ylabel("on validation questions")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=7)
    figure.savefig(ROOT / "docs" / "imrc-curves.png", dpi=110)

    figure = Figure(figsize=(6.5, 3.4), layout="constrained")
    brain_coder.draw(figure.subplots())
    figure.savefig(ROOT / "docs" / "brain-coder-curves.png", dpi=110)

    figure = Figure(figsize=(6.5, 3.4), layout="constrained")
    mapo.draw(figure.subplots())
    figure.savefig(ROOT / "docs" / "mapo-curves.png", dpi=110)

    alfworld.learners_figure().savefig(ROOT / "docs" / "alfworld-learners.png", dpi=110)
    rl2.figure().savefig(ROOT / "docs" / "rl2-adaptation.png", dpi=110)
    sketches.figure().savefig(ROOT / "docs" / "sketches-curves.png", dpi=110)
    l3.figure().savefig(ROOT / "docs" / "l3-adaptation.png", dpi=110)
    sketches.animate(ROOT / "docs" / "craft.gif")


def listed_scores() -> Record:
    """What `lit-rl list` prints: the mean of a config's seeds, and a zoo agent's own score."""
    jobs = [job for wave in WAVES for job in wave]
    made = [job for job in jobs if runs(job.name)]
    listed = {
        job.name: (float(metric(job.name)), training_seconds(job.name))
        for job in made
        if job.name in shipped_configs()
    }
    for job in made:
        for record in load(f"{job.name}-seed{job.seed}") if job.ships else ():
            score = float(f"{record['metrics']['test/score']:.3f}")
            listed[f"zoo:{job.ships}"] = score, record["cost"]["cpu_seconds"]
    return {name: {"score": s, "cpu_seconds": round(cost)} for name, (s, cost) in listed.items()}


def filled(text: str, made: dict[str, str]) -> str:
    pattern = re.compile(r"(<!-- table:([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return pattern.sub(lambda match: f"{match[1]}{made[match[2]]}\n{match[3]}", text)


def all_tables() -> dict[str, str]:
    made = cooking.tables() | qait.tables() | imrc.tables() | workflow.tables()
    made |= brain_coder.tables() | mapo.tables() | rl2.tables() | sketches.tables() | l3.tables()
    made |= alfworld.tables() | java.tables() | general.tables() | language_models.tables()
    return made | gata.tables() | reproductions.tables() | overview.tables()


def main() -> None:
    made = all_tables() | surface.tables()
    for page in PAGES:
        write_text(page, filled(page.read_text(encoding="utf-8"), made))
    write_text(ROOT / "configs" / "measured.json", json.dumps(listed_scores(), indent=1) + "\n")
    plot_curves()
    if missing := {job.name for wave in WAVES for job in wave if not runs(job.name)}:
        print(f"`make results` has yet to run: {', '.join(sorted(missing))}")


if __name__ == "__main__":
    main()
