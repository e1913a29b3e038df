"""Weapon attacks on entities and on ice barriers."""

from functools import lru_cache
from typing import ClassVar

from attrs import frozen

from engine.d6 import dust as cartridges
from engine.d6.character_action import CharacterAction
from engine.d6.checks import build_attack_roll, format_required_die_face
from engine.d6.dust import Cartridges
from engine.d6.state import D6FightState
from engine.dice.amount import Amount
from engine.dice.rolls import Modifier, Roll, format_percent
from engine.grid.bitboard import Square, get_distance
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.systems.attack_statuses import get_status_damage_bonus, list_damage_modifiers
from engine.systems.damage import Hit, apply_hit
from engine.systems.damage_forecast import (
    DamageForecast,
    Mitigation,
    WeaponDamage,
    forecast_damage_with_per_hit_mitigation,
    get_damage_mitigation,
    get_damage_to_defeat,
)
from engine.systems.movement import remove_prop
from engine.systems.reaction_previews import add_reactions_to_preview
from engine.systems.retaliation import format_retaliation_warning
from engine.systems.status_effects import remove_hidden_status
from engine.systems.targeting import get_attack_target_error, get_reach_error
from engine.systems.weapon_properties import (
    FAMILY_RULE_ID,
    add_weapon_property_to_preview,
    get_weapon_family_bonus_damage,
    is_melee_hit_in_contact,
    schedule_weapon_property,
)

MIN_DISPLAYED_CHANCE = 0.05  # below this chance of a defeat, a preview shows the mean damage


def get_attack_damage(
    fight: D6FightState,
    entity_id: EntityId,
    target: EntityId,
    dust: Cartridges = (),
    origin: Square | None = None,
) -> WeaponDamage:
    weapon = fight.get_active_weapon(entity_id)
    return WeaponDamage(
        weapon.dice + (cartridges.get_dust_damage(fight, dust, target).dice if dust else 0),
        weapon.damage_bonus
        + get_status_damage_bonus(fight, entity_id)
        + get_weapon_family_bonus_damage(
            fight, fight.get_active_weapon_family(entity_id), entity_id, target, origin
        ),
        form=fight.weapon_modes[entity_id],
    )


def get_weapon_attack_error(
    fight: D6FightState, entity_id: EntityId, origin: Square, target: EntityId
) -> str | None:
    if "disarmed" in fight.statuses[entity_id]:
        return "disarmed"
    return get_attack_target_error(
        fight, entity_id, origin, target=target, reach=fight.get_active_weapon(entity_id).reach
    )


def apply_weapon_hit(
    fight: D6FightState, context: ActionContext, entity_id: EntityId, target: EntityId, dust: Cartridges = ()
) -> None:
    """Roll and apply the damage of one hit, then the on-hit effects of `dust`. Skip an inactive `target`."""
    if not fight.is_active(target):
        return
    damage = get_attack_damage(fight, entity_id, target, dust=dust)
    related_rules: tuple[str, ...] = ("d6.weapon",)
    if dust and cartridges.get_fire_dust_damage(fight, dust, target):
        related_rules += ("d6.dust.fire",)
    if dust and cartridges.count_weakness_dice(fight, dust, target):
        related_rules += ("house.weaknesses",)
    modifiers, family = list_damage_modifiers(fight, entity_id), fight.get_active_weapon_family(entity_id)
    if family and (family_damage := get_weapon_family_bonus_damage(fight, family, entity_id, target, None)):
        modifiers += (Modifier(family.name.lower(), family_damage, FAMILY_RULE_ID),)
    if weapon_bonus := fight.get_active_weapon(entity_id).damage_bonus:
        modifiers = (Modifier("weapon", weapon_bonus, "d6.growth"), *modifiers)
    hit = Hit(
        "d6.attack",
        entity_id,
        context.roll_d6s(damage.dice),
        modifiers=modifiers,
        is_melee=damage.form == "melee" and is_melee_hit_in_contact(fight, family, entity_id, target),
        is_area=False,
        related_rules=related_rules,
        form=damage.form,
    )
    apply_hit(fight, context, target, hit=hit)
    if dust:
        cartridges.apply_on_hit_dust(fight, context, entity_id, dust=dust, target=target)


def resolve_attack(
    fight: D6FightState, context: ActionContext, entity_id: EntityId, target: EntityId, dust: Cartridges = ()
) -> None:
    remove_hidden_status(fight, entity_id)
    is_hit = context.resolve_and_emit_roll(
        "d6.attack",
        "attack",
        build_attack_roll(fight, entity_id, target),
        actor=entity_id,
        target=target,
        label="attacks",
    ).success
    schedule_weapon_property(fight, entity_id, target, fight.weapon_modes[entity_id], is_hit=is_hit)
    if is_hit:
        apply_weapon_hit(fight, context, entity_id, target=target, dust=dust)


def forecast_hit_damage(
    fight: D6FightState, hits: tuple[WeaponDamage, ...], target: EntityId, threshold: int | None = None
) -> DamageForecast:
    """Forecast `hits` against `threshold`, which defaults to the damage that defeats or breaks `target`."""
    threshold = get_damage_to_defeat(fight, target) if threshold is None else threshold
    mitigations = tuple([get_damage_mitigation(fight, target, form=hit.form) for hit in hits])
    return _forecast_mitigated_hits(hits, mitigations, threshold)


@lru_cache(maxsize=4096)
def _forecast_mitigated_hits(
    hits: tuple[WeaponDamage, ...], mitigations: tuple[Mitigation, ...], threshold: int
) -> DamageForecast:
    return forecast_damage_with_per_hit_mitigation(
        tuple([hit.amount for hit in hits]), mitigations, threshold
    )


def format_attack_damage_preview(
    fight: D6FightState, hits: tuple[WeaponDamage, ...], target: EntityId, chance: float
) -> str:
    """Format the total damage of `hits` with its defeat chance or mean, weighted by `chance` to hit."""
    total_damage = Amount(sum(hit.dice for hit in hits), sum(hit.flat for hit in hits))
    expected, shield = forecast_hit_damage(fight, hits, target), fight.get_status_amount(target, "shielded")
    if not fight.is_monster(target) and not fight.aura[target]:
        if not shield:
            return "takes them down"
        down_chance = chance * forecast_hit_damage(fight, hits, target, shield + 1).defeat_chance
        return f"{total_damage} down {format_percent(down_chance)}"
    if len(hits) > 1 and not fight.is_monster(target) and fight.objective.kind != "bout":
        # The last hit incapacitates if the earlier ones have broken the Aura.
        down_chance = chance * forecast_hit_damage(fight, hits[:-1], target).defeat_chance
        if down_chance >= MIN_DISPLAYED_CHANCE:
            return f"{total_damage} down {format_percent(down_chance)}"
    if (defeat_chance := chance * expected.defeat_chance) >= MIN_DISPLAYED_CHANCE:
        verb = "kill" if fight.is_monster(target) and target not in fight.parts else "break"
        return f"{total_damage} {verb} {format_percent(defeat_chance)}"
    absorbed = forecast_hit_damage(fight, hits, target, shield).effective_mean if shield else 0
    return f"{total_damage} avg {chance * (expected.mean - absorbed):.1f}"


@frozen
class AttackAction(CharacterAction):
    tag: ClassVar[str] = "d6.attack"
    is_attack = True
    target: EntityId

    def get_attack_target(self) -> EntityId:
        return self.target

    def build_roll(self, fight: D6FightState) -> Roll:
        return build_attack_roll(fight, self.actor, self.target, self.approach_square)

    def get_damage(self, fight: D6FightState) -> WeaponDamage:
        return get_attack_damage(fight, self.actor, self.target, dust=self.dust, origin=self.approach_square)

    def get_precondition_error(self, fight: D6FightState, origin: Square) -> str | None:
        return get_weapon_attack_error(fight, self.actor, origin, target=self.target)

    def resolve_action_effect(self, fight: D6FightState, context: ActionContext) -> None:
        resolve_attack(fight, context, self.actor, target=self.target, dust=self.dust)

    def build_base_action_preview(self, fight: D6FightState) -> ActionPreview:
        entity_id, target = self.actor, self.target
        roll, hits = self.build_roll(fight), (self.get_damage(fight),)
        preview = ActionPreview(
            f"Attack {fight.get_name(target)}",
            "d6.attack",
            odds=roll.chance,
            kill_chance=roll.chance * forecast_hit_damage(fight, hits, target).defeat_chance,
            outcome=format_attack_damage_preview(fight, hits, target, chance=roll.chance),
            detail=format_required_die_face(roll),
            warning=format_retaliation_warning(fight, target, (entity_id,)),
            target=target,
        )
        preview = add_weapon_property_to_preview(
            fight, preview, entity_id, hits[0].form, self.approach_square
        )
        return add_reactions_to_preview(fight, preview, (entity_id,))


@frozen
class BreakBarrierAction(CharacterAction):
    """An attack that destroys one square of an ice barrier. It needs no roll."""

    tag: ClassVar[str] = "d6.smash"
    barrier: EntityId

    def get_precondition_error(self, fight: D6FightState, origin: Square) -> str | None:
        prop = fight.props.get(self.barrier)
        if prop is None or prop.kind != "barrier":
            return "no ice there"
        if "disarmed" in fight.statuses[self.actor]:
            return "disarmed"
        base_height = max(0, prop.top_height - fight.config.ice_height)
        return get_reach_error(
            fight,
            self.actor,
            origin,
            target_square=prop.square,
            height=base_height,
            reach=fight.get_active_weapon(self.actor).reach,
        )

    def resolve_action_effect(self, fight: D6FightState, context: ActionContext) -> None:
        break_barrier(fight, context, self.actor, barrier=self.barrier)

    def build_base_action_preview(self, fight: D6FightState) -> ActionPreview:
        prop = fight.props.get(self.barrier)
        squares = 1 << prop.square if prop else 0
        return ActionPreview(
            f"Break the {get_barrier_name(fight, self.barrier)}",
            "d6.dust.ice",
            odds=1.0,
            outcome="opens one square",
            squares=squares,
        )


def get_barrier_name(fight: D6FightState, barrier: EntityId) -> str:
    prop = fight.props.get(barrier)
    return prop.name if prop and prop.name != cartridges.ICE_BARRIER_NAME else "ice"


def break_barrier(
    fight: D6FightState, context: ActionContext, entity_id: EntityId, barrier: EntityId
) -> None:
    name = get_barrier_name(fight, barrier)
    context.emit_event(
        MessageEvent("d6.dust.ice", "{actor} smashes through the {detail}.", entity_id, detail=name)
    )
    remove_prop(fight, context, barrier, source=entity_id)


def list_adjacent_barriers(fight: D6FightState, entity_id: EntityId) -> list[EntityId]:
    return [
        prop_id
        for prop_id, prop in fight.props.items()
        if prop.kind == "barrier"
        and get_distance(fight.get_nearest_footprint_square(entity_id, prop.square), prop.square) == 1
    ]
