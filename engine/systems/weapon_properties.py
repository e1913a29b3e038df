"""The rules of a `WeaponFamily`, shared by both rulesets. `origin` is the attacker's square, or None."""

from typing import ClassVar

from attrs import evolve, frozen

from engine.dice.rolls import Modifier
from engine.grid.bitboard import FEET_PER_SQUARE, Square, SquareMask
from engine.model.abilities import Effect
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview, Step
from engine.model.components import Loadout
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.model.weapons import ISOLATION_FEET, OFF_RANGE_PENALTY, WeaponFamily, WeaponForm
from engine.systems.damage import Hit, apply_hit
from engine.systems.effects import apply_effects
from engine.systems.movement import compute_push_result, get_push_direction, move_entity
from engine.systems.semblance_constructs import find_decoy_square
from engine.systems.targeting import get_entity_reach_error, is_untouchable

FAMILY_RULE_ID = "house.weapon-families"
TOO_CLOSE_MODIFIER = Modifier("too close", -OFF_RANGE_PENALTY, FAMILY_RULE_ID)
TOO_FAR_MODIFIER = Modifier("long shot", -OFF_RANGE_PENALTY, FAMILY_RULE_ID)


def _get_distance_to_target_feet(
    fight: FightState, user: EntityId, target: EntityId, origin: Square | None
) -> int:
    return fight.get_entity_distance(user, fight.get_body_entity_id(target), origin) * FEET_PER_SQUARE


def get_out_of_range_penalty(
    fight: FightState, family: WeaponFamily, user: EntityId, target: EntityId, origin: Square | None
) -> Modifier | None:
    """Return the penalty to hit `target` from outside the range of `family`, or None."""
    if (
        not (family.range or family.min_range)
        or user not in fight.at
        or fight.get_body_entity_id(target) not in fight.at
    ):
        return None
    feet = _get_distance_to_target_feet(fight, user, target, origin)
    if feet < family.min_range:
        return TOO_CLOSE_MODIFIER
    return TOO_FAR_MODIFIER if 0 < family.range < feet else None


def is_weapon_property_active(
    fight: FightState, family: WeaponFamily, user: EntityId, target: EntityId, origin: Square | None
) -> bool:
    """Return whether the condition `family.when` holds for an attack on `target`."""
    condition, body = family.when, fight.get_body_entity_id(target)
    if body not in fight.at or user not in fight.at:
        return False
    if condition is None:
        return True
    if condition in ("near", "far"):
        feet = _get_distance_to_target_feet(fight, user, body, origin)
        return feet <= family.distance if condition == "near" else feet >= family.distance
    if condition == "isolated":
        return all(
            ally == body or fight.get_entity_distance(body, ally) * FEET_PER_SQUARE > ISOLATION_FEET
            for ally in fight.get_allies(body)
        )
    if condition in ("facing", "preparing"):
        intent = fight.intents.get(body)
        return intent is not None and (
            intent.target == user if condition == "facing" else bool(intent.ability)
        )
    if condition == "armoured":
        return "armoured" in fight.statuses[target] or body in fight.sizes
    return "flying" in fight.statuses[body]


def get_weapon_family_bonus_damage(
    fight: FightState, family: WeaponFamily | None, user: EntityId, target: EntityId, origin: Square | None
) -> int:
    """Return the flat damage that `family` adds to a hit on `target`."""
    if (
        family is None
        or not family.damage
        or not is_weapon_property_active(fight, family, user, target, origin)
    ):
        return 0
    return family.damage


def is_melee_hit_in_contact(
    fight: FightState, family: WeaponFamily | None, user: EntityId, target: EntityId
) -> bool:
    """Return False if a melee hit uses the `reach` of `family`, which keeps `user` away from spines."""
    if family is None or not family.reach or user not in fight.at:
        return True
    return _get_distance_to_target_feet(fight, user, target, None) <= FEET_PER_SQUARE


def list_weapon_favoured_squares(
    fight: FightState, family: WeaponFamily, user: EntityId, target: EntityId
) -> list[SquareMask]:
    """Return the squares that meet a `near` or `far` condition, if any, then those with no range penalty."""
    body, spans = fight.get_body_entity_id(target), [(family.min_range, family.range)]
    if family.when == "near":
        spans.insert(0, (family.min_range, family.distance))
    elif family.when == "far":
        spans.insert(0, (max(family.min_range, family.distance), family.range))
    masks = []
    for min_feet, max_feet in spans:
        squares = fight.get_squares_within_radius(body, max_feet // FEET_PER_SQUARE, user) if max_feet else -1
        if min_feet:
            squares &= ~fight.get_squares_within_radius(body, (min_feet - 1) // FEET_PER_SQUARE, user)
        masks.append(squares)
    return masks


def list_splash_victims(
    fight: FightState, family: WeaponFamily, user: EntityId, target: EntityId, origin: Square | None
) -> list[EntityId]:
    """Return the entities that the splash of a hit on `target` damages, nearest first."""
    splash, body = family.splash, fight.get_body_entity_id(target)
    if splash is None:
        return []
    centre = user if splash.centre == "user" else body
    centre_square = origin if centre == user and origin is not None else fight.at[centre]
    candidates = fight.get_enemies(user) + fight.get_allies(user) if splash.wild else fight.get_enemies(user)
    victims = [
        (fight.get_entity_distance(centre, victim, centre_square), victim)
        for victim in candidates
        if victim not in (user, body)
        and not is_untouchable(fight, victim)
        and not get_entity_reach_error(fight, centre, centre_square, target=victim, reach=splash.radius)
    ]
    return [victim for _, victim in sorted(victims)[: splash.count or None]]


@frozen
class WeaponPropertyStep(Step[FightState]):
    """Applies the effects of a family after its attack and Dust, so that it changes no previewed roll."""

    tag: ClassVar[str] = "weapon-property"
    actor: EntityId
    target: EntityId
    form: WeaponForm
    is_hit: bool
    splash_victims: tuple[EntityId, ...] = ()

    def execute_step(self, fight: FightState, context: ActionContext) -> None:
        user, family = self.actor, fight.loadouts[self.actor].get_weapon_family(self.form)
        if family is None or not fight.is_active(user):
            return
        if family.splash:
            damage = (Modifier(family.name.lower(), family.splash.damage),)
            for victim in self.splash_victims:
                apply_hit(
                    fight, context, victim, hit=Hit(FAMILY_RULE_ID, user, modifiers=damage, is_area=True)
                )
        for effect in family.effects:
            if effect.on == "user":
                apply_effects(fight, context, FAMILY_RULE_ID, user, effects=(effect,), targets=())
            elif self.is_hit and fight.is_active(fight.get_body_entity_id(self.target)):
                self._apply_weapon_effect_to_target(fight, context, effect, follows=family.follows)

    def _apply_weapon_effect_to_target(
        self, fight: FightState, context: ActionContext, effect: Effect, *, follows: bool
    ) -> None:
        user, body = self.actor, fight.get_body_entity_id(self.target)
        if effect.verb in ("push", "pull") and "steady" in fight.statuses[body]:
            return
        is_adjacent = fight.get_entity_distance(user, body) == 1
        apply_effects(fight, context, FAMILY_RULE_ID, user, effects=(effect,), targets=(self.target,))
        can_follow = (
            fight.is_active(user) and body in fight.at and not fight.is_restricted_by_status(user, "held")
        )
        if follows and is_adjacent and can_follow:
            feet = (fight.get_entity_distance(user, body) - 1) * FEET_PER_SQUARE
            path = compute_push_result(fight, user, get_push_direction(fight, user, body), feet=feet)
            if not path.fall_feet:
                move_entity(
                    fight, context, FAMILY_RULE_ID, user, destination=path.destination, verb="follows"
                )


def schedule_weapon_property(
    fight: FightState, user: EntityId, target: EntityId, form: WeaponForm | None, *, is_hit: bool
) -> None:
    """Push the `WeaponPropertyStep` of an attack, if it has one. Call this before the attack's damage."""
    family = fight.loadouts[user].get_weapon_family(form)
    if family is None or form is None or not (family.effects or family.splash):
        return
    if is_weapon_property_active(fight, family, user, target, None):
        is_hit = is_hit and find_decoy_square(fight, target) is None
        victims = list_splash_victims(fight, family, user, target, None) if is_hit else []
        fight.push_steps(WeaponPropertyStep(user, target, form, is_hit=is_hit, splash_victims=tuple(victims)))


def add_weapon_property_to_preview(
    fight: FightState,
    preview: ActionPreview,
    user: EntityId,
    form: WeaponForm | None,
    origin: Square | None,
) -> ActionPreview:
    """Return `preview` with the property of the family in `form`, if it applies to `preview.target`."""
    family, target = fight.loadouts[user].get_weapon_family(form), preview.target
    if family is None or target is None or not is_weapon_property_active(fight, family, user, target, origin):
        return preview
    victims = list_splash_victims(fight, family, user, target, origin)
    text = evolve(family, when=None, splash=None).format_weapon_property()
    if family.splash and victims:
        splash_text = f"{family.splash.damage} to {', '.join(map(fight.get_name, victims))}"
        text = ", ".join(filter(None, (text, splash_text)))
    if not text:
        return preview
    allies = [fight.get_name(victim) for victim in victims if victim in fight.get_allies(user)]
    warning = f"The blast also hits {' and '.join(allies)}." if allies else ""
    return evolve(
        preview,
        detail=f"{preview.detail}; {family.name.lower()}: {text}",
        warning=" ".join(filter(None, (preview.warning, warning))),
        squares=preview.squares | sum(fight.get_footprint(victim) for victim in victims),
    )


def list_weapon_family_lines(loadout: Loadout) -> list[str]:
    families = (loadout.melee_family, loadout.ranged_family)
    return [f"{family.name}: {family.format_summary()}" for family in families if family]
