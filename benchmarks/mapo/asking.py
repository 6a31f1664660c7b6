"""How often `lit_rl.ask` is right, wrong or declines, on questions that people might ask.

The tables and questions in everyday/ are model-written and model-labelled, by models that saw
neither the agent nor its generator. A tenth have no answer, and declining those is right.
"""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lit_rl.datamodules.tables import TableData
from lit_rl.datamodules.tables.examples import Example, TableQuestion
from lit_rl.datamodules.tables.goals import Goal
from lit_rl.datamodules.tables.language import Language
from lit_rl.datamodules.tables.quantities import plain_number, spell
from lit_rl.datamodules.tables.user_tables import Reader

import lit_rl
from benchmarks.store import Record, save
from lit_rl.experiment.runner import load_agent
from lit_rl.systems.mapo.word_match import best_program

FOLDER = Path(__file__).with_name("everyday")
AGENT, OLDER_AGENT = "zoo:mapo/everyday", "zoo:mapo/wtq-ranker"

Answerer = Callable[[str, Path], Sequence[str]]


def questions(split: str) -> list[dict[str, Any]]:
    lines = (FOLDER / split / "questions.jsonl").read_text("utf-8").splitlines()
    return [*map(json.loads, lines)]


def verdict(answer: Sequence[str], truth: Sequence[object]) -> str:
    """True numbers have at most two decimals."""

    def rounded(item: object) -> str:
        number = plain_number(str(item))
        return str(item) if number is None else spell(round(number + 1e-9, 2))

    if not answer:
        return "declined" if truth else "right"
    return "right" if Goal([*map(rounded, truth)]).matches([*map(rounded, answer)]) else "wrong"


def by_agent(ckpt_path: str, question: str, table: Path) -> Sequence[str]:
    return [*lit_rl.ask(question, table=table, ckpt_path=ckpt_path)["answer"]]


def by_word_match(question: str, table: Path) -> Sequence[str]:
    asked = TableQuestion("", question, "", Reader().read(table).table, Goal(()))
    programs = Example(asked, Language("everyday")).enumeration.candidates
    return [*programs.answer(best_program(programs))]


def everyday(answerer: Answerer, split: str) -> Record:
    """The counts of each verdict, in all and by kind."""
    counts: dict[str, Counter[str]] = {"all": Counter()}
    for line in questions(split):
        found = verdict(answerer(line["question"], FOLDER / split / line["table"]), line["answer"])
        for kind in ("all", line["kind"]):
            counts.setdefault(kind, Counter())[found] += 1
    return {kind: dict(each) for kind, each in counts.items()}


def wikitablequestions(ckpt_path: str, split: Any) -> Record:
    """The same counts, and for each tenth of probability, its answers and the right ones."""
    agent = load_agent(ckpt_path)
    data = TableData(**agent.spec["language"])
    data.check_specs(agent.specs)
    counts, bins, tasks = Counter[str](), [[0, 0] for _ in range(10)], data.tasks(split)
    for start in range(0, len(tasks), 64):
        for episode in agent.play(data.make_env(training=False), tasks[start : start + 64]):
            details, is_right = data.details(episode), int(episode.outcome["score"])
            counts["declined" if "reason" in details else ("wrong", "right")[is_right]] += 1
            tally = bins[min(int(10 * details["probability"]), 9)]
            tally[:] = tally[0] + 1, tally[1] + is_right
    return {"all": dict(counts), "bins": bins}


def main() -> None:
    agents = {name: partial(by_agent, name) for name in (AGENT, OLDER_AGENT)}
    answerers: dict[str, Answerer] = {**agents, "mapo/script": by_word_match}
    record = {
        split: {name: everyday(answerer, split) for name, answerer in answerers.items()}
        for split in ("valid", "test")
    }
    save("mapo/asking", record | {"wtq": {AGENT: wikitablequestions(AGENT, "test")}})


if __name__ == "__main__":
    main()
