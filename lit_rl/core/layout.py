"""What the vectors of a numeric world mean: the spec that its datamodule gives to agents."""

from typing import NamedTuple

from lit_rl.core.errors import require
from lit_rl.core.records import Spec


class Layout(NamedTuple):
    """An input is the observation and, in a trial, the done flag, the clock and the feedback."""

    observations: int
    """The width of an observation."""
    one_hot: bool
    """An observation is one of that many states."""
    actions: int
    """How many there are to choose from, or else the width of one."""
    continuous: bool
    """An action is a vector, in which -1 and 1 stand for the bounds of a bounded entry."""
    horizon: int
    """The most steps of an episode."""
    episodes: int = 0
    """In a trial. 0 where episodes stand alone."""
    has_clock: bool = False
    has_feedback: bool = False

    @classmethod
    def of(cls, spec: Spec) -> "Layout":
        needs = "this agent needs a numeric world (ControlData or TrialData), or --model.options"
        require("layout" in spec, needs)
        return cls(**spec["layout"])

    def spec(self) -> Spec:
        return {"layout": self._asdict()}

    @property
    def observation(self) -> slice:
        return slice(0, self.observations)

    @property
    def done(self) -> slice:
        """1 where an episode has just begun."""
        return _after(self.observation, self.episodes > 0)

    @property
    def clock(self) -> slice:
        """The share of the trial's episodes that have ended, and of this one's steps."""
        return _after(self.done, 2 * self.has_clock)

    @property
    def action(self) -> slice:
        """The previous one; one-hot if it is discrete."""
        return _after(self.clock, self.actions * self.has_feedback)

    @property
    def reward(self) -> slice:
        return _after(self.action, self.has_feedback)

    @property
    def width(self) -> int:
        return self.reward.stop  # type: ignore[no-any-return]


def _after(earlier: slice, width: int) -> slice:
    return slice(earlier.stop, earlier.stop + width)
