"""Sources of die rolls."""

from collections.abc import Iterable
from random import Random
from typing import Protocol


class DiceSource(Protocol):
    def roll_die(self, sides: int) -> int: ...


class SeededDice:
    """Deterministic dice: `seed` and `roll_count` determine all future rolls."""

    __slots__ = ("_next_random", "roll_count", "seed")

    def __init__(self, seed: int, roll_count: int = 0) -> None:
        self.seed = seed
        self.roll_count = roll_count
        # `random()` is the one method whose sequence Python promises to keep between versions.
        self._next_random = Random(f"dice {seed}").random
        for _ in range(roll_count):
            self._next_random()

    def roll_die(self, sides: int) -> int:
        self.roll_count += 1
        return int(self._next_random() * sides) + 1


class RecordingDice(SeededDice):
    """Seeded dice that append each result to `faces`."""

    __slots__ = ("faces",)

    def __init__(self, seed: int, roll_count: int = 0) -> None:
        super().__init__(seed, roll_count)
        self.faces: list[int] = []

    def roll_die(self, sides: int) -> int:
        face = super().roll_die(sides)
        self.faces.append(face)
        return face


class RevealedDice(SeededDice):
    """Repeats the `faces` that other dice rolled, without their seed. A further roll raises `IndexError`."""

    __slots__ = ("_reversed_faces",)

    def __init__(self, faces: Iterable[int], roll_count: int) -> None:
        super().__init__(0)
        self.roll_count = roll_count
        self._reversed_faces = list(faces)[::-1]

    def roll_die(self, sides: int) -> int:
        self.roll_count += 1
        return self._reversed_faces.pop()


class MedianDice:
    """Dice for previews: every roll is the lower median face."""

    def roll_die(self, sides: int) -> int:
        return sides // 2
