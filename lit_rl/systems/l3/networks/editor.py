"""Edits a word letter by letter. Axes: B tasks, W words, T letters, R registers, A symbols."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lit_rl.core.errors import require
from lit_rl.core.records import Array, Spec
from lit_rl.nn.recurrent import gru_states
from lit_rl.samples import valid_mask
from lit_rl.systems.l3.networks.alignment import slots_log_likelihood
from lit_rl.systems.l3.networks.interfaces import Context, Interpreter
from lit_rl.systems.l3.networks.symbols import Alphabet, DescriptionWords
from lit_rl.systems.l3.types import DescriptionSpec, Examples, StringSpec

_SLOTS, _COPIES, _REACH, _LETTER = 3, 3, 2, 10
_FLOOR = 1e-5


class LetterEditor(Interpreter):
    """Turns each letter of a word into up to three: itself, a neighbour, or one of the concept's.

    A concept is a summary and a few registers, each a distribution over the letters. What the
    registers hold, where they are looked for and when they are written is all learned.

    A word's likelihood sums over all of its alignments.

    Args:
        spec: The datamodule's spec, with the alphabet and the vocabulary.
        context: The width of the encoder's output.
        hidden: The width of the hidden layers.
        registers: The number of letters that a concept can hold.
    """

    requires = (StringSpec, DescriptionSpec)

    def __init__(self, spec: Spec, context: int, hidden: int = 64, registers: int = 6) -> None:
        super().__init__(spec)
        require(min(hidden, registers) > 0, "an editor's hidden and registers must be positive")
        self.alphabet, self.words = Alphabet(spec), DescriptionWords(spec)
        self.hidden, self.width = hidden, hidden + registers * self.alphabet.size
        self.embedding = nn.Embedding(self.words.size, hidden)
        self.is_letter = nn.Embedding(2, hidden)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.reader = nn.GRU(hidden, hidden, batch_first=True, bidirectional=True)
        self.of_words = nn.Linear(2 * hidden, hidden + registers)
        self.of_summary, self.of_letters = nn.Linear(context, hidden), nn.Linear(context, registers)

        self.letters = nn.Embedding(self.alphabet.size + 1, _LETTER)  # And what lies outside.
        self.steering = nn.Sequential(
            nn.LayerNorm(hidden),
            nn.Linear(hidden, 2 * hidden),
            nn.ReLU(),
            nn.Linear(2 * hidden, 4 * hidden),
        )
        self.first = nn.Linear((2 * _REACH + 1) * (_LETTER + registers), hidden)
        self.second = nn.Linear(hidden, hidden)
        self.scanner = nn.GRU(hidden, hidden // 2 + 1, batch_first=True)
        self.edits = nn.Linear(hidden + hidden // 2 + 1, _SLOTS * (registers + _COPIES + 1))
        with torch.no_grad():  # At first the middle slot copies its letter, and the others nothing.
            bias = self.edits.bias.view(_SLOTS, -1)
            bias[1, registers + 1], bias[0, -1], bias[2, -1] = 3.0, 3.0, 3.0

    def read(self, descriptions: Sequence[str]) -> Tensor:
        numbers, mask = map(self.tensor, self.words.encode(descriptions))
        letters = self.words.letter_of(numbers)
        inputs = self.embedding(numbers) + self.is_letter((letters > 0).long())
        states = self.of_words(gru_states(self.reader, inputs, mask))
        states = states.masked_fill(~mask[..., None], -torch.inf)
        named = nn.functional.one_hot(letters, self.alphabet.size).to(states)
        weights = (2 * states[..., self.hidden :] + 2 * (letters > 0)[..., None]).softmax(dim=1)
        registers = (weights.mT @ named + _FLOOR).log()
        return torch.cat([states[..., : self.hidden].max(dim=1)[0], registers.flatten(1)], dim=1)

    def summarise(self, context: Context) -> Tensor:
        require(context.letters is not None, "a LetterEditor reads examples by a LetterEncoder")
        registers = 2 * self.of_letters(context.letters).mT
        return torch.cat([self.of_summary(context.summary), registers.flatten(1)], dim=1)

    def log_likelihood(self, concepts: Tensor, examples: Examples) -> Tensor:
        letters, lengths = self.alphabet.encode(examples.inputs)
        probs = self._probs(concepts, letters, lengths)
        targets = self.alphabet.encode(examples.outputs)
        return slots_log_likelihood(probs, lengths * _SLOTS, *targets).view(len(concepts), -1)

    def answer(self, concept: Tensor, inputs: Array) -> list[Any]:
        """A slot that copies a character outside the alphabet gets that of its own place."""
        chosen = self._probs(concept[None], *self.alphabet.encode(inputs)).argmax(dim=2).tolist()
        symbols = [None, *self.alphabet.letters, ""]
        return [
            "".join(
                word[slot // _SLOTS] if symbols[number] is None else symbols[number]
                for slot, number in enumerate(row[: len(word) * _SLOTS])
            )
            for word, row in zip(inputs, chosen, strict=True)
        ]

    def _probs(self, concepts: Tensor, letters: Array, lengths: Array) -> Tensor:
        """[W, T * slots, A] of `letters` [W, T], whose rows are the tasks' in turn."""
        outside, each = self.alphabet.size, len(letters) // len(concepts)
        inside = np.where(valid_mask(lengths, letters.shape[1]), letters, outside)
        framed = self.tensor(np.pad(inside, [(0, 0), (_REACH, _REACH)], constant_values=outside))
        steering = self.steering(concepts[:, : self.hidden]).repeat_interleave(each, 0)
        registers = torch.unflatten(concepts[:, self.hidden :], 1, (-1, outside)).softmax(dim=2)
        # A register that holds no letter matches none, and writes nothing.
        registers = nn.functional.pad(registers[..., 1:], (1, 1)).repeat_interleave(each, 0)
        places = framed[:, :, None].expand(-1, -1, registers.shape[1])
        seen = torch.cat([self.letters(framed), 3 * registers.mT.gather(1, places)], dim=2)
        hidden = seen.unfold(1, 2 * _REACH + 1, 1).flatten(2)
        gains, shifts = (half.chunk(2, dim=2) for half in steering[:, None].chunk(2, dim=2))
        for layer, gain, shift in zip((self.first, self.second), gains, shifts, strict=True):
            hidden = torch.addcmul(shift, layer(hidden), 1 + gain).relu()
        edits = self.edits(torch.cat([hidden, gru_states(self.scanner, hidden)], dim=2))
        edits = edits.unflatten(2, (_SLOTS, -1)).flatten(1, 2).softmax(dim=2)
        held, copied = edits[..., : -_COPIES - 1], edits[..., -_COPIES - 1 : -1]
        near = framed[:, _REACH - 1 : 1 - _REACH].unfold(1, _COPIES, 1).repeat_interleave(_SLOTS, 1)
        written = (held @ registers).to(copied).scatter_add(2, near, copied)[..., :-1]
        nothing = (1 - written.sum(dim=2, keepdim=True)).clamp(min=0)
        return torch.cat([written, nothing], dim=2) + _FLOOR
