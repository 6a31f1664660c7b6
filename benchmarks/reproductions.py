"""The table of docs/reproductions.md: each published agent beside its baseline and its paper."""

from collections.abc import Mapping
from typing import NamedTuple

from benchmarks.brain_coder.jobs import BUDGET
from benchmarks.brain_coder.tables import jobs_of, solved
from benchmarks.tables import Line, metric, minutes, results_table, runs, with_error


class Row(NamedTuple):
    agent: str
    task: str
    job: str
    baselines: Mapping[str, str]
    """The job of each, by its name."""
    published: str = "-"
    digits: int = 3
    key: str = "score"
    """The baselines' metric."""


_GUESSING = {"script": "gata/script-1", "guessing the cut": "gata/guesser-1"}
_MATCHING = {"word overlap": "mapo/script"}
_TEN_PULLS = {"tuned UCB1": "rl2/ucb1", "greedy": "rl2/greedy"}
_WITHOUT_SEARCH = {
    "location": ("start room", "start-room"),
    "existence": ("blind", "blind"),
    "attribute": ("always yes", "start-room"),
}
"""The best player that does not search, for each kind of QAit's questions."""
_ROWS = (
    Row("GATA-GTF", "Cooking, level 1", "gata/gata-gtf-1", _GUESSING),
    Row(
        "LSTM-DQN",
        "Cooking, `rl-1`",
        "cooking/small-lstm-dqn",
        {"random admissible commands": "gata/random-rl-1", "random words": "cooking/random-words"},
    ),
    *(
        Row(
            "QAit's QA-DQN",
            kind.capitalize(),
            f"qait/dqn-{kind}",
            {"script": "qait/solver-faithful-fixed", name: f"qait/{baseline}-faithful-fixed"},
            key=f"score/{kind}",
        )
        for kind, (name, baseline) in _WITHOUT_SEARCH.items()
    ),
    Row(
        "iMRC's QA-DQN",
        "SQuAD 1.1 dev, F1",
        "imrc/small-paper-squad",
        {
            "stopping at once": "imrc/small-paper-squad-stop",
            "that with our reader": "imrc/stop",
            "random pointing": "imrc/small-paper-squad-pointing",
        },
    ),
    Row("MAPO", "WikiTableQuestions", "mapo/mapo-paper-features", _MATCHING, "0.438"),
    Row("MAPO, our features", "The same", "mapo/mapo", _MATCHING),
    Row("RL²", "Bandits, 10 pulls", "rl2/published-gru", _TEN_PULLS, "6.7"),
    Row("RL²", "100 pulls", "rl2/bandits-gru", {"Gittins": "rl2/gittins-100"}, "83.5", 2),
    Row("RL²", "Tabular MDPs", "rl2/mdps-gru", {"UCB": "rl2/myopic-ucb"}, "156.2", 1),
    Row(
        "Policy sketches", "Craft", "sketches/paper-craft", {"script": "sketches/follower"}, "0.894"
    ),
)


def _line(row: Row) -> Line:
    baselines = (
        f"{metric(job, row.key, row.digits)}, {name}" for name, job in row.baselines.items()
    )
    scores = with_error(row.job, row.digits), "; ".join(baselines), row.published
    return row.job, [row.agent, row.task, *scores, str(len(runs(row.job))), minutes(row.job)]


def _brain_coder() -> Line:
    count, seeds, spent = solved("pqt")
    baseline = f"{solved('archive', BUDGET)[0]:.0f}, our mutation search"
    cells = f"{count:.0f}", baseline, "-", str(seeds), f"{spent:.1f}"
    return jobs_of(["pqt"]), ["PQT", "BF tasks solved of 26, at 1M programs", *cells]


def tables() -> dict[str, str]:
    header = ["Agent", "Task", "Ours", "Simple baselines", "Published", "Seeds", "CPU min"]
    return {"reproductions": results_table(header, [*map(_line, _ROWS), _brain_coder()])}
