"""The interpreter and the reward in plain Python: the definition that the compiled ones match."""

from collections import defaultdict
from collections.abc import Sequence

from .language import Case, Reason, Rules, Run


def run(program: str, values: Sequence[int], rules: Rules) -> Run:
    partner = _partners(program)
    if rules.correct_syntax and len(partner) < program.count("[") + program.count("]"):
        return Run([], 0, "syntax-error")
    tape, unread, output = defaultdict[int, int](int), iter(values), []
    at = cell = steps = 0
    while at < len(program):
        op, value = program[at], tape[cell]
        if op == ">":
            cell += 1
        elif op == "<":
            cell = max(cell - 1, 0)
        elif op == "+":
            tape[cell] = value + 1 if value < rules.base - 1 else 0
        elif op == "-":
            tape[cell] = value - 1 if value > 0 else rules.base - 1
        elif op == ",":
            tape[cell] = next(unread, 0)
        elif op == ".":
            output.append(value)
        elif op == ("]" if value else "["):
            at = partner.get(at, at)
        at, steps = at + 1, steps + 1
        if steps >= rules.max_steps:
            return Run(output, steps, "step-limit")
    return Run(output, steps, "success")


def reward(program: str, cases: Sequence[Case], rules: Rules) -> tuple[float, Reason]:
    best = len(cases) * (1 + rules.correct_bonus + rules.length_bonus)
    brevity = max(1 - len(program) / rules.length, 0) if rules.simplify else 1
    total, exact = 0.0, 0
    for values, target in cases:
        output, _, status = run(program, values, rules)
        if status != "success":
            return -2 / best, status
        distance = sum(abs(got - wanted) for got, wanted in zip(output, target, strict=False))
        distance += rules.base * abs(len(output) - len(target))
        total += 1 - distance / (rules.base * max(len(target), 1))
        if not distance:
            total, exact = total + rules.correct_bonus + rules.length_bonus * brevity, exact + 1
    return total / best, "correct" if exact == len(cases) else "wrong"


def _partners(program: str) -> dict[int, int]:
    partner, opened = {}, []
    for at, op in enumerate(program):
        if op == "[":
            opened.append(at)
        elif op == "]" and opened:
            start = opened.pop()
            partner[start], partner[at] = at, start
    return partner
