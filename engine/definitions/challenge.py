"""A campaign's challenge: the multipliers that make the whole campaign easier or harder."""

from typing import Literal, get_args

from attrs import frozen

ChallengeName = Literal["story", "standard", "hard"]
CHALLENGE_NAMES: tuple[ChallengeName, ...] = get_args(ChallengeName)


@frozen
class Challenge:
    """`health` and `damage` multiply those of every foe with a stat block, and `aim` adds to its attacks.

    `finale` multiplies `health` and `damage` again in a finale, where `finale_aim` is added to `aim`.
    `check` is added to the target number of every scene's check.
    """

    health: float = 1.0
    damage: float = 1.0
    aim: int = 0
    finale: float = 1.0
    check: int = 0
    finale_aim: int = 0
