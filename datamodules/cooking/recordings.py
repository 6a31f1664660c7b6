"""GATA's published data for training updaters, as games that can only be replayed."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from lit_rl.acting import BatchedEnv
from lit_rl.core.errors import UserError, require
from lit_rl.core.records import Info, Spec, Task, TextObservation
from lit_rl.core.splits import Split
from lit_rl.io.files import existing, expanded
from lit_rl.io.word_files import word_spec
from lit_rl.loop import TaskDataModule
from lit_rl.text.specs import NameSpec
from lit_rl.text.tokens import tokenise
from lit_rl.text.triples import EXIT, PLAYER, STATES, nodes_of

from .recording_files import Recording, read_recordings

_COMMON = 0.3
"""A name in fewer than this share of the training games is not among the spec's `names`."""

_FILE_NAMES = {"train": ("train",), "valid": ("valid", "dev"), "test": ("test",)}


class RecordedGames(TaskDataModule):
    """GATA's recorded games (cmd_gen.0.2 or obs_gen.0.1), for an `UpdaterTrainer`.

    Each walkthrough is replayed as a game, and so is each branch off it. A free run on a branch
    starts from the true graph. obs_gen holds no graphs, so it trains only a continuous updater.

    Args:
        root: The folder with train.json, valid.json and test.json, plain or gzipped.
        vocabulary: A folder with word_vocab.txt and node_vocab.txt, as GATA has.
        word_vectors: Frozen word embeddings, in any format that `CookingData` takes.
    """

    def __init__(
        self,
        root: Path,
        vocabulary: Path | None = None,
        word_vectors: Path | None = None,
        allow_seen: bool = False,
    ) -> None:
        super().__init__(allow_seen)
        self.root = expanded(root)
        require(self.root.is_dir(), f"{self.root}: no such folder")
        self._vocabulary, self._word_vectors = vocabulary, word_vectors
        self._splits: dict[Split, list[Recording]] = {}
        self._by_id: dict[str, Recording] = {}

    @cached_property
    def spec(self) -> Spec:
        recordings = self._recordings("train")
        texts = {text for each in recordings for text in (*each.texts, *each.commands)}
        by_game: dict[str, set[str]] = {}
        for each in recordings:
            names = by_game.setdefault(each.game, {PLAYER, EXIT, *STATES})
            for graph in each.graphs:
                names |= nodes_of(graph)
        counts = Counter(name for names in by_game.values() for name in names)
        words = sorted({word for text in (*texts, *counts) for word in tokenise(text)})
        common = sorted(name for name, count in counts.items() if count >= _COMMON * len(by_game))
        lexicon = word_spec(words, sorted(counts), self._vocabulary, self._word_vectors)
        return NameSpec(common, []).plain() | lexicon

    @property
    def conditions(self) -> dict[str, Any]:
        return {"games": str(self.root.absolute())}

    def tasks(self, split: Split) -> list[Task]:
        return [each.task for each in self._recordings(split)]

    def make_env(self, training: bool) -> BatchedEnv:
        return BatchedEnv(lambda: _Replay(self._by_id))

    def _recordings(self, split: Split) -> Sequence[Recording]:
        if split not in self._splits:
            files = (existing(self.root / f"{name}.json") for name in _FILE_NAMES[split])
            path = next(filter(None, files), None)
            if path is None:
                raise UserError(f"{self.root}: has no {split}.json")
            self._splits[split] = read_recordings(path)
            self._by_id |= {each.task.id: each for each in self._splits[split]}
        return self._splits[split]


class _Replay:
    """Opens with no text and the graph before the first step. Only the next command is listed."""

    def __init__(self, recordings: dict[str, Recording]) -> None:
        self._recordings = recordings

    def reset(self, *, seed: int | None, options: Info) -> tuple[TextObservation, Info]:
        self._recording, self._step = self._recordings[options["task"].id], 0
        return TextObservation("", ""), self._info()

    def step(self, command: str) -> tuple[TextObservation, float, bool, bool, Info]:
        recording = self._recording
        require(
            command == recording.commands[self._step],
            "recorded games can only be replayed: the player must type the command that is listed",
        )
        text = recording.texts[self._step]
        self._step += 1
        truncated = self._step == len(recording.texts)
        return TextObservation(text, ""), 0.0, False, truncated, self._info()

    def _info(self) -> Info:
        recording, step = self._recording, self._step
        labels: Info = {
            "walkthrough": recording.commands,
            "admissible_commands": recording.commands[step : step + 1],
        }
        if recording.graphs:
            labels["seen_graph"] = recording.graphs[step]
        return {"labels": labels}
