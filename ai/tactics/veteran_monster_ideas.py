"""The choices of a `veteran` monster, which coordinates with its side. Its nature limits them."""

from ai.ideas import Idea, Motive, best
from ai.tactics import monsters, motives
from ai.tactics.base import Tactics
from ai.tactics.evaluation import Evaluator, get_effective_health
from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model.abilities import Ability
from engine.model.actions import Question
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.places import furthest
from engine.systems.common_actions import EndTurnAction
from engine.systems.intents import DeclareIntentAction
from engine.systems.monster_abilities import MonsterAbilityAction, get_ability_readiness_error
from engine.systems.targeting import is_hostile_ability

MAX_INTENT_OPTIONS, MAX_PLANNED_OPTIONS = 5, 10
RECKLESS_CAUTION = 0.5  # below it, a monster attacks only its nearest enemies and never withdraws
RECKLESS_DETOUR_SQUARES = 1
LAST_WITHDRAWAL_ROUND = 8
# The bounds of a target's remaining health, as fractions of the mean maximum, and the value that is neutral.
MIN_HEALTH_SHARE, NEUTRAL_HEALTH_SHARE, DOOMED_HEALTH_SHARE = 0.25, 0.7, 2.0
DOOMED_DAMAGE_RATIO = 1.3  # of declared damage to health, from which a further attack is probably wasted
OVERKILL_EXPONENT = 0.7
# If characters move for free, they usually leave a marked area, and may outrun a distant melee attack.
EVADABLE_AREA_FACTOR, EVASION_PER_SQUARE, MAX_MELEE_FEET = 0.3, 0.1, 2 * FEET_PER_SQUARE
JOIN_ATTACK = Motive("to bring {target} down together")
WITHDRAW = Motive("it strikes and draws back")


def _sum_allied_intent_damage(fight: FightState, foe: EntityId, target: EntityId) -> float:
    """Return the expected damage to `target` of the intents of the other allies of `foe`."""
    total = 0.0
    for ally in fight.get_allies(foe):
        intent = fight.intents.get(ally)
        if ally != foe and intent and intent.ability is not None and intent.target == target:
            ability = fight.monsters[ally].abilities[intent.ability]
            if is_hostile_ability(ability) and intent.aim_square is None:
                odds, damage = fight.rules.forecast_monster_attack(fight, ally, ability, target)
                total += odds * damage.mean
    return total


def _compute_focus_fire_factor(
    evaluator: Evaluator, foe: EntityId, ability: Ability, target: EntityId, declared_damage: float
) -> float:
    """Return a factor that rises as `declared_damage` brings `target` near defeat, and falls past it."""
    fight, max_health = evaluator.fight, evaluator.estimates.max_effective_health
    health_unit = max(1.0, sum([max_health[enemy] for enemy in evaluator.enemies]) / len(evaluator.enemies))
    health = max(1.0, get_effective_health(fight, target))
    if declared_damage >= DOOMED_DAMAGE_RATIO * health:
        factor = NEUTRAL_HEALTH_SHARE / DOOMED_HEALTH_SHARE
    else:
        factor = NEUTRAL_HEALTH_SHARE / max(MIN_HEALTH_SHARE, (health - declared_damage) / health_unit)
    damage = fight.rules.forecast_monster_attack(fight, foe, ability, target)[1].mean
    if damage > health and not ability.radius:
        factor *= (health / damage) ** OVERKILL_EXPONENT
    return factor


def _estimate_target_evasion_factor(fight: FightState, plan: MonsterAbilityAction, ability: Ability) -> float:
    if plan.aim_square is not None:
        return EVADABLE_AREA_FACTOR
    if ability.reach > MAX_MELEE_FEET:
        return 1.0
    return 1 / (1 + EVASION_PER_SQUARE * fight.get_entity_distance(plan.actor, plan.target))


def _list_candidate_target_enemies(evaluator: Evaluator, foe: EntityId) -> list[EntityId]:
    fight = evaluator.fight
    distances = {enemy: fight.get_entity_distance(foe, enemy) for enemy in evaluator.enemies}
    if fight.profiles[foe].temperament.caution >= RECKLESS_CAUTION:
        return list(distances)
    max_distance = min(distances.values()) + RECKLESS_DETOUR_SQUARES
    return [enemy for enemy, distance in distances.items() if distance <= max_distance]


def _list_ability_ideas(
    tactics: Tactics, evaluator: Evaluator, foe: EntityId, *, is_intent: bool
) -> list[Idea]:
    fight, enemies = evaluator.fight, _list_candidate_target_enemies(evaluator, foe)
    ideas: list[Idea] = []
    for plan, score, motive in monsters.iter_ranked_ability_actions(
        evaluator, foe, include_windups=is_intent
    ):
        ability, target = fight.monsters[foe].abilities[plan.ability], plan.target
        if target in evaluator.enemies:
            if ideas and target not in enemies:
                continue
            declared_damage = _sum_allied_intent_damage(fight, foe, target)
            score *= _compute_focus_fire_factor(evaluator, foe, ability, target, declared_damage)
            if is_intent and tactics.has_free_movement:
                score *= _estimate_target_evasion_factor(fight, plan, ability)
            motive = JOIN_ATTACK if declared_damage else motive
        action = DeclareIntentAction(foe, plan.ability, target) if is_intent else plan
        ideas.append(Idea(action, score, motive, target_id=target))
        if len(ideas) == MAX_PLANNED_OPTIONS:
            break
    return ideas


def _propose_move_away_after_attack(evaluator: Evaluator, foe: EntityId) -> Idea | None:
    """Return a move away from all enemies, or the end of the turn, if `foe` has made its basic attack."""
    fight = evaluator.fight
    if (
        fight.profiles[foe].temperament.caution < RECKLESS_CAUTION
        or fight.round > LAST_WITHDRAWAL_ROUND
        or foe in fight.stolen_dust
        or not fight.actions_used.get(foe)
        or not get_ability_readiness_error(fight, foe, 0)
    ):
        return None
    origin = fight.at[foe]
    destination = furthest(fight, foe, monsters.get_pursuit_squares(evaluator, foe) | 1 << origin)
    if destination is None or destination == origin:
        return Idea(EndTurnAction(foe), 0, motives.END_TURN)
    return Idea(fight.rules.move(foe, destination), 1, WITHDRAW)


def list_veteran_monster_ideas(tactics: Tactics, fight: FightState, question: Question) -> list[Idea]:
    """Return several intents, best first, or the one best action of a turn. `fight.due` must be None."""
    foe, is_intent = question.actors[0], question.kind == "intent"
    evaluator = Evaluator(fight, foe, tactics.estimates)
    if evaluator.enemies:
        if ideas := _list_ability_ideas(tactics, evaluator, foe, is_intent=is_intent):
            return sorted(ideas, key=lambda idea: -idea.score)[: MAX_INTENT_OPTIONS if is_intent else 1]
        if not is_intent and (withdrawal := _propose_move_away_after_attack(evaluator, foe)):
            return [withdrawal]
    return [best(tactics.ideas(fight, question))]
