"""Any text-to-text function as a player."""

import difflib
from collections.abc import Callable, Sequence
from typing import Any, Protocol, runtime_checkable

from lit_rl.acting import prompts
from lit_rl.acting.reference import LIST
from lit_rl.core.errors import require
from lit_rl.core.protocols import Actor, RowGenerators
from lit_rl.core.records import Array, Decision, Episode, Percept, Step, TextObservation
from lit_rl.text.commands import ANSWER

TOKEN_COUNTS = "prompt_tokens", "reply_tokens"
BELIEF = "belief"
"""The label under which a wrapping actor may give a belief as text, for the prompt."""
_SHOWN_VALUES = 5


class Reply(str):
    """A reply, with the numbers of tokens that its server counted."""

    prompt_tokens = 0
    reply_tokens = 0


@runtime_checkable
class BatchedModel(Protocol):
    def replies(self, prompts: Sequence[str]) -> Sequence[str]: ...


@runtime_checkable
class ScoringModel(Protocol):
    def log_likelihoods(self, prompt: str, commands: Sequence[str]) -> Sequence[float]: ...


class _Game:
    seen: TextObservation
    commands: Sequence[str] = ()
    trail: Sequence[tuple[str, str]] = ()
    typed = belief = ""


class LanguageModelActor(Actor):
    """Shows `model` the game so far, and types the command in its reply.

    When a question must be answered, it asks for the answer and types `answer ...`. Transcripts
    keep each `prompt`, its `reply`, and the `line` that was read from it.

    Args:
        model: From a prompt to a reply. If it has a method `replies`, that gets all games' prompts.
        instructions: The start of every prompt.
        history: The most recent turns that a prompt holds.
        listed: Show the admissible commands. That is help, and results say so.
        nearest: With `listed`, type the listed command that is most like the reply. That is help
            too, and the reply itself is still what counts as valid or not.
        template: The prompt, with the fields instructions, examples, belief, actions, history,
            goal and commands.
        answer_template: The prompt for the answer to a question, with the same fields.
        action: A regular expression, whose group is the command. By default that follows `Action:`.
            A reply that it does not match is the command itself.
        shots: The expert's games in a prompt. `ReferenceAgent` has them played on training tasks.
        scored: Type the admissible command that the model finds likeliest, and generate none.
    """

    def __init__(
        self,
        model: Callable[[str], str],
        instructions: str = prompts.INSTRUCTIONS,
        history: int = 4,
        listed: bool = True,
        nearest: bool = False,
        template: str = prompts.TEMPLATE,
        answer_template: str = prompts.ANSWER_TEMPLATE,
        action: str = prompts.ACTION,
        shots: int = 0,
        scored: bool = False,
    ) -> None:
        require(shots >= 0, f"shots must be at least 0, not {shots}")
        require(listed or not nearest, "nearest needs listed")
        require(
            isinstance(model, ScoringModel) or not scored,
            "scored needs a model that gives likelihoods, such as HubModel",
        )
        self.prompter = prompts.Prompter(instructions, history, template, answer_template)
        require(
            "examples" in self.prompter.template.fields or not shots,
            "shots need {examples} in the template",
        )
        self.model, self._listed, self._nearest = model, listed, nearest
        self._action, self._scored = prompts.action_pattern(action), scored
        self.shots = shots
        aids = ["nearest_command"] * nearest + ["demonstrations"] * bool(shots)
        self.aids = frozenset(["pretrained_model", *aids])

    @property
    def help(self) -> frozenset[str]:
        return frozenset([LIST] * (self._listed or self._scored))

    def show(self, episodes: Sequence[Episode]) -> None:
        """Take these transcripts for the examples."""
        games = []
        for number, episode in enumerate(episodes, start=1):
            opening, *later = episode.observations
            turns = (f"> {a}\n{seen.text}" for a, seen in zip(episode.actions, later, strict=True))
            goal = [f"Goal: {opening.goal}"] * (opening.goal not in opening.text)
            games.append("\n".join([f"Example {number}:", opening.text, *goal, *turns]))
        self.prompter.examples = "\n\n".join([*games, "Your game:"])

    def finish(self) -> None:
        """Tell a model that has a method `finish` that the run is over."""
        if finish := getattr(self.model, "finish", None):
            finish()

    def initial_state(self, count: int) -> list[_Game]:
        is_ready = bool(self.prompter.examples) or not self.shots
        require(is_ready, "shots need a ReferenceAgent and a trainer")
        return [_Game() for _ in range(count)]

    def observe(self, state: Any, rows: Array, step: Step) -> Percept:
        for index, row in enumerate(rows.tolist()):
            game = state[row]
            game.seen = step.observations[index]
            game.commands = step.labels[LIST][index] if self.help else ()
            game.belief = step.labels[BELIEF][index] if BELIEF in step.labels else ""
            game.trail = [*game.trail, (game.typed, game.seen.text)]
        return Percept()

    def overrule(self, state: Any, rows: Array, commands: Sequence[str]) -> None:
        """Tell it that these were typed in the place of its own."""
        for row, command in zip(rows.tolist(), commands, strict=True):
            state[row].typed = command

    def act(self, state: Any, rows: Array, rngs: RowGenerators) -> Decision:
        games: list[_Game] = [state[row] for row in rows.tolist()]
        asked = [self._prompt(game) for game in games]
        rankings = [*map(self._ranking, games, asked)]
        said = iter(self._replies([p for p, best in zip(asked, rankings, strict=True) if not best]))
        replies = [ranking[0][0] if ranking else next(said) for ranking in rankings]
        lines = []
        for game, reply, ranking in zip(games, replies, rankings, strict=True):
            require(isinstance(reply, str), f"the model gave a {type(reply).__name__}, not a str")
            lines.append(
                reply if ranking else prompts.command_in(reply, self._action, game.commands)
            )
            game.typed = self._command(game, lines[-1])
        notes: dict[str, Any] = {"prompt": asked, "reply": [*map(str, replies)], "line": lines}
        notes |= {name: [getattr(reply, name, 0) for reply in replies] for name in TOKEN_COUNTS}
        return Decision([game.typed for game in games], notes=notes | {"values": rankings})

    def _prompt(self, game: _Game) -> str:
        return self.prompter(
            game.seen, game.trail, game.commands if self._listed else (), game.belief
        )

    def _ranking(self, game: _Game, prompt: str) -> list[tuple[str, float]]:
        """The likeliest commands, best first. Empty if a reply is to be generated."""
        if not (self._scored and game.commands) or game.seen.last:
            return []
        assert isinstance(self.model, ScoringModel)
        pairs = zip(game.commands, self.model.log_likelihoods(prompt, game.commands), strict=True)
        return sorted(pairs, key=lambda pair: -pair[1])[:_SHOWN_VALUES]

    def _replies(self, asked: Sequence[str]) -> Sequence[str]:
        if isinstance(self.model, BatchedModel):
            return self.model.replies(asked)
        return [*map(self.model, asked)]

    def _command(self, game: _Game, line: str) -> str:
        if game.seen.last:
            return f"{ANSWER} {line.removeprefix(f'{ANSWER} ')}"
        if self._nearest and line and game.commands:
            return difflib.get_close_matches(line.lower(), game.commands, n=1, cutoff=0)[0]
        return line


def invalid_replies(episode: Episode) -> list[bool]:
    """For each command that a model was asked for, whether its reply was not an admissible one.

    Case does not count. A world that lists no commands may judge them by its reward `valid`.
    """
    steps = [step for step in range(episode.length) if not episode.observations[step].last]
    if LIST in episode.labels:
        listed, lines = episode.labels[LIST], episode.notes["line"]
        return [lines[t].lower() not in map(str.lower, listed[t]) for t in steps]
    return [not episode.rewards["valid"][t] for t in steps if "valid" in episode.rewards]
