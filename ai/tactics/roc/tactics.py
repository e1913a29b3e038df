"""Orders a team's actions within a turn under the Rule of Cool ruleset."""

from ai.ideas import Idea, Motive, best
from ai.tactics import motives, positioning
from ai.tactics.action_traits import ActionTraits
from ai.tactics.base import Tactics
from ai.tactics.evaluation import Evaluator
from ai.tactics.roc import (
    action_traits,
    basic_actions,
    cool_attempts,
    prompt_responses,
    random_actions,
    resource_utility,
    support,
)
from ai.tactics.roc import attacks as roc_attacks
from engine.grid.bitboard import FEET_PER_SQUARE, SquareMask, contains_square, get_radius_mask
from engine.model.abilities import get_damage_above_basic_attack
from engine.model.actions import Action
from engine.model.entities import HERO_ID, PLAYER_FACTION, EntityId
from engine.places import find_square_toward
from engine.roc import auto_move, cool, foe_thresholds
from engine.roc.attack import AttackAction
from engine.roc.attack_resolution import AttackType
from engine.roc.grapple_state import is_immobilized
from engine.roc.movement import MoveAction
from engine.roc.range_and_cover import LONG
from engine.roc.reachability import get_reachable_squares
from engine.roc.state import RocFightState
from engine.systems.common_actions import EndTurnAction

TYPICAL_HIT_CHANCE = 0.6
MAX_RELEVANT_COOL = 4
PUN = Motive("a pun, however bad, earns Cool")
RECOVER_WEAPON = Motive("to get the weapon back")


def _has_approach_move(action: Action) -> bool:
    return getattr(action, "approach_square", None) is not None


class RocTactics(Tactics[RocFightState]):
    dust_unit_cost = 0.001  # a reload restores Capacity

    def estimate_damage_per_round(self, fight: RocFightState, entity_id: EntityId) -> float:
        """For a monster, count two basic attacks plus the surplus damage of its other abilities."""
        if monster := fight.monsters.get(entity_id):
            ability_damage = [ability.damage.mean + len(ability.effects) for ability in monster.abilities]
            surplus_damage = get_damage_above_basic_attack(monster.abilities, ability_damage)
            return (
                TYPICAL_HIT_CHANCE
                * (2 * ability_damage[0] + sum(surplus_damage))
                * 1.05 ** (fight.stat_blocks[entity_id].attack - 20)
            )
        sheet, styles = fight.sheets[entity_id], fight.config.styles
        melee, ranged = sheet.sum_attributes(styles[sheet.melee]), sheet.sum_attributes(styles[sheet.ranged])
        return max((5.5 + sheet.strength) * (melee + 3), 5.5 * (ranged + 3)) / 14 * fight.config.majors

    def estimate_damage_multiplier(self, fight: RocFightState, entity_id: EntityId) -> float:
        if entity_id in fight.sheets:
            return (1 + 0.45 * fight.get_cool(entity_id)) * (
                0.85 + 0.15 * fight.capacity[entity_id] / fight.sheets[entity_id].capacity
            )
        attack_advantage = (
            foe_thresholds.get_offense_threshold(fight, entity_id, is_special=False)[0]
            - fight.stat_blocks[entity_id].attack
            - 5.5 * fight.cool
        )
        return float(1.07**attack_advantage) * (0.8 if "cleaved" in fight.statuses[entity_id] else 1)

    def describe_action(self, fight: RocFightState, action: Action) -> ActionTraits:
        return action_traits.describe_action(fight, action)

    def get_approach_feet(self, fight: RocFightState, foe: EntityId) -> tuple[int, int]:
        """Each move closes one range band, and each attack leaves one action less for moving."""
        if fight.statuses[foe] and is_immobilized(fight, foe):
            return 0, 0
        ranges, move_count = fight.config.ranges, max(0, min(LONG, fight.count_actions_left(foe) - 1))
        return ranges[max(0, move_count - 1)] - ranges[0], ranges[move_count] - ranges[0]

    def estimate_hit_chance(self, fight: RocFightState, entity_id: EntityId, target: EntityId) -> float:
        attack_type: AttackType = "ranged" if self.is_usual_attack_ranged(fight, entity_id) else "melee"
        return AttackAction(entity_id, target, attack_type).build_roll(fight).chance

    def is_usual_attack_ranged(self, fight: RocFightState, entity_id: EntityId) -> bool:
        return resource_utility.prefers_ranged_attacks(fight, entity_id)

    def count_dust_left(self, fight: RocFightState, entity_id: EntityId) -> int:
        return fight.capacity[entity_id]

    def extract_ruleset_features(self, fight: RocFightState, entity_id: EntityId) -> dict[str, float]:
        if fight.get_faction(entity_id) != PLAYER_FACTION:
            return {}
        return {
            "cool.none": float(not fight.cool),
            "cool.earned_this_round": float(fight.last_cool_round == fight.round),
            "cool.hero_active": float(fight.is_active(HERO_ID)),
            "cool.reserved_for_hero": float(cool.is_cool_reserved_for_hero(fight, HERO_ID + 1)),
            "cool.tandem_ready": float(
                bool(fight.tandem_setups) and "tandem" not in fight.earned_cool_sources
            ),
        }

    def list_variant_ideas(
        self, fight: RocFightState, evaluator: Evaluator, actors: tuple[EntityId, ...], ideas: list[Idea]
    ) -> list[Idea]:
        return cool_attempts.list_cool_earning_ideas(fight, evaluator, actors, ideas)

    def get_team_momentum_level(self, fight: RocFightState, entity_id: EntityId) -> float:
        return (min(MAX_RELEVANT_COOL, fight.get_cool(entity_id)) - 1) / 2

    def list_turn_ideas(
        self, fight: RocFightState, evaluator: Evaluator, actors: tuple[EntityId, ...]
    ) -> list[Idea]:
        """Prefer puns, because Cool adds to all later rolls; then other actions; then movement."""
        for entity_id in actors if fight.pun_eligible_entities and evaluator.enemies else ():
            if cool.can_earn_pun_cool(fight, entity_id) and (puns := cool.list_unused_puns(fight, entity_id)):
                return [
                    Idea(
                        cool.PunAction(entity_id, puns[0]),
                        resource_utility.estimate_cool_utility(fight, evaluator) + 1,
                        PUN,
                    )
                ]
        for entity_id in actors if fight.orders else ():
            if positioning.has_fall_back_order(evaluator, entity_id) and (
                idea := self._propose_move(fight, evaluator, entity_id, is_idle=False)
            ):
                return [idea]
        ready_actors = (
            [entity_id for entity_id in actors if fight.count_major_actions_left(entity_id) > 0]
            if evaluator.enemies
            else []
        )
        entity_id = (
            min(ready_actors, key=lambda actor: self._get_actor_sort_key(fight, actor))
            if ready_actors
            else actors[0]
        )
        ideas = (
            self._list_action_ideas(fight, evaluator, entity_id)
            if evaluator.enemies and fight.count_actions_left(entity_id)
            else []
        )
        if ideas:
            return ideas
        is_idle = bool(evaluator.enemies) and not fight.majors_used.get(entity_id)
        move_idea = self._propose_move(fight, evaluator, entity_id, is_idle=is_idle)
        end_turn_idea = Idea(EndTurnAction(entity_id), 0, motives.END_TURN)
        return [move_idea, end_turn_idea] if move_idea else [end_turn_idea]

    def _get_actor_sort_key(self, fight: RocFightState, entity_id: EntityId) -> tuple[bool, bool, bool]:
        """Sort first by a possible tandem follow-up, then by having acted, then by having Dust loaded."""
        can_follow_up = cool.can_earn_cool(fight, entity_id, "tandem") and any(
            setup_actors != (entity_id,) for setup_actors in fight.tandem_setups.values()
        )
        return not can_follow_up, entity_id not in fight.actions_used, not fight.loaded[entity_id]

    def _list_action_ideas(
        self, fight: RocFightState, evaluator: Evaluator, entity_id: EntityId
    ) -> list[Idea]:
        avoided_squares = positioning.get_unsafe_squares(evaluator, entity_id)
        majors_left = fight.count_major_actions_left(entity_id)
        has_spare_action, own_square = fight.count_actions_left(entity_id) > majors_left, fight.at[entity_id]
        if "disarmed" in fight.statuses[entity_id] and not (
            recovery := auto_move.plan_weapon_recovery(fight, entity_id)
        ).get_validation_error(fight):
            return [Idea(recovery, evaluator.estimates.damage_per_round[entity_id], RECOVER_WEAPON)]
        # Reserve the last or spare action for leaving an unsafe square or moving to the objective.
        must_move = contains_square(avoided_squares, own_square) or (
            fight.objective.kind != "defeat" and positioning.get_objective_squares(evaluator, entity_id)
        )
        if must_move and (
            not majors_left
            or fight.count_actions_left(entity_id) == 1
            or entity_id == fight.objective.protected_entity
        ):
            if move_idea := self._propose_move(fight, evaluator, entity_id, is_idle=False):
                return [move_idea]
        elif must_move:
            has_spare_action = False
        ideas = (
            roc_attacks.list_attack_ideas(fight, evaluator, entity_id, avoided_squares=avoided_squares)
            if majors_left
            else []
        )
        min_score, is_idle = (best(ideas).score, False) if ideas else (0.0, bool(majors_left))
        other_ideas: list[Idea | None] = []
        if majors_left:
            other_ideas += support.list_semblance_ideas(
                fight,
                evaluator,
                entity_id,
                min_score=max(1, min_score * evaluator.min_score_ratio),
                avoided_squares=avoided_squares,
            )
            other_ideas.append(
                support.propose_reload(
                    fight, evaluator, entity_id, min_score=min_score * evaluator.min_score_ratio
                )
            )
            other_ideas.append(
                support.propose_dragging_grappled_foe(
                    fight, evaluator, entity_id, avoided_squares=avoided_squares
                )
                if entity_id in fight.grapples
                else None
            )
        minor_ideas = self._list_minor_action_ideas(
            fight, evaluator, entity_id, avoided_squares=avoided_squares, has_spare_action=has_spare_action
        )
        # A spare minor action displaces no attack, unless the best attack needs a move or earns Cool.
        best_attack = best(ideas) if ideas else None
        is_minor_free = has_spare_action and not (
            best_attack
            and (best_attack.motive is roc_attacks.EARN_COOL or _has_approach_move(best_attack.action))
        )
        for idea in minor_ideas:
            if idea.score > 0.5:
                if is_minor_free and not _has_approach_move(idea.action):
                    idea.score += min_score
                other_ideas.append(idea)
        if is_idle and (move_idea := self._propose_move(fight, evaluator, entity_id, is_idle=True)):
            move_idea.score = evaluator.estimates.damage_per_round[entity_id] * (
                0.5 if fight.count_actions_left(entity_id) > 1 else 0.1
            )
            other_ideas.append(move_idea)
        return ideas + [
            idea for idea in other_ideas if idea and idea.score > min_score * evaluator.min_score_ratio
        ]

    def _list_minor_action_ideas(
        self,
        fight: RocFightState,
        evaluator: Evaluator,
        entity_id: EntityId,
        *,
        avoided_squares: SquareMask,
        has_spare_action: bool,
    ) -> list[Idea]:
        ideas = []
        if fight.props or fight.objective.protected_entity is not None:
            ideas += support.list_interaction_ideas(
                fight, evaluator, entity_id, avoided_squares=avoided_squares
            )
        if not has_spare_action or roc_attacks.must_hold_position(fight, evaluator, entity_id):
            return ideas
        if grapple := support.propose_grapple(fight, evaluator, entity_id):
            ideas.append(grapple)
        if (
            fight.count_major_actions_left(entity_id)
            and not fight.vaulted_entities
            and cool.can_earn_cool(fight, entity_id, "vertical")
            and (
                vault := support.propose_vault_into_range(
                    fight, evaluator, entity_id, avoided_squares=avoided_squares
                )
            )
        ):
            ideas.append(vault)
        return ideas

    def _propose_move(
        self, fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, *, is_idle: bool
    ) -> Idea | None:
        squares = get_reachable_squares(fight, entity_id)
        if not fight.count_actions_left(entity_id):
            return None
        unsafe_squares = positioning.get_unsafe_squares(evaluator, entity_id)
        if entity_id in fight.dropped_weapon_squares and not positioning.has_fall_back_order(
            evaluator, entity_id
        ):
            destination = find_square_toward(
                fight,
                entity_id,
                squares & ~unsafe_squares,
                goal=get_radius_mask(fight.dropped_weapon_squares[entity_id], 1),
            )
            if destination is not None:
                return Idea(MoveAction(entity_id, destination), 1, RECOVER_WEAPON)
        move_idea = positioning.propose_reposition(
            evaluator,
            entity_id,
            squares,
            preferred_range_feet=fight.config.ranges[LONG]
            if resource_utility.prefers_ranged_attacks(fight, entity_id)
            else FEET_PER_SQUARE,
            is_idle=is_idle,
        )
        if move_idea is None and (goal := positioning.get_objective_squares(evaluator, entity_id)):
            return support.propose_obstacle_crossing(fight, evaluator, entity_id, goal_squares=goal)
        if move_idea is None and is_idle and not roc_attacks.must_hold_position(fight, evaluator, entity_id):
            move_idea = support.propose_obstacle_crossing(fight, evaluator, entity_id)
            return (
                None
                if move_idea and contains_square(unsafe_squares, getattr(move_idea.action, "destination", -1))
                else move_idea
            )
        return move_idea

    def find_obstacle_crossing_action(
        self, fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, goal_squares: SquareMask
    ) -> Action | None:
        idea = support.propose_obstacle_crossing(fight, evaluator, entity_id, goal_squares=goal_squares)
        return idea.action if idea and not idea.action.get_validation_error(fight) else None

    list_prompt_ideas = staticmethod(prompt_responses.list_prompt_response_ideas)
    choose_basic_prompt_answer = staticmethod(prompt_responses.choose_basic_prompt_response)
    choose_random_action = staticmethod(random_actions.choose_random_turn_action)
    choose_random_prompt_answer = staticmethod(random_actions.choose_random_prompt_response)

    def choose_basic_action(self, fight: RocFightState, entity_id: EntityId) -> Action:
        return basic_actions.choose_basic_action(
            fight, Evaluator(fight, entity_id, self.estimates), entity_id
        )
