"""Damage, healing and defeat."""

from attrs import evolve, frozen

from engine.dice.amount import Amount
from engine.dice.rolls import Modifier
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.events import (
    AuraBreakEvent,
    DamageEvent,
    DefeatEvent,
    DefeatState,
    HealEvent,
    ResourceSpentEvent,
)
from engine.model.state import FightState
from engine.model.statuses import NEVER_EXPIRES, Status
from engine.model.weapons import WeaponForm
from engine.systems.attack_statuses import store_damage_as_charge
from engine.systems.body_parts import break_body_part, get_shielding_part_or_self
from engine.systems.damage_forecast import (
    NO_MITIGATION,
    RESISTING_TRAITS,
    get_damage_mitigation,
    get_guardian_damage_reduction,
    get_weapon_form_resistance,
)
from engine.systems.dust_theft import return_stolen_dust
from engine.systems.retaliation import list_retaliation_victims
from engine.systems.semblance_constructs import destroy_decoy
from engine.systems.status_effects import remove_status, set_status
from engine.systems.targeting import is_untouchable


@frozen
class Hit:
    """Rolled damage before mitigation. `is_melee` triggers spines; `is_area` bypasses a swarm's cap.

    `form` is set for a weapon's hit, which `bulletproof` or `bladeproof` reduces.
    """

    rule: str
    source: EntityId | None
    faces: tuple[int, ...] = ()
    modifiers: tuple[Modifier, ...] = ()
    is_melee: bool = False
    is_area: bool = False
    related_rules: tuple[str, ...] = ()
    form: WeaponForm | None = None


def roll_damage_for_hit(
    context: ActionContext, rule_id: str, source: EntityId | None, amount: Amount, *, is_area: bool = False
) -> Hit:
    flat = (Modifier("", amount.flat),) if amount.flat else ()
    return Hit(rule_id, source, context.roll_d6s(amount.dice), modifiers=flat, is_area=is_area)


def apply_hit(fight: FightState, context: ActionContext, entity_id: EntityId, hit: Hit) -> int:
    """Apply `hit` to `entity_id` and return the damage dealt after mitigation."""
    if not fight.is_active(entity_id):
        return 0
    if fight.parts and not is_untouchable(fight, entity_id):
        entity_id = get_shielding_part_or_self(fight, entity_id)
    statuses = fight.statuses[entity_id]
    amount = max(0, sum(hit.faces) + sum([modifier.value for modifier in hit.modifiers]))
    if statuses and is_untouchable(fight, entity_id):
        return 0
    if hit.form and _consume_charge_or_decoy_on_hit(fight, context, entity_id, hit):
        return 0
    rolled_amount = amount
    amount, modifiers = _mitigate_damage(fight, entity_id, amount, hit=hit)
    context.emit_event(
        DamageEvent(
            hit.rule,
            entity_id,
            hit.source,
            amount=amount,
            faces=hit.faces,
            modifiers=modifiers,
            also=hit.related_rules,
        )
    )
    if amount:
        if fight.is_monster(entity_id):
            reduce_monster_health(fight, context, entity_id, amount=amount)
        else:
            fight.rules.damage_character(fight, context, entity_id, amount=amount, source=hit.source)
        fight.rules.handle_entity_damaged(fight, context, entity_id, source=hit.source)
    if statuses:
        _trigger_victim_statuses_on_hit(
            fight, context, entity_id, hit, statuses=statuses, damage=rolled_amount
        )
    return amount


def _consume_charge_or_decoy_on_hit(
    fight: FightState, context: ActionContext, entity_id: EntityId, hit: Hit
) -> bool:
    """Spend the attacker's `charged` status, or else a decoy of `entity_id`. Return True for a decoy."""
    if entity_id in fight.constructs and destroy_decoy(fight, context, entity_id, hit.source):
        return True
    if hit.source is not None and "charged" in fight.statuses[hit.source]:
        remove_status(fight, hit.source, "charged")
    return False


def _trigger_victim_statuses_on_hit(
    fight: FightState,
    context: ActionContext,
    entity_id: EntityId,
    hit: Hit,
    *,
    statuses: dict[str, Status],
    damage: int,
) -> None:
    """Apply the `statuses` that `entity_id` had before `hit`, which dealt `damage` before mitigation."""
    if "storing" in statuses and fight.is_active(entity_id):
        store_damage_as_charge(fight, context, entity_id, damage)
    if hit.is_melee and "spined" in statuses and hit.source is not None:
        spines = Modifier("spines", statuses["spined"].amount)
        apply_hit(fight, context, hit.source, hit=Hit("house.traits", entity_id, (), modifiers=(spines,)))
    if "vengeful" in statuses and hit.source is not None and hit.rule != "house.traits":
        _apply_retaliation(fight, context, entity_id, attacker=hit.source)


def _apply_retaliation(
    fight: FightState, context: ActionContext, entity_id: EntityId, attacker: EntityId
) -> None:
    """Damage `attacker` if another entity hit the vengeful `entity_id` first in this turn."""
    if list_retaliation_victims(fight, entity_id, (attacker,)):
        damage = Modifier("vengeance", fight.get_status_amount(entity_id, "vengeful"))
        apply_hit(fight, context, attacker, hit=Hit("house.traits", entity_id, (), modifiers=(damage,)))
    elif fight.is_active(entity_id) and "provoked" not in fight.statuses[entity_id]:
        set_status(fight, entity_id, "provoked", until=fight.turn, source=attacker)


def _get_armour_label(fight: FightState, entity_id: EntityId, hit: Hit) -> str:
    if hit.form and get_weapon_form_resistance(fight, entity_id, hit.form):
        return RESISTING_TRAITS[hit.form]
    return "guarded" if get_guardian_damage_reduction(fight, entity_id) else "armour"


def _mitigate_damage(
    fight: FightState, entity_id: EntityId, amount: int, hit: Hit
) -> tuple[int, tuple[Modifier, ...]]:
    modifiers = hit.modifiers
    mitigation = get_damage_mitigation(fight, entity_id, is_area=hit.is_area, form=hit.form)
    if (
        mitigation is not NO_MITIGATION
        and (mitigated_amount := mitigation.mitigate_hit_damage(amount)) < amount
    ):
        modifiers += (
            Modifier(
                "swarm" if mitigated_amount == mitigation.cap else _get_armour_label(fight, entity_id, hit),
                mitigated_amount - amount,
                "house.traits",
            ),
        )
        amount = mitigated_amount
    if amount and (shield := fight.statuses[entity_id].get("shielded")):
        absorbed = min(amount, shield.amount)
        modifiers += (Modifier("shield", -absorbed),)
        amount -= absorbed
        remove_status(fight, entity_id, "shielded")
        if absorbed < shield.amount:
            remaining_shield = evolve(shield, amount=shield.amount - absorbed)
            fight.statuses[entity_id] = {**fight.statuses[entity_id], "shielded": remaining_shield}
    return amount, modifiers


def reduce_monster_health(
    fight: FightState, context: ActionContext, monster_id: EntityId, amount: int
) -> None:
    """Subtract `amount` from a monster's health. Its phases advance only after the action ends."""
    fight.health[monster_id] = max(0, fight.health[monster_id] - amount)
    if not fight.health[monster_id] and monster_id in fight.parts:
        break_body_part(fight, context, monster_id)
    elif not fight.health[monster_id]:
        if any(ability.trigger == "death" for ability in fight.monsters[monster_id].abilities):
            fight.pending_deaths[monster_id] = fight.at[monster_id]
        remove_entity(
            fight,
            context,
            "house.defeat",
            entity_id=monster_id,
            defeat_state="destroyed" if fight.objective.kind != "bout" else "out",
        )


def reduce_aura(
    fight: FightState, context: ActionContext, rule_id: str, entity_id: EntityId, amount: int
) -> int:
    """Subtract `amount` from the Aura of `entity_id` and return the excess.

    At 0, emit `AuraBreakEvent` with `rule_id`.
    """
    previous_aura = fight.aura[entity_id]
    fight.aura[entity_id] = max(0, previous_aura - amount)
    if 0 < previous_aura <= amount:
        context.emit_event(AuraBreakEvent(rule_id, entity_id))
        if fight.objective.kind == "bout":
            remove_entity(fight, context, "house.objectives", entity_id=entity_id, defeat_state="out")
    return max(0, amount - previous_aura)


def spend_aura(
    fight: FightState,
    context: ActionContext,
    rule_id: str,
    break_rule_id: str,
    entity_id: EntityId,
    amount: int,
) -> None:
    context.emit_event(ResourceSpentEvent(rule_id, entity_id, "Aura", amount=amount))
    reduce_aura(fight, context, break_rule_id, entity_id=entity_id, amount=amount)


def get_healable_amount(fight: FightState, entity_id: EntityId) -> int:
    """Return the maximum healing that `entity_id` can receive. A broken Aura cannot be healed."""
    if fight.is_monster(entity_id):
        return fight.limits[entity_id].health - fight.health[entity_id]
    return fight.limits[entity_id].aura - fight.aura[entity_id] if fight.aura[entity_id] else 0


def apply_healing(
    fight: FightState,
    context: ActionContext,
    rule_id: str,
    source: EntityId,
    entity_id: EntityId,
    amount: int,
) -> None:
    amount = max(0, min(amount, get_healable_amount(fight, entity_id)))
    (fight.health if fight.is_monster(entity_id) else fight.aura)[entity_id] += amount
    context.emit_event(HealEvent(rule_id, entity_id, source, amount=amount))


def incapacitate_entity(fight: FightState, context: ActionContext, rule_id: str, entity_id: EntityId) -> None:
    """Mark `entity_id` as defeated, but leave it on its square."""
    _record_defeat(fight, context, rule_id, entity_id=entity_id, defeat_state="down")
    set_status(fight, entity_id, "down", until=NEVER_EXPIRES)


def remove_entity(
    fight: FightState, context: ActionContext, rule_id: str, entity_id: EntityId, defeat_state: DefeatState
) -> None:
    del fight.at[entity_id]
    _record_defeat(fight, context, rule_id, entity_id=entity_id, defeat_state=defeat_state)


def _record_defeat(
    fight: FightState, context: ActionContext, rule_id: str, entity_id: EntityId, defeat_state: DefeatState
) -> None:
    fight.defeat_states[entity_id] = defeat_state
    fight.statuses[entity_id] = {}
    fight.intents.pop(entity_id, None)
    fight.reactions.pop(entity_id, None)
    fight.constructs.pop(entity_id, None)
    fight.orders = {
        ally: order
        for ally, order in fight.orders.items()
        if entity_id != ally and (order.target is None or fight.get_body_entity_id(order.target) != entity_id)
    }
    fight.rebuild_entity_indexes()
    context.emit_event(DefeatEvent(rule_id, entity_id, defeat_state))
    if entity_id in fight.stolen_dust:
        return_stolen_dust(fight, context, entity_id)
