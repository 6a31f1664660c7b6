"""The sample of play that submodules study before training."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from lit_rl.acting import rollout
from lit_rl.acting.reference import LIST
from lit_rl.acting.rollout import offers
from lit_rl.core.protocols import Env, Student
from lit_rl.core.records import Round, Task
from lit_rl.core.tracebacks import no_silent_exit

if TYPE_CHECKING:
    from lit_rl.loop.agent import Agent

_AT_ONCE = 16


def study_sample(agent: "Agent", env: Env, draw: Callable[[int], list[Task]]) -> Round | None:
    """Play what any `Student` still wants, show it to those, and return it."""
    students = [m for m in agent.modules() if isinstance(m, Student) and m.wanted_sample]
    if not students:
        return None
    tasks = draw(max(student.wanted_sample for student in students))
    actor = agent.sampling_actor(LIST in agent.declared_help or offers(env, tasks[0], LIST))
    labels = actor.help.union(*(student.help for student in students))
    turns = (tasks[start : start + _AT_ONCE] for start in range(0, len(tasks), _AT_ONCE))
    with no_silent_exit():
        sample = Round.joined([rollout(actor, env, t, agent.seed, True, labels) for t in turns])
    for student in students:
        student.study(sample)
    agent.training_aids |= actor.help
    return sample
