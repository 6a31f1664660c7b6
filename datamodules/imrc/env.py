"""iMRC as a Gymnasium-style environment."""

from collections.abc import Callable

from lit_rl.core.records import Info, Task, TextObservation
from lit_rl.text.commands import FINISH, NO_ANSWER

from .engine import Search


class SearchEnv:
    """The answer is the last of `max_steps` steps. Without one, the episode scores 0.

    The label `answer` is a true answer as the memory holds it, or else `NO_ANSWER`.
    """

    def __init__(self, start: Callable[[Task], Search], max_steps: int) -> None:
        self._start, self._max_steps = start, max_steps

    def reset(self, *, seed: int | None = None, options: Info) -> tuple[TextObservation, Info]:
        self._search, self._steps = self._start(options["task"]), 0
        self._read = {self._search.place}
        self._wanted = options.get("labels", ())
        return self._observation(self._search.text), self._labels()

    def step(self, command: str) -> tuple[TextObservation, float, bool, bool, Info]:
        search = self._search
        reply = search.send(command)
        self._steps += 1
        answered = search.answer is not None
        truncated = not answered and self._steps >= self._max_steps
        found = float((answered or truncated) and search.evidence() is not None)
        score, info = search.score, self._labels()
        info["rewards"] = {
            "score": score,
            "sufficient_information": answered * found,
            "answerable": answered and bool(search.question.truths),
            "novelty": search.place not in self._read,
            "valid": search.valid,
        }
        self._read.add(search.place)
        if answered or truncated:
            info["outcome"] = {
                "score": score,
                "exact_match": float(search.won),
                "sufficient_information": found,
                **({"score_if_sufficient": score} if found else {}),
                "declined": float(search.declined),
                f"score_if_{'' if search.question.truths else 'un'}answerable": score,
            }
        return self._observation(reply), score, answered, truncated, info

    def _observation(self, text: str) -> TextObservation:
        search = self._search
        last = search.stopped or self._steps == self._max_steps - 1
        return TextObservation(text, search.question.text, last, search.moves, search.queries)

    def _labels(self) -> Info:
        labels: Info = {}
        if "answer" in self._wanted:
            labels["answer"] = self._search.evidence() or NO_ANSWER
        if "admissible_commands" in self._wanted:
            labels["admissible_commands"] = self._search.admissible() or (FINISH,)
        return {"labels": labels}
