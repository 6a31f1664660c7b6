"""An episode as a conversation: the world is the user, and the agent is the assistant."""

from collections.abc import Sequence

from lit_rl.core.records import TextObservation


def user_turn(seen: TextObservation, commands: Sequence[str], former_goal: str) -> str:
    """It has the goal if that is new, unless its text says it."""
    goal = [f"Goal: {seen.goal}"] * (seen.goal != former_goal and seen.goal not in seen.text)
    return "\n".join([seen.text, *goal, *[f"Commands: {'; '.join(commands)}"] * bool(commands)])


def messages(
    observations: Sequence[TextObservation], actions: Sequence[str], listed: Sequence[Sequence[str]]
) -> list[dict[str, str]]:
    """A pair for each action. `listed` holds the commands on show at each step, or is empty."""
    turns: list[dict[str, str]] = []
    for step, action in enumerate(actions):
        former_goal = observations[step - 1].goal if step else ""
        content = user_turn(observations[step], listed[step] if len(listed) else (), former_goal)
        turns += {"role": "user", "content": content}, {"role": "assistant", "content": action}
    return turns
