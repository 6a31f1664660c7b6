"""QAit as a Gymnasium-style environment."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from lit_rl.core.records import Info, TextObservation

from ..textgame.env import TextGameEnv
from .engine import QaitGame
from .wordings import Wordings

MAX_STEPS = 50

_SHARED = ("admissible_commands", "seen_graph", "full_graph", "description", "inventory")


class QaitEnv(TextGameEnv):
    """The answer is the last of `max_steps` steps. Without one, the episode scores 0.

    The reward parts are in docs/qait-worlds.md. The labels `answer` and `topic` are the true ones.
    """

    labels: ClassVar[dict[str, Callable[[Any], Any]]] = {
        **{name: TextGameEnv.labels[name] for name in (*_SHARED, "word_masks")},
        "answer": lambda game: game.question.answer,
        "topic": lambda game: game.question.topic,
    }
    _game: QaitGame

    def __init__(self, max_steps: int, wordings: Wordings | None = None) -> None:
        super().__init__(partial(QaitGame.of, wordings=wordings), max_steps)

    def reset(self, *, seed: int | None = None, options: Info) -> tuple[TextObservation, Info]:
        observation, info = super().reset(seed=seed, options=options)
        self._scenes = {self._scene()}
        return observation._replace(last=self._max_steps == 1), info

    def step(self, command: str) -> tuple[TextObservation, float, bool, bool, Info]:
        game = self._game
        sighted, had_evidence, coverage = game.sighted, game.had_evidence, game.coverage.share
        text = game.send(command)
        self._steps += 1
        answered = game.won or game.lost
        truncated = not answered and self._steps >= self._max_steps
        scenes = len(self._scenes)
        if game.changed and not game.stopped:
            self._scenes.add(self._scene())
        information = game.sufficient_information if answered or truncated else 0.0
        info = self._info()
        info["rewards"] = {
            "score": game.score,
            "sufficient_information": answered * information,
            "settled": answered and game.evidence,
            "guessed": answered and not game.evidence,
            "evidence": game.had_evidence - had_evidence,
            "sighted": game.sighted - sighted,
            "coverage": game.coverage.share - coverage,
            "novelty": len(self._scenes) - scenes,
            "valid": game.valid,
        }
        if answered or truncated:
            info["outcome"] = {
                "score": float(game.score),
                "sufficient_information": information,
                "settled": float(game.evidence),
                "coverage": game.coverage.share,
            }
        last = game.stopped or self._steps == self._max_steps - 1
        return TextObservation(text, game.objective, last), game.score, answered, truncated, info

    def _scene(self) -> tuple[object, object]:
        return self._game.aside("description"), self._game.aside("inventory")
