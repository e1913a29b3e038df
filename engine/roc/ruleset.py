"""The Rule of Cool implementation of `Ruleset`."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from attrs import evolve

from engine.dice.amount import Amount
from engine.grid.bitboard import Square
from engine.model.action_context import ActionContext
from engine.model.actions import Action
from engine.model.components import Combatant, Difficulty, MaxVitals, Role, Stats
from engine.model.entities import EntityId
from engine.model.goals import OnslaughtSchedule
from engine.model.ruleset import Ruleset
from engine.model.scenario import Scenario
from engine.roc import (
    character_sheets,
    cool,
    dust,
    encounter_scaling,
    grapple_state,
    monster_actions,
    reachability,
)
from engine.roc.attack import FreeAttackStep
from engine.roc.config import RulesConfig
from engine.roc.defense import reduce_character_health
from engine.roc.equipment import recover_weapon
from engine.roc.initiative import roll_initiative
from engine.roc.movement import MoveAction
from engine.roc.state import RocFightState
from engine.roc.stats import CharacterSheet, StatBlock
from engine.roc.summary import SUMMARY
from engine.setup.level_scaling import compute_encounter_budget
from engine.systems.damage import apply_hit, reduce_aura, roll_damage_for_hit
from engine.systems.status_effects import make_disarmed_status_indefinite

DEFENSE_PER_GUARD = 2


class RocRuleset(Ruleset[RocFightState, RulesConfig]):
    id = "roc"
    name = SUMMARY.name
    author = SUMMARY.author
    description = SUMMARY.description
    config_type = RulesConfig
    min_cooldown_rounds = 0
    ward_health_factor = 2.4  # monsters attack twice a round, and never miss a structure
    actions_rule = "roc.actions"
    move_rule = "roc.move"
    status_rule = "roc.status"
    instant_defeat_rule_ids = ("roc.tier.dispatch",)

    @property
    def actions_per_turn(self) -> int:
        return self.config.actions

    def list_character_creation_errors(self, team: Sequence[Combatant]) -> list[str]:
        return character_sheets.list_character_creation_errors(self.config, team)

    @property
    def dust_kinds(self) -> Collection[str]:
        return self.config.dust

    def list_sheet_dust_kinds(self, stats: Stats) -> Iterable[str]:
        return stats.dust if isinstance(stats, CharacterSheet) else ()

    def advance_to_level(self, hero: Combatant, level: int) -> Combatant:
        return character_sheets.advance_to_level(self.config, hero, level)

    def adapt_hero_to_fight_role(self, hero: Combatant, role: Role) -> Combatant:
        return character_sheets.adapt_hero_to_fight_role(self.config, hero, role)

    def get_encounter_budget(self, party: Sequence[Combatant], difficulty: Difficulty) -> float:
        return compute_encounter_budget(self.config, party, difficulty)

    def get_onslaught_schedule(self, difficulty: Difficulty) -> OnslaughtSchedule | None:
        first_round = self.config.onslaught_rounds.get(difficulty)
        return OnslaughtSchedule(first_round, self.config.onslaught_damage) if first_round else None

    def strengthen_foes_without_onslaught(self, foes: Sequence[Combatant]) -> list[Combatant]:
        return encounter_scaling.strengthen_foes_without_onslaught(self.config, foes)

    def multiply_foe_strength(
        self, foes: Sequence[Combatant], *, health: float, damage: float, aim: int
    ) -> list[Combatant]:
        return encounter_scaling.multiply_foe_strength(foes, health=health, damage=damage, aim=aim)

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

    def create_fight_state(self, scenario: Scenario, **shared_fields: Any) -> RocFightState:
        if scenario.momentum > 0:
            return RocFightState(
                config=self.config,
                cool=scenario.momentum,
                earned_cool_sources=("role-play",),
                **shared_fields,
            )
        return RocFightState(config=self.config, **shared_fields)

    def add_entity_components(self, fight: RocFightState, entity_id: EntityId, stats: Stats) -> MaxVitals:
        if isinstance(stats, StatBlock):
            fight.stat_blocks[entity_id] = stats
            return MaxVitals(0, stats.health)
        assert isinstance(stats, CharacterSheet)
        fight.sheets[entity_id] = stats
        fight.stat_blocks[entity_id] = character_sheets.build_stat_block(self.config, stats)
        fight.capacity[entity_id] = stats.capacity
        fight.loaded[entity_id] = stats.dust[: stats.max_loaded_dust_colours]
        return MaxVitals(character_sheets.get_max_aura(self.config, stats), stats.health)

    def build_body_part_stats(self, body_stats: Stats, guard: int) -> Stats:
        assert isinstance(body_stats, StatBlock)
        return evolve(body_stats, defense=body_stats.defense + guard * DEFENSE_PER_GUARD)

    def lower_monster_defense(self, fight: RocFightState, monster_id: EntityId, steps: int) -> None:
        block = fight.stat_blocks[monster_id]
        fight.stat_blocks[monster_id] = evolve(block, defense=block.defense - steps * DEFENSE_PER_GUARD)

    def roll_turn_order(
        self, fight: RocFightState, context: ActionContext, scenario: Scenario
    ) -> tuple[int, ...]:
        return roll_initiative(fight, context, engaged=scenario.engaged)

    def begin_turn(self, fight: RocFightState, context: ActionContext) -> None:
        if fight.turn == 0 and fight.earned_cool_sources:
            cool.emit_cool_gain_event(fight, context, "role-play", None, change=fight.cool)
        if fight.turn % len(fight.turn_order) == 0:
            fight.tandem_setups = {}
        if fight.dust_statuses:
            fight.dust_statuses = {
                entity_id: dust_statuses
                for entity_id, dust_statuses in fight.dust_statuses.items()
                if dust_statuses.until >= fight.turn
            }
        for entity_id in fight.ready_entities:
            fight.turn_start_squares[entity_id] = fight.at[entity_id]
        make_disarmed_status_indefinite(fight, fight.ready_entities)
        grapple_state.release_inactive_grapples(fight, context)
        grapple_state.renew_grapple_holds(fight)
        dust.create_bramble_hazards(fight)

    def end_turn(self, fight: RocFightState, context: ActionContext) -> None:
        for foe in fight.monsters:
            if (
                "disarmed" in fight.statuses[foe]
                and fight.entity_sides[foe] == fight.active_side
                and fight.count_actions_left(foe)
            ):
                recover_weapon(fight, context, foe)
        fight.actions_used = {}
        fight.majors_used = {}
        fight.vaulted_entities = ()
        fight.pun_eligible_entities = ()

    def is_turn_finished(self, fight: RocFightState, entity_id: EntityId) -> bool:
        """Return whether `entity_id` has no actions left and no pun that would earn Cool."""
        return fight.count_actions_left(entity_id) <= 0 and not cool.can_earn_pun_cool(fight, entity_id)

    get_foe_budget_cost = staticmethod(encounter_scaling.get_foe_budget_cost)
    get_leap_clearance = staticmethod(reachability.get_leap_clearance)
    reachable = staticmethod(reachability.get_reachable_squares)
    get_monster_ability_error = staticmethod(monster_actions.get_monster_ability_error)
    get_monster_approach_mask = staticmethod(monster_actions.get_monster_approach_mask)
    move_monster = staticmethod(monster_actions.move_monster)
    resolve_monster_ability = staticmethod(monster_actions.resolve_monster_ability)
    forecast_monster_attack = staticmethod(monster_actions.forecast_monster_attack)

    def move(self, entity_id: EntityId, destination: Square) -> Action:
        return MoveAction(entity_id, destination)

    def handle_entity_moved(
        self, fight: RocFightState, context: ActionContext, entity_id: EntityId, origin: Square
    ) -> None:
        if (dust_statuses := fight.dust_statuses.get(entity_id)) and "cover" in dust_statuses.statuses:
            dust.clear_dust_statuses(fight, entity_id)
        if fight.props:
            dust.apply_bramble_damage(fight, context, entity_id, origin=origin)
        if fight.grapples:
            grapple_state.update_grapples_after_move(fight, context, entity_id)

    def apply_fall_damage(
        self,
        fight: RocFightState,
        context: ActionContext,
        entity_id: EntityId,
        feet: int,
        source: EntityId | None,
    ) -> None:
        if dice_count := feet // self.config.fall:
            apply_hit(
                fight,
                context,
                entity_id,
                hit=roll_damage_for_hit(
                    context, "house.falls", source, amount=Amount(dice_count), is_area=True
                ),
            )

    def damage_character(
        self,
        fight: RocFightState,
        context: ActionContext,
        entity_id: EntityId,
        amount: int,
        source: EntityId | None,
    ) -> None:
        if (
            excess := reduce_aura(fight, context, "roc.harm", entity_id=entity_id, amount=amount)
        ) and fight.is_active(entity_id):
            reduce_character_health(fight, context, entity_id, amount=excess)

    def handle_entity_damaged(
        self, fight: RocFightState, context: ActionContext, entity_id: EntityId, source: EntityId | None
    ) -> None:
        if fight.grapples:
            grapple_state.release_grapple(fight, context, entity_id)
            grapple_state.release_inactive_grapples(fight, context)

    def remove_loaded_dust(self, fight: RocFightState, entity_id: EntityId) -> tuple[str, ...]:
        capacity, fight.capacity[entity_id] = fight.capacity[entity_id], 0
        return ("capacity",) * capacity

    def give_back_removed_dust(
        self, fight: RocFightState, entity_id: EntityId, items: tuple[str, ...]
    ) -> None:
        fight.capacity[entity_id] = min(
            fight.sheets[entity_id].capacity, fight.capacity[entity_id] + len(items)
        )

    def make_free_attack(
        self, fight: RocFightState, context: ActionContext, entity_id: EntityId, target: EntityId
    ) -> None:
        fight.push_steps(FreeAttackStep(entity_id, target))
