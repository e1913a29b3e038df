"""The Test Chamber components of the fight state."""

from typing import Annotated, ClassVar

from attrs import Factory, define, frozen
from cattrs import override

from engine.d6.config import RulesConfig
from engine.d6.stats import AttributeScores, DustKind, WeaponMode
from engine.dice.rolls import Modifier
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.model.weapons import WeaponFamily


@frozen
class WeaponStats:
    """The stats of one weapon mode. `dice` counts damage d6s and `reach` is in feet."""

    hit_modifier: Annotated[Modifier, override(rename="aim")]
    dice: int
    reach: int
    damage_bonus: Annotated[int, override(rename="bite")] = 0


@define(slots=False, kw_only=True, eq=False)
class D6FightState(FightState):
    """The state of a Test Chamber fight.

    `feet_moved` covers the current turn and is empty between turns. `leader_ranks` selects who rolls
    initiative. `death_timers` holds the turns that remain to stabilize each dying character.
    """

    tag: ClassVar[str] = "d6"
    config: Annotated[RulesConfig, override(rename="numbers")]
    scores: dict[EntityId, AttributeScores] = Factory(dict)
    ferocity: dict[EntityId, int] = Factory(dict)
    weapon_stats: Annotated[dict[EntityId, dict[WeaponMode, WeaponStats]], override(rename="arms")] = Factory(
        dict
    )
    weapon_modes: Annotated[dict[EntityId, WeaponMode], override(rename="modes")] = Factory(dict)
    loaded: dict[EntityId, tuple[DustKind, ...]] = Factory(dict)
    carried: dict[EntityId, tuple[DustKind, ...]] = Factory(dict)
    leader_ranks: Annotated[dict[EntityId, int], override(rename="leaders")] = Factory(dict)
    feet_moved: Annotated[dict[EntityId, int], override(rename="walked")] = Factory(dict)
    death_timers: Annotated[dict[EntityId, int], override(rename="dying")] = Factory(dict)

    def get_active_weapon(self, entity_id: EntityId) -> WeaponStats:
        return self.weapon_stats[entity_id][self.weapon_modes[entity_id]]

    def get_active_weapon_family(self, entity_id: EntityId) -> WeaponFamily | None:
        return self.loadouts[entity_id].get_weapon_family(self.weapon_modes[entity_id])

    def get_action_cost_error(self, entity_id: EntityId) -> str | None:
        if self.count_actions_left(entity_id) > 0:
            return None
        return "stunned" if self.is_restricted_by_status(entity_id, "stunned") else "no actions left"

    def spend_action(self, entity_id: EntityId) -> None:
        self.actions_used[entity_id] = self.actions_used.get(entity_id, 0) + 1
