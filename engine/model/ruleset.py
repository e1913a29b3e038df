"""The ruleset interfaces: all that shared systems, policies and screens may use of a ruleset."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import Any, ClassVar

from engine.dice.amount import Amount
from engine.grid.bitboard import Square, SquareMask
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.actions import Action
from engine.model.components import Combatant, Difficulty, MaxVitals, Role, Stats
from engine.model.entities import EntityId
from engine.model.goals import OnslaughtSchedule
from engine.model.scenario import Scenario


class SetupRules(ABC):
    """Character validation and encounter scaling, which apply before a fight exists."""

    id: ClassVar[str]
    # The health of a structure to protect, in basic attacks from one budget of foes.
    ward_health_factor: ClassVar[float] = 0.9

    @abstractmethod
    def list_character_creation_errors(self, team: Sequence[Combatant]) -> list[str]:
        """Return an error message for each creation rule that the new characters of `team` violate."""

    @property
    @abstractmethod
    def dust_kinds(self) -> Collection[str]:
        """All Dust kinds, including those added by packs."""

    @abstractmethod
    def list_sheet_dust_kinds(self, stats: Stats) -> Iterable[str]:
        """Return the Dust kinds that `stats` refers to."""

    @abstractmethod
    def advance_to_level(self, hero: Combatant, level: int) -> Combatant:
        """Return the level-1 `hero` advanced to `level` with the recommended milestone choices."""

    @abstractmethod
    def adapt_hero_to_fight_role(self, hero: Combatant, role: Role) -> Combatant:
        """Return `hero` with the ruleset's adjustments for `role`."""

    @abstractmethod
    def get_foe_budget_cost(self, foe: Combatant) -> float:
        """Return the encounter budget cost of the unscaled `foe`."""

    @abstractmethod
    def get_encounter_budget(self, party: Sequence[Combatant], difficulty: Difficulty) -> float:
        """Return the total unscaled foe cost that a generated fight against `party` aims for."""

    @abstractmethod
    def scale_foes(
        self,
        foes: Sequence[Combatant],
        party: Sequence[Combatant],
        level: int,
        difficulty: Difficulty,
        *,
        fit_to_budget: bool,
    ) -> list[Combatant]:
        """Return `foes` scaled to `level` and `difficulty` and, if `fit_to_budget`, to the budget.

        Without `fit_to_budget`, standard difficulty at level 1 leaves them unchanged.
        """

    def get_onslaught_schedule(self, difficulty: Difficulty) -> OnslaughtSchedule | None:
        """Return the time pressure on a defeat-all fight that is fitted to the budget."""
        return None

    def strengthen_foes_without_onslaught(self, foes: Sequence[Combatant]) -> list[Combatant]:
        """Return the scaled `foes`, strengthened for a fitted fight that has no onslaught."""
        return list(foes)

    def multiply_foe_strength(
        self, foes: Sequence[Combatant], *, health: float, damage: float, aim: int
    ) -> list[Combatant]:
        """Return the scaled `foes` with health and damage multiplied, and `aim` added to their attacks."""
        return list(foes)


class CombatRules[StateT](ABC):
    """The rules that shared systems call during a fight. `StateT` is the ruleset's `FightState`."""

    id: ClassVar[str]
    name: ClassVar[str]
    min_cooldown_rounds: ClassVar[int]  # lower bound for a monster ability's `every`
    actions_rule: ClassVar[str]
    move_rule: ClassVar[str]
    status_rule: ClassVar[str]
    # The rules whose damage is the target's remaining health, and so does not measure the hit.
    instant_defeat_rule_ids: ClassVar[tuple[str, ...]] = ()
    config: object  # the configuration, which only the ruleset reads

    @property
    @abstractmethod
    def actions_per_turn(self) -> int: ...

    # Fight lifecycle

    @abstractmethod
    def create_fight_state(self, scenario: Scenario, **shared_fields: Any) -> StateT:
        """Return an empty state of the ruleset's class, constructed with `shared_fields`."""

    @abstractmethod
    def add_entity_components(self, fight: StateT, entity_id: EntityId, stats: Stats) -> MaxVitals:
        """Add `entity_id` to the ruleset's own component tables, and return its maximum vitals."""

    def build_body_part_stats(self, body_stats: Stats, guard: int) -> Stats:
        """Return the stats of a part that is `guard` steps harder to hit than its body."""
        return body_stats

    def lower_monster_defense(self, fight: StateT, monster_id: EntityId, steps: int) -> None:
        """Make `monster_id` easier to hit by `steps`, in the units of `build_body_part_stats`."""
        return

    @abstractmethod
    def roll_turn_order(self, fight: StateT, context: ActionContext, scenario: Scenario) -> tuple[int, ...]:
        """Return all side indexes in turn order."""

    def begin_turn(self, fight: StateT, context: ActionContext) -> None:
        """Hook called before `fight.active_side` acts."""

    @abstractmethod
    def end_turn(self, fight: StateT, context: ActionContext) -> None:
        """Reset the active side's per-turn resources, so that the state shows those of its next turn."""

    @abstractmethod
    def is_turn_finished(self, fight: StateT, entity_id: EntityId) -> bool:
        """Whether `entity_id` has nothing left to do in this turn."""

    def should_delay_victory(self, fight: StateT, faction: int) -> bool:
        """Whether the fight continues although `faction` has defeated every enemy."""
        return False

    # Movement and damage

    @abstractmethod
    def get_leap_clearance(self, fight: StateT, entity_id: EntityId) -> int:
        """Return the rise or gap, in feet, that `entity_id` clears with no roll and no cost."""

    @abstractmethod
    def reachable(self, fight: StateT, entity_id: EntityId) -> SquareMask:
        """Return the vacant squares that `entity_id` reaches in one move, with no roll or extra cost."""

    @abstractmethod
    def move(self, entity_id: EntityId, destination: Square) -> Action:
        """Return the action that moves `entity_id` to the reachable square `destination`."""

    def handle_entity_moved(
        self, fight: StateT, context: ActionContext, entity_id: EntityId, origin: Square
    ) -> None:
        """Hook called after `entity_id` leaves `origin`, by voluntary or forced movement."""

    @abstractmethod
    def apply_fall_damage(
        self, fight: StateT, context: ActionContext, entity_id: EntityId, feet: int, source: EntityId | None
    ) -> None:
        """Apply the damage of a forced fall of `feet` to `entity_id`."""

    @abstractmethod
    def damage_character(
        self, fight: StateT, context: ActionContext, entity_id: EntityId, amount: int, source: EntityId | None
    ) -> None:
        """Subtract `amount` from a character's vitals. It is already mitigated and its event emitted."""

    def handle_entity_damaged(
        self, fight: StateT, context: ActionContext, entity_id: EntityId, source: EntityId | None
    ) -> None:
        """Hook called after any entity loses Aura or health to a hit. `entity_id` may be defeated."""

    @abstractmethod
    def make_free_attack(
        self, fight: StateT, context: ActionContext, entity_id: EntityId, target: EntityId
    ) -> None:
        """Make a basic attack on `target` that costs no action, for the `strike` effect."""

    def remove_loaded_dust(self, fight: StateT, entity_id: EntityId) -> tuple[str, ...]:
        """Empty the weapon of the character `entity_id`, and return one item for each unit of Dust."""
        return ()

    def give_back_removed_dust(self, fight: StateT, entity_id: EntityId, items: tuple[str, ...]) -> None:
        """Give `entity_id` the `items` that `remove_loaded_dust` returned."""

    # Monsters

    @abstractmethod
    def get_monster_ability_error(
        self, fight: StateT, monster_id: EntityId, ability_index: int
    ) -> str | None:
        """Return the action or status error that prevents the ability in the monster's coming turn."""

    @abstractmethod
    def get_monster_approach_mask(self, fight: StateT, entity_id: EntityId, rush: int) -> SquareMask:
        """Return the vacant squares that a monster can reach in its coming turn and still use an ability."""

    @abstractmethod
    def move_monster(
        self, fight: StateT, context: ActionContext, monster_id: EntityId, destination: Square, rush: int
    ) -> None:
        """Move the monster to `destination`, one of its approach squares, and deduct the cost."""

    @abstractmethod
    def resolve_monster_ability(
        self,
        fight: StateT,
        context: ActionContext,
        monster_id: EntityId,
        ability: Ability,
        victims: Sequence[EntityId],
    ) -> None:
        """Deduct one action from the monster and resolve `ability` on `victims`. This may push prompts."""

    @abstractmethod
    def forecast_monster_attack(
        self, fight: StateT, monster_id: EntityId, ability: Ability, victim: EntityId
    ) -> tuple[float, Amount]:
        """Return the hit chance of `ability` against the best defense of `victim`, and its damage."""


class Ruleset[StateT = Any, ConfigT = Any](CombatRules[StateT], SetupRules):
    """Setup and combat rules, parameterised by `config`, which each fight copies when it starts."""

    author: ClassVar[str]
    description: ClassVar[str]  # a summary of the play style, for the ruleset selection menu
    config_type: ClassVar[type]

    def __init__(self, config: ConfigT) -> None:
        self.config: ConfigT = config
