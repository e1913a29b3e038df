"""The `Ruleset` implementation of Test Chamber."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from attrs import evolve

from engine.d6 import attack, aura, character_sheets, encounter_scaling, monster_actions, movement
from engine.d6.config import RulesConfig
from engine.d6.initiative import roll_initiative
from engine.d6.state import D6FightState
from engine.d6.stats import CharacterSheet, StatBlock
from engine.d6.summary import SUMMARY
from engine.dice.amount import Amount
from engine.grid.bitboard import Square
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.actions import Action
from engine.model.components import Combatant, Difficulty, MaxVitals, Role, Stats
from engine.model.entities import EntityId
from engine.model.ruleset import Ruleset
from engine.model.scenario import Scenario
from engine.setup.level_scaling import compute_encounter_budget
from engine.systems.status_effects import make_disarmed_status_indefinite

CHOSEN_LEADER_BONUS = 1 << 30  # ranks a sheet with `leader` set above any leadership score


class D6Ruleset(Ruleset[D6FightState, RulesConfig]):
    id = "d6"
    name = SUMMARY.name
    author = SUMMARY.author
    description = SUMMARY.description
    config_type = RulesConfig
    min_cooldown_rounds = 1
    actions_rule = "d6.actions"
    move_rule = "d6.move"
    status_rule = "house.statuses"

    @property
    def actions_per_turn(self) -> int:
        return self.config.actions

    def list_character_creation_errors(self, team: Sequence[Combatant]) -> list[str]:
        return character_sheets.list_character_creation_errors(self.config, team)

    @property
    def dust_kinds(self) -> Collection[str]:
        return self.config.dust_kinds

    def list_sheet_dust_kinds(self, stats: Stats) -> Iterable[str]:
        return (*stats.loaded, *stats.carried) if isinstance(stats, CharacterSheet) else ()

    def advance_to_level(self, hero: Combatant, level: int) -> Combatant:
        return character_sheets.advance_to_level(self.config, hero, level)

    def adapt_hero_to_fight_role(self, hero: Combatant, role: Role) -> Combatant:
        return character_sheets.adapt_hero_to_fight_role(self.config, hero, role)

    def get_foe_budget_cost(self, foe: Combatant) -> float:
        return encounter_scaling.count_damage_dice(self.config, foe)

    def get_encounter_budget(self, party: Sequence[Combatant], difficulty: Difficulty) -> float:
        return compute_encounter_budget(self.config, party, difficulty)

    def multiply_foe_strength(
        self, foes: Sequence[Combatant], *, health: float, damage: float, aim: int
    ) -> list[Combatant]:
        return encounter_scaling.multiply_foe_strength(
            self.config, foes, health=health, damage=damage, aim=aim
        )

    def scale_foes(
        self,
        foes: Sequence[Combatant],
        party: Sequence[Combatant],
        level: int,
        difficulty: Difficulty,
        *,
        fit_to_budget: bool,
    ) -> list[Combatant]:
        return encounter_scaling.scale_foes(
            self.config, foes, party, level=level, difficulty=difficulty, fit_to_budget=fit_to_budget
        )

    def create_fight_state(self, scenario: Scenario, **shared_fields: Any) -> D6FightState:
        return D6FightState(config=self.config, **shared_fields)

    def add_entity_components(self, fight: D6FightState, entity_id: EntityId, stats: Stats) -> MaxVitals:
        assert isinstance(stats, CharacterSheet | StatBlock)
        fight.scores[entity_id] = stats.scores
        if isinstance(stats, StatBlock):
            fight.leader_ranks[entity_id] = stats.leadership
            fight.ferocity[entity_id] = stats.ferocity
            return MaxVitals(0, stats.health)
        fight.leader_ranks[entity_id] = stats.level_1_leadership
        if stats.leader:
            fight.leader_ranks[entity_id] += CHOSEN_LEADER_BONUS
        fight.weapon_stats[entity_id] = character_sheets.build_weapon_modes(
            self.config, stats, fight.loadouts[entity_id].weapon, fight.loadouts[entity_id].melee_family
        )
        fight.weapon_modes[entity_id] = stats.mode
        fight.loaded[entity_id] = tuple(Counter(stats.loaded).elements())
        fight.carried[entity_id] = tuple(Counter(stats.carried).elements())
        return MaxVitals(character_sheets.get_max_aura(self.config, stats), 0)

    def build_body_part_stats(self, body_stats: Stats, guard: int) -> Stats:
        assert isinstance(body_stats, StatBlock)
        return evolve(body_stats, agility=body_stats.agility + guard)

    def lower_monster_defense(self, fight: D6FightState, monster_id: EntityId, steps: int) -> None:
        scores = fight.scores[monster_id]
        fight.scores[monster_id] = evolve(scores, agility=scores.agility - steps)

    def roll_turn_order(
        self, fight: D6FightState, context: ActionContext, scenario: Scenario
    ) -> tuple[int, ...]:
        return roll_initiative(fight, context)

    def begin_turn(self, fight: D6FightState, context: ActionContext) -> None:
        make_disarmed_status_indefinite(fight, filter(fight.is_character, fight.ready_entities))

    def end_turn(self, fight: D6FightState, context: ActionContext) -> None:
        fight.actions_used, fight.feet_moved = {}, {}
        aura.advance_death_timers(fight, context)

    def is_turn_finished(self, fight: D6FightState, entity_id: EntityId) -> bool:
        """Return False while `entity_id` can act or move, including by spending AP."""
        if fight.count_actions_left(entity_id) > 0 or movement.get_remaining_move_feet(fight, entity_id):
            return False
        return not fight.aura[entity_id] or fight.is_restricted_by_status(entity_id, "held")

    def should_delay_victory(self, fight: D6FightState, faction: int) -> bool:
        return faction in map(fight.get_faction, fight.death_timers)

    get_leap_clearance = staticmethod(movement.get_leap_clearance)
    reachable = get_monster_approach_mask = staticmethod(movement.get_reachable_squares)
    apply_fall_damage = staticmethod(aura.apply_fall_damage)
    get_monster_ability_error = staticmethod(monster_actions.get_monster_ability_error)
    resolve_monster_ability = staticmethod(monster_actions.resolve_monster_ability)

    def move(self, entity_id: EntityId, destination: Square) -> Action:
        return movement.MoveAction(entity_id, destination)

    def damage_character(
        self,
        fight: D6FightState,
        context: ActionContext,
        entity_id: EntityId,
        amount: int,
        source: EntityId | None,
    ) -> None:
        aura.damage_character(fight, context, entity_id, amount=amount)

    def remove_loaded_dust(self, fight: D6FightState, entity_id: EntityId) -> tuple[str, ...]:
        items, fight.loaded[entity_id] = fight.loaded[entity_id], ()
        return items

    def give_back_removed_dust(
        self, fight: D6FightState, entity_id: EntityId, items: tuple[str, ...]
    ) -> None:
        free_slots = max(0, self.config.loaded - len(fight.loaded[entity_id]))
        fight.loaded[entity_id] += items[:free_slots]
        fight.carried[entity_id] += items[free_slots:]

    def make_free_attack(
        self, fight: D6FightState, context: ActionContext, entity_id: EntityId, target: EntityId
    ) -> None:
        attack.resolve_attack(fight, context, entity_id, target=target)

    def move_monster(
        self,
        fight: D6FightState,
        context: ActionContext,
        monster_id: EntityId,
        destination: Square,
        rush: int,
    ) -> None:
        movement.apply_move_without_aura_cost(fight, context, monster_id, destination=destination, rush=rush)

    def forecast_monster_attack(
        self, fight: D6FightState, monster_id: EntityId, ability: Ability, victim: EntityId
    ) -> tuple[float, Amount]:
        roll = monster_actions.build_monster_attack_roll(fight, monster_id, ability, victim=victim)
        return roll.chance, ability.damage
