"""The implementation of each effect verb, shared by Dust, Semblances, scenery and monster abilities."""

from collections.abc import Callable, Iterable, Sequence

from attrs import frozen

from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model.abilities import Ability, Effect
from engine.model.action_context import ActionContext
from engine.model.body_parts import PART_STATUSES
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.model.state import FightState
from engine.model.statuses import NEVER_EXPIRES, UNCLEANSABLE_STATUSES
from engine.systems import aura_sharing, construct_effects, teleports
from engine.systems.armed_reactions import arm_reaction
from engine.systems.damage import apply_healing, apply_hit, roll_damage_for_hit
from engine.systems.dust_theft import steal_dust
from engine.systems.movement import get_push_direction, push_entity, spawn_reinforcement, swap_positions
from engine.systems.status_effects import apply_status, remove_status
from engine.systems.targeting import is_untouchable

PUPPET_REACH = 30


@frozen
class _EffectContext:
    fight: FightState
    context: ActionContext
    rule: str
    user: EntityId
    is_area: bool


def apply_effects(
    fight: FightState,
    context: ActionContext,
    rule_id: str,
    user: EntityId,
    effects: Iterable[Effect],
    targets: Sequence[EntityId],
    *,
    is_area: bool = False,
) -> None:
    effect_context = _EffectContext(fight, context, rule_id, user=user, is_area=is_area)
    for effect in effects:
        stays_on_part = effect.verb in ("deal", "strike") or (
            effect.status in PART_STATUSES and effect.verb in ("status", "shed")
        )
        for target in (user,) if effect.on == "user" or effect.verb == "summon" else targets:
            entity_id = target if stays_on_part else fight.get_body_entity_id(target)
            if fight.is_active(entity_id) and not is_untouchable(fight, entity_id):
                _EFFECT_HANDLERS[effect.verb](effect_context, effect, entity_id)


def apply_ability(
    fight: FightState, context: ActionContext, user: EntityId, ability: Ability, targets: Sequence[EntityId]
) -> None:
    """Apply the damage and then the effects of `ability` to `targets`. Any rolls are already resolved."""
    is_area = ability.radius > 0
    for perk in fight.loadouts[user].perks if user in fight.loadouts else ():
        if ability.name in perk.ability_names:
            text = "{actor}'s {detail} perk takes effect."
            context.emit_event(MessageEvent("house.perks", text, user, detail=perk.name, is_consequence=True))
    if ability.damage:
        for entity_id in targets:
            apply_hit(
                fight,
                context,
                entity_id,
                hit=roll_damage_for_hit(context, ability.rule, user, amount=ability.damage, is_area=is_area),
            )
    if ability.effects:
        apply_effects(
            fight, context, ability.rule, user=user, effects=ability.effects, targets=targets, is_area=is_area
        )
    if ability.reaction:
        for entity_id in filter(fight.is_active, targets):
            arm_reaction(fight, context, entity_id, ability.reaction)


def _get_expiry_turn(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> int:
    """Return the last turn of what `effect` gives to `entity_id`."""
    fight = effect_context.fight
    if effect.lasts == "fight":
        return NEVER_EXPIRES
    return (
        effect.extra_rounds * len(fight.turn_order)
        + {
            "next": fight.get_next_turn(entity_id),
            "round": fight.get_next_turn(effect_context.user) - 1,
            "turn": fight.turn,
        }[effect.lasts]
    )


def _roll_effect_amount(effect_context: _EffectContext, effect: Effect) -> int:
    return sum(effect_context.context.roll_d6s(effect.amount.dice)) + effect.amount.flat


def _apply_damage_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    apply_hit(
        effect_context.fight,
        effect_context.context,
        entity_id,
        hit=roll_damage_for_hit(
            effect_context.context,
            effect_context.rule,
            effect_context.user,
            amount=effect.amount,
            is_area=effect_context.is_area,
        ),
    )


def _apply_heal_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    apply_healing(
        effect_context.fight,
        effect_context.context,
        effect_context.rule,
        source=effect_context.user,
        entity_id=entity_id,
        amount=_roll_effect_amount(effect_context, effect),
    )


def _apply_status_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    fight = effect_context.fight
    until = _get_expiry_turn(effect_context, effect, entity_id)
    assert effect.status
    apply_status(
        fight,
        effect_context.context,
        effect_context.rule,
        entity_id=entity_id,
        status=effect.status,
        until=until,
        amount=_roll_effect_amount(effect_context, effect),
        source=effect_context.user,
    )


def _apply_remove_status_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    if effect.status and effect.status in effect_context.fight.statuses[entity_id]:
        remove_status(effect_context.fight, entity_id, effect.status)
        effect_context.context.emit_event(
            MessageEvent(
                effect_context.rule, "{actor} is no longer {detail}.", entity_id, detail=effect.status
            )
        )


def list_cleansable_statuses(fight: FightState, entity_id: EntityId) -> list[str]:
    """Return the statuses that `cleanse` removes from `entity_id`. A character stays `disarmed`."""
    exempt_statuses = ("wary", "disarmed") if fight.is_character(entity_id) else ("wary",)
    return [
        name
        for name in fight.statuses[entity_id]
        if name not in UNCLEANSABLE_STATUSES and name not in exempt_statuses
    ]


def _apply_cleanse_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    if status_names := list_cleansable_statuses(effect_context.fight, entity_id):
        remove_status(effect_context.fight, entity_id, *status_names)
        effect_context.context.emit_event(
            MessageEvent(
                effect_context.rule,
                "{actor} is no longer {detail}.",
                entity_id,
                detail=" or ".join(status_names),
            )
        )


def _apply_push_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    if effect_context.user in effect_context.fight.at:
        direction = get_push_direction(effect_context.fight, effect_context.user, entity_id)
        push_entity(
            effect_context.fight,
            effect_context.context,
            effect_context.rule,
            source=effect_context.user,
            entity_id=entity_id,
            direction=direction,
            feet=_roll_effect_amount(effect_context, effect),
        )


def _apply_pull_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    if effect_context.user in effect_context.fight.at:
        teleports.pull_entity(
            effect_context.fight,
            effect_context.context,
            effect_context.rule,
            source=effect_context.user,
            entity_id=entity_id,
            anchor_id=effect_context.user,
            feet=_roll_effect_amount(effect_context, effect),
        )


def _apply_swap_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    if (
        entity_id != effect_context.user
        and effect_context.fight.is_active(effect_context.user)
        and "steady" not in effect_context.fight.statuses[entity_id]
    ):
        swap_positions(
            effect_context.fight,
            effect_context.context,
            effect_context.rule,
            first_id=effect_context.user,
            second_id=entity_id,
        )


def _apply_strike_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    for _ in range(_roll_effect_amount(effect_context, effect)):
        if (
            effect_context.fight.is_character(effect_context.user)
            and effect_context.fight.is_active(effect_context.user)
            and entity_id in effect_context.fight.get_enemies_and_their_parts(effect_context.user)
        ):
            effect_context.fight.rules.make_free_attack(
                effect_context.fight, effect_context.context, effect_context.user, target=entity_id
            )


def _apply_forced_attack_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    fight = effect_context.fight
    allies_by_distance = [
        (fight.get_entity_distance(entity_id, ally), ally)
        for ally in fight.get_allies(entity_id)
        if ally != entity_id
    ]
    victim = (
        min(allies_by_distance)[1]
        if allies_by_distance and min(allies_by_distance)[0] * FEET_PER_SQUARE <= PUPPET_REACH
        else entity_id
    )
    text = "{actor} is made to strike {target}!" if victim != entity_id else "{actor} fights the possession."
    effect_context.context.emit_event(
        MessageEvent(effect_context.rule, text, entity_id, target=victim, tone="loud")
    )
    _apply_damage_effect(effect_context, effect, victim)


def list_summonable_entities(fight: FightState, summoner: EntityId) -> list[EntityId]:
    """Return the pending arrivals that `summoner` can summon."""
    return [entity_id for entity_id, arrival in fight.arrivals.items() if arrival.summoner == summoner]


def _apply_summon_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    summon_count = _roll_effect_amount(effect_context, effect) or 1
    for summoned_id in list_summonable_entities(effect_context.fight, entity_id)[:summon_count]:
        spawn_reinforcement(
            effect_context.fight,
            effect_context.context,
            summoned_id,
            preferred_square=effect_context.fight.at[entity_id],
        )


def _apply_steal_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    steal_dust(effect_context.fight, effect_context.context, effect_context.user, entity_id)


def _apply_construct_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    fight, context, user = effect_context.fight, effect_context.context, effect_context.user
    until = _get_expiry_turn(effect_context, effect, user)
    if effect.verb == "decoy":
        construct_effects.create_decoys(fight, context, entity_id, effect, until)
    elif effect.verb == "platform":
        construct_effects.raise_platform(fight, context, entity_id, effect.amount.flat, until)
    elif effect.verb == "glyph" and fight.is_active(user):
        construct_effects.create_glyph(fight, context, user, effect, fight.at[entity_id], until)
    elif fight.is_active(user):
        construct_effects.create_spirit(fight, context, user, effect, entity_id, until)


def _apply_teleport_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    fight, user = effect_context.fight, effect_context.user
    if effect.verb == "teleport":
        mover, square = entity_id, teleports.find_teleport_escape_square(fight, entity_id, effect.amount.flat)
    elif fight.is_active(user):
        mover, anchor_id = (user, entity_id) if effect.verb == "blink" else (entity_id, user)
        square = teleports.find_teleport_square_beside(fight, mover, anchor_id)
    else:
        return
    teleports.teleport_entity(fight, effect_context.context, effect_context.rule, mover, square)


def _apply_gather_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    fight, feet = effect_context.fight, effect.amount.flat
    for other in teleports.list_entities_pulled_by_gather(fight, entity_id, feet):
        if fight.is_active(other) and fight.is_active(entity_id):
            teleports.pull_entity(
                fight,
                effect_context.context,
                effect_context.rule,
                source=effect_context.user,
                entity_id=other,
                anchor_id=entity_id,
                feet=feet,
            )


def _apply_aura_sharing_effect(effect_context: _EffectContext, effect: Effect, entity_id: EntityId) -> None:
    fight, context, user = effect_context.fight, effect_context.context, effect_context.user
    until = _get_expiry_turn(effect_context, effect, user)
    if effect.verb == "strain":
        aura_sharing.spend_aura_without_break(fight, context, entity_id, effect.amount.flat)
    elif effect.verb == "lend":
        aura_sharing.lend_aura(fight, context, user, entity_id, effect.amount.flat, until)
    elif fight.is_active(user):
        aura_sharing.copy_semblance(fight, context, user, entity_id, until)


_EFFECT_HANDLERS: frozendict[str, Callable[[_EffectContext, Effect, EntityId], None]] = frozendict(
    {
        "deal": _apply_damage_effect,
        "heal": _apply_heal_effect,
        "status": _apply_status_effect,
        "shed": _apply_remove_status_effect,
        "cleanse": _apply_cleanse_effect,
        "push": _apply_push_effect,
        "pull": _apply_pull_effect,
        "swap": _apply_swap_effect,
        "strike": _apply_strike_effect,
        "puppet": _apply_forced_attack_effect,
        "summon": _apply_summon_effect,
        "steal": _apply_steal_effect,
        "decoy": _apply_construct_effect,
        "conjure": _apply_construct_effect,
        "glyph": _apply_construct_effect,
        "platform": _apply_construct_effect,
        "teleport": _apply_teleport_effect,
        "blink": _apply_teleport_effect,
        "fetch": _apply_teleport_effect,
        "gather": _apply_gather_effect,
        "lend": _apply_aura_sharing_effect,
        "strain": _apply_aura_sharing_effect,
        "copy": _apply_aura_sharing_effect,
    }
)
