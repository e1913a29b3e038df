"""Ideas for attacks, combos, weapon transformation and Dust loading."""

from collections.abc import Callable

from ai.ideas import Idea, Motive
from ai.tactics import motives
from ai.tactics.d6 import dust_selection
from ai.tactics.effect_utility import estimate_damage_utility
from ai.tactics.evaluation import Evaluator, get_effective_health
from ai.tactics.movement_orders import has_movement_order
from ai.tactics.positioning import is_barred_from_approaching
from ai.tactics.threat_exposure import is_sheltering_on_platform
from ai.tactics.weapon_utility import estimate_weapon_property_utility, find_weapon_favoured_square
from engine.d6 import combo
from engine.d6.attack import AttackAction, forecast_hit_damage
from engine.d6.character_action import UseDustAction
from engine.d6.checks import build_hit_roll
from engine.d6.dust import Cartridges
from engine.d6.encounter_scaling import D6_MEAN
from engine.d6.equipment import (
    OPPOSITE_MODE,
    TransformAction,
    build_full_dust_load_action,
    count_free_dust_slots,
)
from engine.d6.movement import get_reachable_squares
from engine.d6.state import D6FightState
from engine.grid.bitboard import SquareMask
from engine.model.entities import EntityId
from engine.systems.damage_forecast import WeaponDamage, get_damage_to_defeat, get_weapon_form_resistance
from engine.systems.targeting import find_square_reaching_entity, get_enemy_target_error
from engine.systems.weapon_properties import get_weapon_family_bonus_damage

KEPT_ACTION_VALUE = 1.0  # relative to an attack alone on the same target
MAX_RETALIATION_SHARE = 0.8  # keeps an attack on the only target better than no action
MIN_UTILITY_SHARE = 0.1  # of an attack whose splash hits allies, for the same reason
MAX_PLANNED_ROUNDS = 3.0
RESISTED_DAMAGE_FRACTION = 0.25  # of a weapon hit, against `bulletproof` or `bladeproof` 7
BETTER_MODE = Motive("the other form of the weapon does more here")
LOAD_DUST = Motive("the Dust is worth more than one attack")
LOADED_DUST_UTILITY = frozendict({"fire": 5.0, "electricity": 3.5, "gravity": 2.0})


def _estimate_combined_attack_utility(
    fight: D6FightState, evaluator: Evaluator, attacks: list[AttackAction], odds: float
) -> tuple[float, float]:
    """Return the combined utility of `attacks` and the chance that they defeat their target."""
    entity_id, target = attacks[0].actor, attacks[0].target
    hits = tuple([attack.get_damage(fight) for attack in attacks])
    if not get_damage_to_defeat(fight, target):
        return odds * estimate_damage_utility(evaluator, entity_id, target, amount=hits[0].amount), odds
    expected = forecast_hit_damage(fight, hits, target)
    utility = evaluator.estimate_damage_forecast_utility(entity_id, target, expected)
    if spines := fight.get_status_amount(target, "spined"):
        melee_ids = [attack.actor for attack in attacks if fight.weapon_modes[attack.actor] == "melee"]
        retaliation = spines * sum(
            [evaluator.get_ally_aura_point_value(entity_id, ally) for ally in melee_ids]
        )
        utility -= min(retaliation, utility * MAX_RETALIATION_SHARE)
    if "vengeful" in fight.statuses[target] and attacks[1:]:
        attackers = [attack.actor for attack in attacks]
        lead_cost = evaluator.estimate_retaliation_cost(target, attackers[:1])  # already in `utility`
        utility -= (1 - expected.defeat_chance) * (
            evaluator.estimate_retaliation_cost(target, attackers) - lead_cost
        )
    return odds * utility, odds * expected.defeat_chance


def _estimate_opportunity_cost(fight: D6FightState, evaluator: Evaluator, attack: AttackAction) -> float:
    """Return the utility of the action of `attack` if it is kept for an attack without overkill.

    An action that is kept can be aimed after the result of the combo is known.
    """
    entity_id, target = attack.actor, attack.target
    if len(evaluator.enemies) == 1:
        return evaluator.estimates.damage_per_round[entity_id] * 0.02
    weapon = fight.get_active_weapon(entity_id)
    mean_damage = weapon.dice * D6_MEAN + weapon.damage_bonus
    chance = attack.build_roll(fight).chance
    return chance * mean_damage * evaluator.get_target_priority(entity_id, target) * KEPT_ACTION_VALUE


def _estimate_attack_weapon_property_utility(
    fight: D6FightState, evaluator: Evaluator, attack: AttackAction
) -> float:
    family = fight.get_active_weapon_family(attack.actor)
    return estimate_weapon_property_utility(
        evaluator, family, attack.actor, attack.target, attack.approach_square
    )


def add_move_to_weapon_favoured_square(
    fight: D6FightState, attack: AttackAction, avoided_squares: SquareMask
) -> AttackAction:
    """Return `attack` from a square that suits the weapon's family better, if a free move reaches one."""
    family = fight.get_active_weapon_family(attack.actor)
    if family is None or family.form == "melee":
        return attack
    square = find_weapon_favoured_square(
        fight,
        family,
        attack.actor,
        attack.target,
        origin=attack.get_origin(fight),
        squares=get_reachable_squares(fight, attack.actor) & ~avoided_squares,
        reach=fight.get_active_weapon(attack.actor).reach,
    )
    return attack if square is None else AttackAction(attack.actor, attack.target, approach_square=square)


def _is_attack_allowed_by_orders(fight: D6FightState, attack: AttackAction) -> bool:
    order = fight.orders.get(attack.actor)
    if order is None:
        return attack.approach_square is None or not (
            attack.actor == fight.objective.protected_entity or is_sheltering_on_platform(fight, attack.actor)
        )
    if order.kind == "focus":
        return order.target == attack.target
    return attack.approach_square is None or not (
        order.kind == "fall back" or has_movement_order(fight, attack.actor)
    )


def _select_combo_attacks(
    fight: D6FightState,
    evaluator: Evaluator,
    lead_attack: AttackAction,
    avoided_squares: SquareMask,
    busy_ids: set[EntityId],
) -> tuple[list[AttackAction], float, float, float]:
    """Return `(attacks, hit_chance, utility, defeat_chance)` for a combo that starts with `lead_attack`.

    A partner is included if their added utility exceeds the opportunity cost of their action.
    """
    attacks, odds = [lead_attack], lead_attack.build_roll(fight).chance
    utility, defeat_chance = _estimate_combined_attack_utility(fight, evaluator, attacks, odds=odds)
    property_utility = _estimate_attack_weapon_property_utility(fight, evaluator, lead_attack)
    for attack in combo.list_combo_partner_attacks(fight, lead_attack, avoided_squares):
        if attack.actor in busy_ids or not _is_attack_allowed_by_orders(fight, attack):
            continue
        combined_odds = 1 - (1 - odds) * (1 - attack.build_roll(fight).chance)
        combined_utility, combined_defeat_chance = _estimate_combined_attack_utility(
            fight, evaluator, [*attacks, attack], odds=combined_odds
        )
        partner_property_utility = _estimate_attack_weapon_property_utility(fight, evaluator, attack)
        if (
            combined_utility - utility + combined_odds * partner_property_utility
            > _estimate_opportunity_cost(fight, evaluator, attack)
            or not combined_odds
        ):
            attacks.append(attack)
            property_utility += partner_property_utility
            odds, utility, defeat_chance = combined_odds, combined_utility, combined_defeat_chance
    return attacks, odds, max(utility * MIN_UTILITY_SHARE, utility + odds * property_utility), defeat_chance


def list_attack_ideas(
    fight: D6FightState,
    evaluator: Evaluator,
    entity_id: EntityId,
    avoided_squares: SquareMask,
    busy_ids: set[EntityId],
) -> list[Idea]:
    """Return the best attack on each of up to `evaluator.max_target_count` targets.

    No attacker moves onto `avoided_squares`, and `busy_ids` are not invited to combos.
    """
    ideas: list[Idea] = []
    must_stay = (
        is_barred_from_approaching(evaluator, entity_id) or entity_id == fight.objective.protected_entity
    )
    for target in sorted(
        evaluator.targets, key=lambda enemy: -evaluator.get_target_priority(entity_id, enemy)
    ):
        lead = combo.plan_attack(fight, entity_id, target, reserved_squares=avoided_squares)
        if lead is None or (must_stay and lead.approach_square is not None):
            continue
        if not must_stay:
            lead = add_move_to_weapon_favoured_square(fight, lead, avoided_squares)
        combo_attacks, odds, utility, defeat_chance = _select_combo_attacks(
            fight, evaluator, lead, avoided_squares=avoided_squares, busy_ids=busy_ids
        )
        if odds:
            action = combo.build_combo(lead, combo_attacks[1:]) if len(combo_attacks) > 1 else lead
            motive = evaluator.select_attack_motive(
                entity_id,
                target,
                defeat_chance,
                default_motive=motives.COMBO if combo_attacks[1:] else motives.ATTACK,
            )
            ideas.append(Idea(action, utility / len(combo_attacks), motive, target, defeat_chance))
            if len(ideas) == evaluator.max_target_count:
                break
    return ideas


def propose_solo_attack(fight: D6FightState, evaluator: Evaluator, combo_action: combo.ComboAction) -> Idea:
    """Return the attack of the leader of `combo_action` without its partners."""
    actor, target = combo_action.actor, combo_action.target
    attack = AttackAction(actor, target, approach_square=combo_action.approach_square)
    odds = attack.build_roll(fight).chance
    utility, defeat_chance = _estimate_combined_attack_utility(fight, evaluator, [attack], odds=odds)
    utility += odds * _estimate_attack_weapon_property_utility(fight, evaluator, attack)
    motive = evaluator.select_attack_motive(actor, target, defeat_chance)
    return Idea(attack, utility, motive, target, defeat_chance)


def select_attack_dust(
    fight: D6FightState, evaluator: Evaluator, attack: AttackAction, other_attacks: list[AttackAction]
) -> tuple[Cartridges, float, EntityId | None]:
    """Return the cartridges for `attack`, their utility, and the target of any control cartridge."""
    entity_id, target = attack.actor, attack.target
    if not fight.loaded[entity_id] or not dust_selection.count_spendable_cartridges(
        fight, evaluator, entity_id
    ):
        return (), 0, None
    fire_cartridges: Cartridges = ()
    gain = 0.0
    if "fire" in fight.loaded[entity_id]:
        hits = tuple([other_attack.get_damage(fight) for other_attack in (attack, *other_attacks)])
        fire_cartridges, gain = dust_selection.select_fire_cartridges(
            fight,
            evaluator,
            entity_id,
            target=target,
            hits=hits,
            odds=combo.get_combo_hit_chance(fight, (attack, *other_attacks)),
        )
    if len(fire_cartridges) == dust_selection.count_spendable_cartridges(fight, evaluator, entity_id):
        return fire_cartridges, gain, None
    declared_cartridges = tuple(
        [cartridge for other_attack in other_attacks for cartridge in other_attack.dust]
    )
    control_cartridges, control_gain, control_target = dust_selection.select_crowd_control_cartridge(
        fight, evaluator, entity_id, origin=attack.get_origin(fight), declared_cartridges=declared_cartridges
    )
    vacated_squares = [fight.at[other.actor] for other in other_attacks if other.approach_square is not None]
    if any(cartridge.square in vacated_squares for cartridge in control_cartridges):
        return fire_cartridges, gain, None
    return fire_cartridges + control_cartridges, gain + control_gain, control_target


def add_dust_to_attack(fight: D6FightState, evaluator: Evaluator, idea: Idea) -> Idea:
    action = idea.action
    assert isinstance(action, AttackAction)
    lead, *partner_attacks = action.list_attacks() if isinstance(action, combo.ComboAction) else [action]
    dust, gain, control_target = select_attack_dust(fight, evaluator, lead, other_attacks=partner_attacks)
    if not dust:
        return idea
    lead = AttackAction(lead.actor, lead.target, approach_square=lead.approach_square, dust=dust)
    if control_target is None:
        motive, target_id = idea.motive, idea.target_id
    else:
        motive, target_id = motives.DISRUPT, control_target
    return Idea(
        combo.build_combo(lead, partner_attacks) if partner_attacks else lead,
        idea.score + gain,
        motive,
        target_id=target_id,
        defeat_chance=idea.defeat_chance if control_target is None else 0,
    )


def propose_dust_action(fight: D6FightState, evaluator: Evaluator, entity_id: EntityId) -> Idea | None:
    if not fight.loaded[entity_id] or not dust_selection.count_spendable_cartridges(
        fight, evaluator, entity_id
    ):
        return None
    dust, gain, control_target = dust_selection.select_crowd_control_cartridge(
        fight, evaluator, entity_id, origin=fight.at[entity_id]
    )
    if not dust:
        return None
    motive = motives.KEEP_AWAY if control_target is None else motives.DISRUPT
    return Idea(UseDustAction(entity_id, dust=dust), gain, motive, target_id=control_target)


def _estimate_best_attack_damage(
    fight: D6FightState, evaluator: Evaluator, entity_id: EntityId, *, use_other_mode: bool
) -> float:
    """Return the mean damage of the best reachable attack, allowing for a combo partner's hit roll."""
    mode = OPPOSITE_MODE[fight.weapon_modes[entity_id]] if use_other_mode else fight.weapon_modes[entity_id]
    weapon = fight.weapon_stats[entity_id][mode]
    squares = 1 << fight.at[entity_id] | (
        0 if is_barred_from_approaching(evaluator, entity_id) else get_reachable_squares(fight, entity_id)
    )
    combo_hit_chance = 0.6 if len(evaluator.allies) > 1 else 0.0
    best_damage = 0.0
    for enemy in evaluator.targets:
        family_damage = get_weapon_family_bonus_damage(
            fight, fight.loadouts[entity_id].get_weapon_family(mode), entity_id, enemy, None
        )
        odds = build_hit_roll(fight, entity_id, weapon.hit_modifier, target=enemy).chance
        mean_damage = (odds + (1 - odds) * combo_hit_chance) * forecast_hit_damage(
            fight, (WeaponDamage(weapon.dice, weapon.damage_bonus + family_damage, form=mode),), enemy
        ).mean
        if (
            mean_damage > best_damage
            and not get_enemy_target_error(fight, entity_id, enemy)
            and find_square_reaching_entity(fight, entity_id, squares, target=enemy, reach=weapon.reach)
            is not None
        ):
            best_damage = mean_damage
    return best_damage


def _estimate_remaining_rounds(fight: D6FightState, evaluator: Evaluator) -> float:
    damage_per_round = sum([evaluator.estimates.damage_per_round[ally] for ally in evaluator.allies])
    total_health = sum([get_effective_health(fight, enemy) for enemy in evaluator.enemies])
    return min(MAX_PLANNED_ROUNDS, total_health / damage_per_round)


def estimate_rounds_left_with_resistance(fight: D6FightState, evaluator: Evaluator) -> float:
    """Return the remaining rounds if no ally transforms, allowing for enemies that resist a weapon form."""
    damage_per_round, round_count = evaluator.estimates.damage_per_round, 0.0
    for enemy in evaluator.enemies:
        team_damage = sum(
            damage_per_round[ally] * RESISTED_DAMAGE_FRACTION
            if get_weapon_form_resistance(fight, enemy, fight.weapon_modes.get(ally))
            else damage_per_round[ally]
            for ally in evaluator.allies
        )
        round_count += get_effective_health(fight, enemy) / team_damage
    return min(MAX_PLANNED_ROUNDS, round_count)


def propose_weapon_transform(
    fight: D6FightState,
    evaluator: Evaluator,
    entity_id: EntityId,
    *,
    is_idle: bool,
    estimate_rounds: Callable[[D6FightState, Evaluator], float] = _estimate_remaining_rounds,
) -> Idea | None:
    """Propose switching weapon mode, to reach an enemy if `is_idle`, or else to deal more damage.

    `estimate_rounds` returns the number of rounds in which the extra damage can repay the action.
    """
    other_mode = fight.weapon_stats[entity_id][OPPOSITE_MODE[fight.weapon_modes[entity_id]]]
    is_resisted = any(
        get_weapon_form_resistance(fight, enemy, fight.weapon_modes[entity_id]) for enemy in evaluator.enemies
    )
    if not is_idle and not is_resisted and other_mode.dice <= fight.get_active_weapon(entity_id).dice:
        return None
    other_mode_damage = _estimate_best_attack_damage(fight, evaluator, entity_id, use_other_mode=True)
    if not other_mode_damage:
        return None
    if is_idle:
        # Switching back to the heavy mode costs another action, and in early rounds enemies approach anyway.
        has_fewer_dice = other_mode.dice < fight.get_active_weapon(entity_id).dice
        if (
            has_fewer_dice
            and not is_resisted
            and fight.round < 3
            and not is_barred_from_approaching(evaluator, entity_id)
            and not all(map(fight.is_flying, evaluator.enemies))
        ):
            return None
        return Idea(TransformAction(entity_id), other_mode_damage * 0.7, BETTER_MODE)
    gain = (
        (other_mode_damage - _estimate_best_attack_damage(fight, evaluator, entity_id, use_other_mode=False))
        * (estimate_rounds(fight, evaluator) * 2 - 1)
        * 0.7
    )
    return Idea(TransformAction(entity_id), gain, BETTER_MODE) if gain > 0 else None


def propose_dust_load(fight: D6FightState, evaluator: Evaluator, entity_id: EntityId) -> Idea | None:
    if (
        not fight.carried[entity_id]
        or not count_free_dust_slots(fight, entity_id)
        or not dust_selection.count_spendable_cartridges(fight, evaluator, entity_id)
    ):
        return None
    action = build_full_dust_load_action(fight, entity_id, "fire")
    utility = sum([LOADED_DUST_UTILITY.get(kind, 1.0) for kind in action.kinds]) / max(
        1, evaluator.get_resource_cost_multiplier(entity_id)
    )
    return Idea(
        action,
        utility
        * min(1, _estimate_remaining_rounds(fight, evaluator) / 1.5)
        / (1 + len(fight.loaded[entity_id]) / 2),
        LOAD_DUST,
    )
