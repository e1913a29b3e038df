"""Generates and scores attacks, with their Dust, boost, charge and complication variants."""

from ai.ideas import Idea, Motive, best
from ai.tactics import motives
from ai.tactics.evaluation import Evaluator
from ai.tactics.positioning import is_barred_from_approaching
from ai.tactics.roc.resource_utility import (
    estimate_capacity_cost,
    estimate_cool_utility,
    estimate_dust_utility,
)
from ai.tactics.weapon_utility import estimate_weapon_property_utility, find_weapon_favoured_square
from engine.grid.bitboard import FEET_PER_SQUARE, SquareMask
from engine.model.entities import EntityId
from engine.roc import auto_move, cool
from engine.roc.attack import DUST_FORM_BY_ATTACK_TYPE, AttackAction
from engine.roc.attack_resolution import AttackType
from engine.roc.reachability import get_move_destination_squares
from engine.roc.state import RocFightState
from engine.roc.stats import DUST_FORMS, DustForm, Element
from engine.systems.approach_moves import add_move_into_reach
from engine.systems.targeting import get_attack_target_error, get_enemy_target_error

EARN_COOL = Motive("a hit on {target} would earn Cool", "combo")


def must_hold_position(fight: RocFightState, evaluator: Evaluator, entity_id: EntityId) -> bool:
    return entity_id == fight.objective.protected_entity or (is_barred_from_approaching(evaluator, entity_id))


def build_legal_attack(
    fight: RocFightState,
    entity_id: EntityId,
    target: EntityId,
    attack_type: AttackType,
    squares: SquareMask,
    element: Element | None = None,
    form: DustForm | None = None,
) -> AttackAction | None:
    """Return a legal attack from the current square, otherwise from one of `squares`, otherwise None."""
    attack = AttackAction(entity_id, target, attack_type, element=element, form=form)
    if attack.get_capacity_cost(fight) > fight.capacity[entity_id] or attack.get_attack_type_error(fight):
        return None
    reach = attack.get_reach(fight)
    if not get_attack_target_error(fight, entity_id, fight.at[entity_id], target=target, reach=reach):
        return attack
    if not squares or get_enemy_target_error(fight, entity_id, target):
        return None
    return add_move_into_reach(fight, attack, target, reach=reach, squares=squares)


def _list_repositioned_attacks(
    fight: RocFightState, attack: AttackAction, squares: SquareMask
) -> list[AttackAction]:
    """Return `attack` from one of `squares` that suits the weapon's family better, if there is one."""
    family = attack.get_weapon_family(fight)
    if family is None:
        return []
    square = find_weapon_favoured_square(
        fight,
        family,
        attack.actor,
        attack.target,
        origin=attack.get_origin(fight),
        squares=squares,
        reach=attack.get_reach(fight),
    )
    return (
        []
        if square is None
        else [AttackAction(attack.actor, attack.target, attack.attack_type, approach_square=square)]
    )


def list_basic_attacks(
    fight: RocFightState, entity_id: EntityId, target: EntityId, squares: SquareMask
) -> list[AttackAction]:
    """Return legal attacks without Dust. Unarmed is included if disarmed or trained in martial arts."""
    sheet = fight.sheets[entity_id]
    attack_types: tuple[AttackType, ...] = ("melee", "ranged")
    if "disarmed" in fight.statuses[entity_id] or "martial-arts" in sheet.specializations:
        attack_types += ("unarmed",)
    attacks = [
        attack
        for attack_type in attack_types
        if (attack := build_legal_attack(fight, entity_id, target, attack_type=attack_type, squares=squares))
    ]
    if squares and (shot := next((attack for attack in attacks if attack.attack_type == "ranged"), None)):
        attacks += _list_repositioned_attacks(fight, shot, squares)
    if (sheet.willpower >= 3 or not attacks) and (
        semblance_attack := build_legal_attack(
            fight, entity_id, target, attack_type="semblance", squares=squares
        )
    ):
        attacks.append(semblance_attack)
    return attacks


def score_attack(
    fight: RocFightState, evaluator: Evaluator, attack: AttackAction, capacity_cost: float
) -> Idea:
    """Score `attack` as utility per major action, minus `capacity_cost` per Capacity point spent."""
    entity_id, target, roll = attack.actor, attack.target, attack.build_roll(fight)
    forecast = attack.forecast_damage(fight, roll)
    value = evaluator.estimate_damage_forecast_utility(entity_id, target, forecast)
    motive = evaluator.select_attack_motive(entity_id, target, forecast.defeat_chance)
    if attack.form and (effect := attack.get_dust_effect(fight)):
        unconditional_utility, survivor_utility = estimate_dust_utility(
            fight, evaluator, entity_id, effect=effect, foe=target
        )
        control_utility = survivor_utility * max(0, roll.chance - forecast.defeat_chance)
        value += unconditional_utility * roll.chance + control_utility
        motive = motives.DISRUPT if control_utility > value / 3 else motive
    value += roll.chance * estimate_weapon_property_utility(
        evaluator, attack.get_weapon_family(fight), entity_id, target, attack.approach_square
    )
    if attack.collision_target is not None:
        value += roll.chance * (
            attack.get_damage_dice_and_bonuses(fight)[0] * 3.5 + fight.sheets[entity_id].strength
        )
    if cool.find_cool_source_earned_by_hit(
        fight,
        entity_id,
        target,
        takes_complication=attack.takes_complication,
        is_crossfire=attack.collision_target is not None,
    ):
        value, motive = value + roll.chance * estimate_cool_utility(fight, evaluator), EARN_COOL
    if attack.approach_square is not None and fight.count_actions_left(
        entity_id
    ) <= fight.count_major_actions_left(entity_id):
        value *= 0.6  # the move replaces a second attack
    if attack.approach_square is not None and entity_id in fight.grapples:
        value *= 0.7
    value = value / (2 if attack.charge else 1) - capacity_cost * attack.get_capacity_cost(fight)
    return Idea(attack, max(0.01, value), motive, target, forecast.defeat_chance)


def _list_dust_attack_ideas(
    fight: RocFightState,
    evaluator: Evaluator,
    entity_id: EntityId,
    target: EntityId,
    squares: SquareMask,
    capacity_cost: float,
) -> list[Idea]:
    """Score Dust attacks on `target`, with a penalty if resources are being conserved."""
    ideas = []
    cost_multiplier = evaluator.get_resource_cost_multiplier(entity_id)
    conservation_penalty = capacity_cost * max(0.0, cost_multiplier - 1)
    if cost_multiplier > 2:
        conservation_penalty += 1.5 * cost_multiplier
    for element in fight.loaded[entity_id]:
        dust_config = fight.config.dust[element]
        crystal_attack_type: AttackType = "thrown" if dust_config.crystal.name == "featherweight" else "melee"
        candidates: list[tuple[AttackType, DustForm | None]] = [
            (crystal_attack_type, DUST_FORM_BY_ATTACK_TYPE[crystal_attack_type]),
            ("ranged", "round"),
        ]
        if dust_config.crystal.further:
            candidates.append(("phial", "crystal"))
        if fight.sheets[entity_id].discipline >= 3 and fight.capacity[entity_id] >= fight.config.phial:
            candidates += [
                ("phial", form)
                for form in (None, *DUST_FORMS)
                if form is None or getattr(dust_config, form).effects
            ]
        for attack_type, form in candidates:
            if attack := build_legal_attack(
                fight, entity_id, target, attack_type=attack_type, squares=squares, element=element, form=form
            ):
                ideas.append(idea := score_attack(fight, evaluator, attack, capacity_cost=capacity_cost))
                idea.score -= conservation_penalty
    return ideas


def _list_attack_variant_ideas(
    fight: RocFightState, evaluator: Evaluator, idea: Idea, capacity_cost: float
) -> list[Idea]:
    """Score the attack of `idea` with a boost, a charge or a complication, where each may help."""
    base_attack = idea.action
    assert isinstance(base_attack, AttackAction)
    entity_id, ideas = base_attack.actor, []
    spare_capacity = fight.capacity[entity_id] - base_attack.get_capacity_cost(fight)

    def build_variant(
        *, charge: int = 0, takes_complication: bool = False, boost: bool = False
    ) -> AttackAction:
        return AttackAction(
            entity_id,
            base_attack.target,
            base_attack.attack_type,
            element=base_attack.element,
            form=base_attack.form,
            charge=charge,
            takes_complication=takes_complication,
            collision_target=base_attack.collision_target,
            approach_square=base_attack.approach_square,
            boost=boost,
        )

    if spare_capacity and evaluator.get_resource_cost_multiplier(entity_id) < 2:
        ideas.append(score_attack(fight, evaluator, build_variant(boost=True), capacity_cost=capacity_cost))
        if (odds := base_attack.build_roll(fight).chance) < 0.35 and not (
            charged_attack := build_variant(charge=min(spare_capacity, fight.config.most_charge))
        ).get_validation_error(fight):
            # Capacity is discounted, because it would otherwise be spent on attacks with low `odds`.
            ideas.append(
                score_attack(fight, evaluator, charged_attack, capacity_cost=capacity_cost * odds / 2)
            )
    if idea.motive is not EARN_COOL and cool.can_earn_cool(fight, entity_id, "desire"):
        complication = cool.find_complication(fight, entity_id)
        if complication and not (attack := build_variant(takes_complication=True)).get_attack_type_error(
            fight
        ):
            cost = (
                complication.aura + complication.exposed * evaluator.estimate_incoming_damage(entity_id) / 15
            )
            ideas.append(
                complication_idea := score_attack(fight, evaluator, attack, capacity_cost=capacity_cost)
            )
            complication_idea.score -= cost * evaluator.get_ally_aura_point_value(entity_id, entity_id)
    return ideas


def _list_throw_ideas(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, capacity_cost: float
) -> list[Idea]:
    foe = fight.grapples[entity_id].target
    throws = [
        AttackAction(entity_id, foe, "throw", collision_target=enemy if enemy != foe else None)
        for enemy in evaluator.enemies
    ]
    return [
        score_attack(fight, evaluator, throw, capacity_cost=capacity_cost)
        for throw in throws
        if not throw.get_validation_error(fight)
    ]


def list_attack_ideas(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, avoided_squares: SquareMask
) -> list[Idea]:
    """Return the best attack on each top target, plus variants. No approach ends in `avoided_squares`."""
    can_move = fight.count_actions_left(entity_id) > 1 and not must_hold_position(fight, evaluator, entity_id)
    squares = get_move_destination_squares(fight, entity_id) & ~avoided_squares if can_move else 0
    capacity_cost = estimate_capacity_cost(fight, evaluator, entity_id)
    can_earn_tandem = cool.can_earn_cool(fight, entity_id, "tandem")
    can_use_dust = (
        fight.loaded[entity_id] and fight.capacity[entity_id] and evaluator.may_spend_dust(entity_id)
    )

    def get_target_sort_key(foe: EntityId) -> float:
        adjacency_weight = 1.3 if fight.get_entity_distance(entity_id, foe) <= 1 else 1
        return (
            -evaluator.get_target_priority(entity_id, foe)
            * adjacency_weight
            * (2 if can_earn_tandem and fight.get_body_entity_id(foe) in fight.tandem_setups else 1)
        )

    ideas: list[Idea] = []
    for target in sorted(evaluator.targets, key=get_target_sort_key):
        target_ideas = [
            score_attack(fight, evaluator, attack, capacity_cost=capacity_cost)
            for attack in list_basic_attacks(fight, entity_id, target, squares=squares)
        ]
        if can_use_dust and (not ideas or not target_ideas or target in fight.intents):
            target_ideas += _list_dust_attack_ideas(
                fight, evaluator, entity_id, target=target, squares=squares, capacity_cost=capacity_cost
            )
        if not target_ideas and not ideas and (weapon_throw := _find_weapon_throw(fight, entity_id, target)):
            target_ideas.append(score_attack(fight, evaluator, weapon_throw, capacity_cost=capacity_cost))
            target_ideas[0].score *= 0.4
        if target_ideas and (best_idea := best(target_ideas)).score > 0:
            ideas.append(best_idea)
            if len(ideas) == evaluator.max_target_count:
                break
    if entity_id in fight.grapples and (
        throws := _list_throw_ideas(fight, evaluator, entity_id, capacity_cost=capacity_cost)
    ):
        ideas.append(best(throws))
    return (
        ideas + _list_attack_variant_ideas(fight, evaluator, best(ideas), capacity_cost=capacity_cost)
        if ideas
        else ideas
    )


def _find_weapon_throw(fight: RocFightState, entity_id: EntityId, target: EntityId) -> AttackAction | None:
    """Return a weapon throw, but only for the last major action of a turn, since it disarms the user."""
    if (
        fight.count_major_actions_left(entity_id) > 1
        or fight.get_entity_distance(entity_id, target) * FEET_PER_SQUARE > fight.config.path
    ):
        return None
    weapon_throw = auto_move.plan_attack(fight, AttackAction(entity_id, target, "thrown"))
    return None if weapon_throw.get_validation_error(fight) else weapon_throw
