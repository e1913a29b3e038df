"""The `Tactics` implementation of Test Chamber, which orders the actions of a team's turn."""

from ai.ideas import Idea, Motive, best
from ai.tactics import motives, positioning, stall_prevention
from ai.tactics.action_traits import ActionTraits
from ai.tactics.base import Tactics
from ai.tactics.d6 import action_traits, attacks, basic_actions, random_actions, support, weapon_transforms
from ai.tactics.evaluation import Evaluator
from ai.tactics.monsters import estimate_effect_damage_equivalent
from ai.tactics.movement_orders import drop_disobedient_ideas
from engine.d6 import combo, movement
from engine.d6.attack import AttackAction, list_adjacent_barriers
from engine.d6.checks import build_attack_roll
from engine.d6.encounter_scaling import D6_MEAN
from engine.d6.equipment import PickUpWeaponAction, TransformAction
from engine.d6.monster_actions import MonsterBreakBarrierAction
from engine.d6.state import D6FightState
from engine.grid.bitboard import FEET_PER_SQUARE, SquareMask, contains_square
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.places import get_anchors_in_melee_reach
from engine.systems.common_actions import EndTurnAction

TYPICAL_HIT_CHANCE = 0.8
# The number of teammates with an attack whose other options are scored in one decision.
MAX_TEAMMATES_EVALUATED = 6
RECOVER_WEAPON = Motive("there is no fighting without the weapon")


class D6Tactics(Tactics[D6FightState]):
    has_free_movement = True
    dust_unit_cost = 0.006

    def estimate_damage_per_round(self, fight: D6FightState, entity_id: EntityId) -> float:
        if monster := fight.monsters.get(entity_id):
            ability_damages = [
                (ability.damage.mean + sum(map(estimate_effect_damage_equivalent, ability.effects)))
                / max(1, ability.every)
                for ability in monster.abilities
            ]
            return TYPICAL_HIT_CHANCE * sum(ability_damages)
        dice = sum(weapon.dice for weapon in fight.weapon_stats[entity_id].values()) / 2 + 0.25
        return TYPICAL_HIT_CHANCE * D6_MEAN * dice * fight.config.actions

    def estimate_damage_multiplier(self, fight: D6FightState, entity_id: EntityId) -> float:
        if fight.is_monster(entity_id):
            return 1.0
        dust_utility = sum([attacks.LOADED_DUST_UTILITY.get(kind, 1.0) for kind in fight.loaded[entity_id]])
        return (
            0.85
            + 0.1 * fight.get_active_weapon(entity_id).dice
            + dust_utility / 45
            - (0.2 if "disarmed" in fight.statuses[entity_id] else 0.0)
        )

    def describe_action(self, fight: D6FightState, action: Action) -> ActionTraits:
        return action_traits.describe_action(fight, action)

    def get_approach_feet(self, fight: D6FightState, foe: EntityId) -> tuple[int, int]:
        feet = movement.get_remaining_move_feet(fight, foe)
        return feet, feet

    def estimate_hit_chance(self, fight: D6FightState, entity_id: EntityId, target: EntityId) -> float:
        return build_attack_roll(fight, entity_id, target).chance

    def is_usual_attack_ranged(self, fight: D6FightState, entity_id: EntityId) -> bool:
        return fight.weapon_modes[entity_id] == "ranged"

    def get_squares_reachable_with_aura(
        self, fight: D6FightState, entity_id: EntityId, max_aura: int
    ) -> SquareMask:
        if fight.is_restricted_by_status(entity_id, "held"):
            return 0
        return movement.get_reachable_squares(fight, entity_id, rush=max_aura * fight.config.move_per_aura)

    def count_dust_left(self, fight: D6FightState, entity_id: EntityId) -> int:
        return len(fight.loaded[entity_id]) + len(fight.carried[entity_id])

    def list_variant_ideas(
        self, fight: D6FightState, evaluator: Evaluator, actors: tuple[EntityId, ...], ideas: list[Idea]
    ) -> list[Idea]:
        """Return the attack of the leader alone, for each combo without Dust."""
        return [
            attacks.propose_solo_attack(fight, evaluator, idea.action)
            for idea in ideas
            if isinstance(idea.action, combo.ComboAction) and not idea.action.dust
        ]

    def list_turn_ideas(
        self, fight: D6FightState, evaluator: Evaluator, actors: tuple[EntityId, ...]
    ) -> list[Idea]:
        """Return ideas in priority order: rescues, fall-back orders, actions, then movement."""
        busy_ids: set[EntityId] = set()
        if fight.death_timers:
            rescues = [
                idea
                for entity_id in fight.ready_entities
                if entity_id in fight.weapon_stats
                for idea in drop_disobedient_ideas(
                    fight, support.list_rescue_ideas(fight, evaluator, entity_id)
                )
            ]
            if rescues and (rescuer := best(rescues).action.actor) not in actors:
                busy_ids.add(rescuer)
            if actor_rescues := support.select_necessary_rescues(fight, rescues, actors):
                return [best(actor_rescues)]
        actor_ids = (
            [entity_id for entity_id in actors if fight.count_actions_left(entity_id) > 0]
            if evaluator.enemies
            else []
        )
        if fight.orders:
            for entity_id in actors:
                if positioning.has_fall_back_order(evaluator, entity_id) and (
                    idea := self._propose_move(fight, evaluator, entity_id, is_idle=False)
                ):
                    return [idea]
        if actor_ids and (ideas := self._list_action_ideas(fight, evaluator, actor_ids, busy_ids=busy_ids)):
            return ideas
        entity_id = actors[0]
        is_idle = bool(evaluator.enemies) and not any(
            combo.plan_attack(fight, entity_id, foe) for foe in evaluator.targets
        )
        move_idea = self._propose_move(fight, evaluator, entity_id, is_idle=is_idle)
        if (
            move_idea
            and move_idea.motive is motives.CLOSE_IN
            and stall_prevention.is_past_last_support_round(fight)
        ):
            return [move_idea]
        end_turn_idea = Idea(EndTurnAction(entity_id), 0, motives.END_TURN)
        return [move_idea, end_turn_idea] if move_idea else [end_turn_idea]

    def _list_action_ideas(
        self, fight: D6FightState, evaluator: Evaluator, actor_ids: list[EntityId], busy_ids: set[EntityId]
    ) -> list[Idea]:
        avoided_squares = positioning.get_threatened_or_hazard_squares(evaluator, actor_ids[0])
        actor_ids.sort(
            key=lambda entity_id: (entity_id not in fight.orders, -fight.count_actions_left(entity_id))
        )
        ideas: list[Idea] = []
        idle_ids = []
        for entity_id in actor_ids:
            if "disarmed" in fight.statuses[entity_id]:
                return [
                    Idea(
                        PickUpWeaponAction(entity_id),
                        evaluator.estimates.damage_per_round[entity_id],
                        RECOVER_WEAPON,
                    )
                ]
        for entity_id in actor_ids:
            if ideas := attacks.list_attack_ideas(
                fight, evaluator, entity_id, avoided_squares=avoided_squares, busy_ids=busy_ids
            ):
                break
            idle_ids.append(entity_id)
        min_score = best(ideas).score if ideas else 0.0
        candidate_ids = [
            entity_id
            for entity_id in actor_ids
            if entity_id in idle_ids
            or fight.count_actions_left(entity_id) == fight.count_actions_left(actor_ids[0])
        ]
        for entity_id in candidate_ids[: len(idle_ids) + MAX_TEAMMATES_EVALUATED]:
            ideas += self._list_non_attack_ideas(
                fight,
                evaluator,
                entity_id,
                min_score=0 if entity_id in idle_ids else min_score,
                is_idle=entity_id in idle_ids,
            )
        if not ideas:
            return ideas
        best_idea = best(ideas)
        if isinstance(best_idea.action, TransformAction):
            ideas[ideas.index(best_idea)] = weapon_transforms.append_attack_to_transform(
                fight, evaluator, best_idea, avoided_squares
            )
        elif (
            isinstance(best_idea.action, AttackAction)
            and (idea_with_dust := attacks.add_dust_to_attack(fight, evaluator, best_idea)) is not best_idea
        ):
            ideas.append(idea_with_dust)
        return ideas

    def _list_non_attack_ideas(
        self,
        fight: D6FightState,
        evaluator: Evaluator,
        entity_id: EntityId,
        min_score: float,
        *,
        is_idle: bool,
    ) -> list[Idea]:
        """Return the non-attack ideas that score near `min_score`. `is_idle` means no attack is available."""
        ideas = [
            attacks.propose_weapon_transform(
                fight,
                evaluator,
                entity_id,
                is_idle=is_idle,
                estimate_rounds=attacks.estimate_rounds_left_with_resistance,
            ),
            attacks.propose_dust_load(fight, evaluator, entity_id),
            support.propose_heal(
                fight, evaluator, entity_id, min_score=min_score * evaluator.min_score_ratio
            ),
            *support.list_semblance_ideas(
                fight, evaluator, entity_id, min_score=min_score * evaluator.min_score_ratio
            ),
        ]
        if fight.props or fight.objective.protected_entity is not None:
            ideas += support.list_interaction_ideas(
                fight, evaluator, entity_id, min_score=min_score * evaluator.min_score_ratio
            )
        if is_idle:
            ideas.append(attacks.propose_dust_action(fight, evaluator, entity_id))
            ideas.append(
                self._propose_move(fight, evaluator, entity_id, is_idle=True)
                or support.propose_barrier_attack(fight, entity_id)
            )
            if (
                fight.weapon_modes[entity_id] == "melee"
                and entity_id not in fight.orders
                and entity_id != fight.objective.protected_entity
            ):
                ideas.append(self._propose_aura_move_to_melee(fight, evaluator, entity_id))
        return [idea for idea in ideas if idea and idea.score > min_score * evaluator.min_score_ratio]

    def _propose_aura_move_to_melee(
        self, fight: D6FightState, evaluator: Evaluator, entity_id: EntityId
    ) -> Idea | None:
        goal_squares = 0
        for enemy in evaluator.enemies:
            if not fight.is_flying(enemy) and build_attack_roll(fight, entity_id, enemy).chance:
                goal_squares |= get_anchors_in_melee_reach(fight, entity_id, enemy)
        if contains_square(goal_squares, fight.at[entity_id]):
            return None
        return support.propose_aura_move(
            fight,
            evaluator,
            entity_id,
            goal_squares=goal_squares & ~positioning.get_unsafe_squares(evaluator, entity_id),
        )

    def _propose_move(
        self, fight: D6FightState, evaluator: Evaluator, entity_id: EntityId, *, is_idle: bool
    ) -> Idea | None:
        return positioning.propose_reposition(
            evaluator,
            entity_id,
            movement.get_reachable_squares(fight, entity_id),
            preferred_range_feet=fight.get_active_weapon(entity_id).reach
            if fight.weapon_modes[entity_id] == "ranged"
            else FEET_PER_SQUARE,
            is_idle=is_idle,
            move_action_count=0,
        )

    def list_monster_ideas(
        self, fight: D6FightState, evaluator: Evaluator, entity_id: EntityId
    ) -> list[Idea]:
        ideas = super().list_monster_ideas(fight, evaluator, entity_id)
        if (
            fight.props
            and isinstance(ideas[0].action, EndTurnAction)
            and fight.count_actions_left(entity_id) > 0
        ):
            barriers = list_adjacent_barriers(fight, entity_id)
            if barriers:
                return [Idea(MonsterBreakBarrierAction(entity_id, barriers[0]), 1, support.BREAK_BARRIER)]
        return ideas

    def list_prompt_ideas(self, fight: D6FightState, evaluator: Evaluator) -> list[Idea]:
        prompt = combo.get_join_combo_prompt(fight)
        attack, *pending_attacks = prompt.pending
        ideas = [Idea(combo.JoinComboAction(attack.actor), 0, motives.COMBO, target_id=attack.target)]
        dust, gain, control_target = attacks.select_attack_dust(
            fight, evaluator, attack, other_attacks=[*prompt.joined, *pending_attacks]
        )
        if dust:
            motive, target_id = (
                (motives.COMBO, attack.target)
                if control_target is None
                else (motives.DISRUPT, control_target)
            )
            ideas.append(Idea(combo.JoinComboAction(attack.actor, dust), gain, motive, target_id=target_id))
        return ideas

    choose_random_action = staticmethod(random_actions.choose_random_turn_action)
    choose_random_prompt_answer = staticmethod(random_actions.choose_random_prompt_response)

    def choose_basic_action(self, fight: D6FightState, entity_id: EntityId) -> Action:
        return basic_actions.choose_basic_action(
            fight, Evaluator(fight, entity_id, self.estimates), entity_id
        )

    def choose_idle_response(self, fight: D6FightState) -> Action:
        if isinstance(prompt := fight.stack[-1], combo.JoinComboPrompt):
            return combo.DeclineComboAction(prompt.actor)
        return super().choose_idle_response(fight)

    def choose_basic_prompt_answer(self, fight: D6FightState) -> Action:
        return combo.JoinComboAction(combo.get_join_combo_prompt(fight).actor)
