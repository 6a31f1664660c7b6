"""The README's one table of systems."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from benchmarks.brain_coder.jobs import BUDGET
from benchmarks.brain_coder.tables import jobs_of, solved
from benchmarks.tables import Line, help_given, metric, minutes, results_table, runs


class Row(NamedTuple):
    task: str
    page: str
    method: str
    job: str
    baselines: Mapping[str, str]
    """The job of each, by its name. The strongest comes first."""
    published: str = "-"
    digits: int = 3


_TEXT_ROWS = (
    Row(
        "ALFWorld: success on unseen games",
        "alfworld",
        "The general agent, from reward alone",
        "alfworld/reward",
        {"script": "alfworld/script"},
    ),
    Row(
        "ALFWorld: the same, with goals by people",
        "alfworld",
        "The general agent, by DAgger",
        "alfworld/agent-human",
        {"script and perceptron": "alfworld/script-human"},
    ),
    Row(
        "Cooking: share of points, GATA's four levels",
        "cooking",
        "DQN on a learned belief graph",
        "cooking/hard-textworld",
        {"script": "cooking/script-textworld"},
    ),
    Row(
        "QAit, in our own houses, on held-out wordings: accuracy",
        "qait",
        "DQN and an answerer on a learned graph",
        "qait/all",
        {"script": "qait/solver"},
    ),
    Row(
        "iMRC: F1, SQuAD 1.1 dev, forced to answer",
        "imrc",
        "DQN on written cues, and an LSTM reader",
        "imrc/agent-forced",
        {"script with the same reader": "imrc/agent-probe-forced"},
    ),
    Row(
        "WikiTableQuestions: test accuracy",
        "mapo",
        "MML with our features",
        "mapo/wtq",
        {"word overlap": "mapo/script"},
        "0.438, MAPO",
    ),
    Row(
        "String editing: accuracy",
        "l3",
        "L3 with our editor",
        "l3/regex",
        {
            "search of all rules": "l3/regex-script",
            "our networks without language": "l3/regex-meta",
        },
        "0.764, L3",
    ),
)
_CONTROL_ROWS = (
    Row(
        "Bandits: reward of 100 pulls at 10 arms",
        "rl2",
        "RL² with our slot memory",
        "rl2/bandits",
        {"Gittins index": "rl2/gittins-100"},
        "83.5, RL²",
        digits=2,
    ),
    Row(
        "Tabular MDPs: reward of 10 episodes",
        "rl2",
        "RL² with our slot memory",
        "rl2/mdps",
        {"one-line UCB": "rl2/myopic-ucb"},
        "156.2, RL²",
        digits=1,
    ),
    Row(
        "Craft: success on ten tasks",
        "sketches",
        "Policy sketches, the paper's settings",
        "sketches/paper-craft",
        {"script": "sketches/follower"},
        "0.894, sketches",
    ),
    Row(
        "Craft: success on ten tasks",
        "sketches",
        "Policy sketches with rotation built in, and longer sub-policies",
        "sketches/craft",
        {"script": "sketches/follower"},
    ),
    Row(
        "Craft: success on two new sketches",
        "sketches",
        "The same, with a relative inventory",
        "sketches/held-out",
        {"script": "sketches/follower-held-out"},
        "0.81, sketches",
    ),
)


def _baseline(name: str, job: str, digits: int) -> str:
    given = help_given(job)
    is_named = given in ("none", "scripted search")
    return f"{metric(job, digits=digits)}, {name}" + f" ({given})" * (not is_named)


def _line(row: Row) -> Line:
    baselines = "; ".join(_baseline(name, job, row.digits) for name, job in row.baselines.items())
    scores = metric(row.job, digits=row.digits), baselines, row.published
    cost = str(len(runs(row.job))), minutes(row.job)
    return row.job, [f"[{row.task}](docs/{row.page}.md)", row.method, *scores, *cost]


def _brain_coder_lines() -> Iterator[Line]:
    """Each of the two learners is the other's baseline."""
    task = "[BF programs: tasks solved, of 26](docs/brain-coder.md)"
    early, pqt = solved("archive", BUDGET)[0], solved("pqt")[0]
    for config, method, baseline in (
        ("pqt", "PQT, 1M programs a task", f"{early:.0f}, our mutation search at 1M"),
        ("archive", "Our mutation search, 50M, tuned on these tasks", f"{pqt:.0f}, PQT at 1M"),
    ):
        count, seeds, spent = solved(config)
        cells = [task, method, f"{count:.0f}", baseline, "-", str(seeds), f"{spent:.1f}"]
        yield jobs_of([config]), cells


def tables() -> dict[str, str]:
    lines = [*map(_line, _TEXT_ROWS), *_brain_coder_lines(), *map(_line, _CONTROL_ROWS)]
    header = ["Task", "Method", "Score", "Strongest simple baseline", "Published", "Seeds"]
    return {"systems": results_table([*header, "CPU min"], lines)}
