"""An encounter as packs write it, and the defaults of its objective."""

from typing import Literal

from attrs import frozen

from engine.grid.board import CAPTIVE_START, EXIT
from engine.model.components import Difficulty
from engine.model.goals import ArrivalTrigger, BonusKind, MapEvent
from engine.model.scenario import ObjectiveKind
from engine.serialization.converter import Id

FoeKind = Literal["grimm", "machine", "criminal"]
REQUIRED_MAP_SYMBOLS = frozendict({"escort": EXIT, "escape": EXIT, "rescue": CAPTIVE_START})
DEFAULT_OBJECTIVE_ROUNDS = frozendict(
    {"hold": 4, "rescue": 4, "escort": 4, "escape": 3, "protect": 4, "nest": 5, "ride": 4}
)
DEFAULT_PROTECTED_CHARACTER = "courier"
BUDGET_ROUNDS = 3


@frozen
class FoeWave:
    """`count` foes of species `id`, which arrive in `round`, or start on the map if it is 0.

    With `repeat`, as many arrive in each later round too. `when` is a trigger that replaces `round`. `at` is
    the 1-based column and row.
    """

    id: Id
    count: int = 1
    round: int = 0
    repeat: bool = False
    when: ArrivalTrigger | None = None
    at: tuple[int, ...] = ()

    @property
    def budget_share(self) -> float:
        """The fraction of one foe's three-round damage that each of `count` adds to the budget."""
        rounds = range(self.round, BUDGET_ROUNDS + 1)
        return (
            sum(BUDGET_ROUNDS + 1 - round_number for round_number in rounds) / BUDGET_ROUNDS
            if self.repeat
            else 1
        )


@frozen
class EncounterTeam:
    """An additional team of characters. `camp` is its faction: 0 is the player's and 1 the foes'."""

    team: Id
    camp: int = 1


@frozen
class StructureSpec:
    """A civilian or structure to protect, or a nest. `toughness` is a percentage of the default health."""

    name: str
    toughness: int = 100
    at: tuple[int, ...] = ()


@frozen
class Encounter:
    """An encounter.

    The seed selects the map if `map` is empty, foes of `kind` if it has no `foes` or enemy `teams`, and the
    bonus goal if `bonus` is None. `rating` names the difficulty that `foes` amount to when scaled as
    standard, if that is another one. Under the rulesets in `fit_under`, `foes` are scaled as generated ones.
    """

    name: str
    about: str = ""
    map: Id = ""
    foes: tuple[FoeWave, ...] = ()
    kind: FoeKind | None = None
    teams: tuple[EncounterTeam, ...] = ()
    objective: ObjectiveKind = "defeat"
    rounds: int = 0
    ward: Id = ""
    engaged: bool | None = None
    rating: Difficulty | None = None
    deadline: int = 0
    structures: tuple[StructureSpec, ...] = ()
    losses: int | None = None
    events: tuple[MapEvent, ...] = ()
    bonus: Literal[BonusKind, "none"] | None = None
    bonus_rounds: int = 0
    fit_under: tuple[Id, ...] = ()

    def is_scaled_to_budget_under_ruleset(self, rules_id: str) -> bool:
        """Return whether the foes are scaled to the encounter budget under `rules_id`."""
        return not self.foes or rules_id in self.fit_under
