"""The options of a skirmish."""

from attrs import frozen

from engine.model.components import Difficulty
from engine.model.scenario import ObjectiveKind


@frozen
class SkirmishConfig:
    """Options from the command line or the setup screen. The seed selects any value that is None.

    `hero` is the team index of the player's character, who becomes entity 0. `size` truncates the team or
    repeats its members. `objective` and `map` override those of a named encounter.
    """

    rules: str = "d6"
    seed: int = 0
    encounter: str | None = None
    level: int = 1
    difficulty: Difficulty = "standard"
    team: str | None = None
    hero: int = 0
    size: int | None = None
    objective: ObjectiveKind | None = None
    map: str | None = None
