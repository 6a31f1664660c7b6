"""Training episodes of one step, in which the player reads a recipe.

A whole game shows a graph updater one recipe in forty steps, which is too few to learn prose from.
"""

from collections.abc import Callable, Sequence

from lit_rl.core.records import Info, Task, TextObservation

from ..textgame.env import Game, TextGameEnv
from ..textworld.games import GameEntry
from .games import builtin_game
from .options import Foods, RandomOptions
from .recipes import RecipeStyle

_GROUP = "reading"
_LEVEL = RandomOptions(go=9, held_out=False)
"""The smallest house with a barbecue, without which no recipe says to grill."""


def reading(foods: Foods, seed: int, styles: Sequence[RecipeStyle | None]) -> GameEntry:
    """A game that starts in the kitchen, and whose walkthrough starts at the cookbook."""
    game = builtin_game(_LEVEL, foods, seed, styles)
    assert game.scenario is not None
    walkthrough = game.walkthrough[game.walkthrough.index("examine cookbook") :]
    layout = game.scenario.layout._replace(start=game.scenario.kitchen)
    return game._replace(
        task=game.task._replace(id=f"{_GROUP}/{game.task.id}", group=_GROUP),
        walkthrough=walkthrough,
        scenario=game.scenario._replace(layout=layout, walkthrough=tuple(walkthrough)),
    )


class ReadingEnv(TextGameEnv):
    """Gives a reading one step, and any other game all of `max_steps`."""

    def __init__(self, start: Callable[[Task], Game], max_steps: int) -> None:
        super().__init__(start, max_steps)
        self._whole_game = max_steps

    def reset(self, *, seed: int | None = None, options: Info) -> tuple[TextObservation, Info]:
        self._max_steps = 1 if options["task"].group == _GROUP else self._whole_game
        return super().reset(seed=seed, options=options)
