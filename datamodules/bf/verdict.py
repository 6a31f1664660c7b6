"""What one program writes on each of a task's cases, for people and for results files."""

from collections.abc import Sequence
from typing import Any

from .interpreter import run
from .language import Case, Rules

_SHOWN_CASES, _RECORDED_CASES, _SHOWN_VALUES, _RECORDED_VALUES = 5, 20, 24, 100


class Verdict:
    """Unlike the reward, it goes on after a case that fails."""

    def __init__(self, program: str, cases: Sequence[Case], rules: Rules) -> None:
        self._count = len(cases)
        self._right: list[dict[str, Any]] = []
        self._wrong: list[dict[str, Any]] = []
        for values, target in cases:
            output, _, status = run(
                program, values, rules.base, rules.max_steps, rules.correct_syntax
            )
            is_right = status == "success" and tuple(output) == target
            record = {
                "input": list(values),
                "target": list(target),
                "output": output[: len(target) + _RECORDED_VALUES],
                "reason": status if status != "success" else "correct" if is_right else "wrong",
            }
            (self._right if is_right else self._wrong).append(record)

    @property
    def accuracy(self) -> float:
        return len(self._right) / self._count

    def samples(self, count: int = _RECORDED_CASES) -> list[dict[str, Any]]:
        """The first cases that it gets right, and as many of those that it does not."""
        return self._right[:count] + self._wrong[:count]

    def __str__(self) -> str:
        lines = []
        for case in self.samples(_SHOWN_CASES):
            note = f"  ({case['reason']}: expected {spelled(case['target'])})"
            line = f"  {spelled(case['input'])} -> {spelled(case['output'])}"
            lines.append(line + note * (case["reason"] != "correct"))
        return "\n".join([*lines, f"Correct on {len(self._right):,} of {self._count:,} cases."])


def spelled(values: Sequence[int]) -> str:
    shown = " ".join(map(str, values[:_SHOWN_VALUES]))
    return f"[{shown}{' ...' * (len(values) > _SHOWN_VALUES)}]"
