"""The initial conditions of a fight. A scenario, a seed and a list of actions determine it exactly."""

from typing import Annotated, Literal

from attrs import frozen
from cattrs import override

from engine.grid.bitboard import Square
from engine.grid.board import Board, Prop
from engine.model.components import BondedPair, Combatant
from engine.model.entities import EntityId
from engine.model.goals import ArrivalRules, BonusGoal, MapEvent

ObjectiveKind = Literal["defeat", "hold", "escort", "rescue", "escape", "bout", "protect", "nest", "ride"]
MAX_COMBATANTS = 120


@frozen
class Objective:
    """`rounds` is the duration of a hold, the deadline of a rescue, or the round in which the exit opens.

    `protected_entity` is the entity to escort or free, and `targets` are the structures to protect or the
    nests to destroy. At most `allowed_losses` structures may fall. `deadline` is the last round in which to
    reach the goal squares, or 0 for no limit.
    """

    kind: ObjectiveKind = "defeat"
    rounds: int = 0
    protected_entity: Annotated[EntityId | None, override(rename="ward")] = None
    deadline: int = 0
    targets: tuple[EntityId, ...] = ()
    allowed_losses: int = 0
    events: tuple[MapEvent, ...] = ()
    bonus: BonusGoal | None = None


@frozen
class Side:
    """A team that shares a turn. Sides of one `faction` are allies; the player's is `PLAYER_FACTION`."""

    name: str
    faction: Annotated[int, override(rename="camp")]


@frozen
class Participant:
    """A combatant whose entity id is its index in `Scenario.participants`.

    If `round`, `summoner` or a trigger is set, it stays off the board until then. `aura`
    and `health` are carried over from earlier fights; None means the maximum.
    """

    combatant: Combatant
    side: int
    square: Square
    round: int = 0
    summoner: Annotated[EntityId | None, override(rename="caller")] = None
    aura: int | None = None
    health: int | None = None
    arrival_rules: ArrivalRules = ArrivalRules()


@frozen
class Scenario:
    """`engaged` means that the foes approached the party. `ambush_side` acts first without a roll.

    `momentum` is the bonus earned by role-play before the fight, in rulesets that have one. `fights_ahead`
    tells policies how many fights follow before a rest, and `conserves_dust` that the pay would not
    cover the Dust.
    """

    title: str
    board: Board
    sides: tuple[Side, ...]
    participants: Annotated[tuple[Participant, ...], override(rename="members")]
    objective: Objective = Objective()
    props: tuple[Prop, ...] = ()
    engaged: bool = False
    ambush_side: Annotated[int | None, override(rename="ambush")] = None
    momentum: int = 0
    fights_ahead: int = 0
    conserves_dust: bool = False
    pairs: tuple[BondedPair, ...] = ()


def group_entities_by_side(scenario: Scenario) -> list[list[EntityId]]:
    return [
        [entity_id for entity_id, member in enumerate(scenario.participants) if member.side == side_index]
        for side_index in range(len(scenario.sides))
    ]
