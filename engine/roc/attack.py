"""The attack action (six attack types and the grapple throw), up to its Accuracy roll."""

from typing import Annotated, ClassVar

from attrs import frozen
from cattrs import override

from engine.dice.amount import Amount
from engine.dice.rolls import Modifier, Roll, format_percent
from engine.grid.bitboard import FEET_PER_SQUARE, Square, SquareMask
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview, Step
from engine.model.entities import EntityId
from engine.model.events import AbilityUsedEvent, MessageEvent
from engine.model.statuses import NEVER_EXPIRES
from engine.model.weapons import WeaponFamily
from engine.roc import cool, dust
from engine.roc.attack_forecast import forecast_attack, format_damage_forecast
from engine.roc.attack_resolution import (
    FAMILY_FORMS,
    WEAPON_FORMS,
    AttackResolution,
    AttackType,
    get_attack_rule_id,
)
from engine.roc.character_action import CharacterAction
from engine.roc.checks import BOOST_TERMS, build_check_roll, resolve_check
from engine.roc.config import Complication, DustEffect
from engine.roc.empower import pay_aura_cost
from engine.roc.foe_thresholds import get_defense_threshold
from engine.roc.grapple import get_drag_or_throw_error
from engine.roc.range_and_cover import (
    ADJACENT,
    CLOSE,
    LONG,
    MEDIUM,
    extend_reach_by_range_bands,
    get_range_band,
    has_cover,
)
from engine.roc.state import RocFightState
from engine.roc.stats import AttributePair, DustForm, Element
from engine.systems.attack_statuses import get_luck_advantage, get_status_damage_bonus, list_damage_modifiers
from engine.systems.damage_forecast import DamageForecast
from engine.systems.dust_affinity import get_immunity_error, get_weakness_dice
from engine.systems.reaction_previews import add_reactions_to_preview
from engine.systems.retaliation import format_retaliation_warning
from engine.systems.status_effects import apply_status, remove_hidden_status, set_status
from engine.systems.targeting import get_attack_target_error
from engine.systems.weapon_properties import (
    FAMILY_RULE_ID,
    add_weapon_property_to_preview,
    get_out_of_range_penalty,
    get_weapon_family_bonus_damage,
    schedule_weapon_property,
)

BASIC_ATTACK_TYPES: tuple[AttackType, ...] = ("melee", "ranged", "unarmed", "semblance")
GROWTH_RULE_ID = "house.growth"
WEAPON_ATTACK_TYPES = ("melee", "ranged", "thrown")
DUST_FORM_BY_ATTACK_TYPE: frozendict[AttackType, DustForm] = frozendict(
    {"melee": "crystal", "ranged": "round", "thrown": "crystal"}
)
_RANGE_BAND_BY_ATTACK_TYPE = frozendict(
    {"melee": ADJACENT, "unarmed": ADJACENT, "throw": ADJACENT, "ranged": LONG}
)
_ATTACK_LABELS = frozendict(
    {
        "melee": ("Strike", "strikes"),
        "ranged": ("Shoot", "shoots"),
        "thrown": ("Hurl at", "hurls a weapon at"),
        "unarmed": ("Punch", "punches"),
        "semblance": ("Blast", "blasts"),
        "phial": ("Phial at", "lobs a phial at"),
        "throw": ("Throw", "heaves"),
    }
)


def get_semblance_use_error(fight: RocFightState, entity_id: EntityId) -> str | None:
    """Return why `entity_id` cannot use a Semblance now, or None."""
    if fight.loadouts[entity_id].semblance is None:
        return "has no Semblance"
    if not fight.aura[entity_id]:
        return "needs Aura"
    return (
        "too confused"
        if fight.statuses[entity_id] and fight.is_restricted_by_status(entity_id, "confused")
        else None
    )


@frozen
class AttackAction(CharacterAction):
    """An attack on `target`.

    `element` is the Dust used and `form` selects its effect, if any. `charge` is the Capacity added to the
    roll and the damage. `takes_complication` accepts the complication of the actor's desire.
    `collision_target` is the enemy that a thrown `target` is aimed at.
    """

    tag: ClassVar[str] = "roc.attack"
    is_attack = True
    rule: ClassVar[str] = "roc.attack"
    is_major: ClassVar[bool] = True
    has_roll: ClassVar[bool] = True
    target: EntityId
    attack_type: Annotated[AttackType, override(rename="way")]
    element: Element | None = None
    form: DustForm | None = None
    charge: int = 0
    takes_complication: Annotated[bool, override(rename="dare")] = False
    collision_target: Annotated[EntityId | None, override(rename="into")] = None

    def get_dust_effect(self, fight: RocFightState) -> DustEffect | None:
        return dust.get_dust_effect(fight, self.element, self.form) if self.form else None

    def get_attack_complication(self, fight: RocFightState) -> Complication | None:
        return cool.find_complication(fight, self.actor) if self.takes_complication else None

    def get_action_cost(self) -> tuple[int, int]:
        return 2 if self.charge else 1, int(self.approach_square is not None)

    def get_capacity_cost(self, fight: RocFightState) -> int:
        base_cost = (
            fight.config.phial if self.attack_type == "phial" else 1 if self.attack_type == "ranged" else 0
        )
        return base_cost + (1 if self.form else 0) + self.charge + (1 if self.boost else 0)

    def get_attribute_pair(self, fight: RocFightState) -> AttributePair:
        sheet, attack_type, config = fight.sheets[self.actor], self.attack_type, fight.config
        if attack_type == "ranged":
            return config.styles[sheet.ranged]
        if attack_type in ("melee", "thrown"):
            return config.styles[sheet.melee]
        if attack_type == "semblance":
            return ("willpower", sheet.semblance)
        if attack_type == "phial" and self.element:
            return config.dust[self.element].pair
        has_martial_arts = attack_type == "unarmed" and "martial-arts" in sheet.specializations
        return ("strength", "perception" if has_martial_arts else "endurance")

    def get_weapon_family(self, fight: RocFightState) -> WeaponFamily | None:
        return fight.loadouts[self.actor].get_weapon_family(FAMILY_FORMS.get(self.attack_type))

    def get_reach(self, fight: RocFightState) -> int:
        feet = fight.config.ranges[_RANGE_BAND_BY_ATTACK_TYPE.get(self.attack_type, CLOSE)]
        effect = self.get_dust_effect(fight)
        feet = extend_reach_by_range_bands(fight, feet, effect.further) if effect else feet
        family = self.get_weapon_family(fight)
        return max(feet, family.reach) if family else feet

    def get_base_damage(self, fight: RocFightState) -> tuple[int, str, int]:
        """Return (d6 count before Cool, abbreviation of the added attribute, its score)."""
        sheet, attack_type = fight.sheets[self.actor], self.attack_type
        if attack_type in ("ranged", "thrown"):
            return 1, "", 0
        if attack_type == "semblance":
            return 0, "WIL", sheet.willpower
        if attack_type == "phial":
            return 0, "DIS", sheet.discipline
        has_die = attack_type != "unarmed" or "martial-arts" in sheet.specializations
        return 1 if has_die else 0, "STR", sheet.strength

    def get_weapon_damage_bonus(self, fight: RocFightState) -> int:
        return fight.loadouts[self.actor].weapon.bite if self.attack_type in WEAPON_ATTACK_TYPES else 0

    def get_damage_dice_and_bonuses(self, fight: RocFightState) -> tuple[int, int, int]:
        """Return (d6 count, flat bonus, bonus per die) for a hit with no tier picks."""
        (dice, _, score), effect = self.get_base_damage(fight), self.get_dust_effect(fight)
        flat = score + self.charge + self.get_weapon_damage_bonus(fight)
        if self.attack_type in WEAPON_ATTACK_TYPES:
            flat += get_status_damage_bonus(fight, self.actor)
        flat += get_weapon_family_bonus_damage(
            fight, self.get_weapon_family(fight), self.actor, self.target, self.approach_square
        )
        dice += get_weakness_dice(fight, self.target, self.element)
        return dice + fight.get_cool(self.actor), flat, effect.per_die if effect else 0

    def _get_attack_advantage(self, fight: RocFightState, origin: Square) -> int:
        entity_id = self.actor
        actor_statuses = fight.statuses[entity_id]
        target_statuses = fight.statuses[fight.get_body_entity_id(self.target)]
        if not actor_statuses and not target_statuses and not self.takes_complication:
            return 0
        is_target_unaware = (
            "charmed" in target_statuses
            and get_range_band(fight, origin, fight.get_nearest_footprint_square(self.target, origin))
            >= MEDIUM
        )
        complication = self.get_attack_complication(fight)
        has_disadvantage = (
            fight.is_restricted_by_status(entity_id, "weakened")
            or fight.is_restricted_by_status(entity_id, "blinded")
            or bool(complication and complication.showy)
        )
        luck = get_luck_advantage(fight, entity_id, self.target)
        has_advantage = "inspired" in actor_statuses or is_target_unaware or luck > 0
        return has_advantage - (has_disadvantage or luck < 0)

    def build_roll(self, fight: RocFightState) -> Roll:
        origin, attack_type, effect = self.get_origin(fight), self.attack_type, self.get_dust_effect(fight)
        cover = (
            _RANGE_BAND_BY_ATTACK_TYPE.get(attack_type) != ADJACENT
            and has_cover(fight, self.target, origin)
            and not (effect and effect.name == "armor-piercing")
        )
        terms = BOOST_TERMS if self.boost else ()
        if self.charge:
            terms += (("charge", self.charge, "roc.charge"),)
        if attack_type in WEAPON_ATTACK_TYPES and (aim := fight.loadouts[self.actor].weapon.aim):
            terms += (("weapon", aim, GROWTH_RULE_ID),)
        family = self.get_weapon_family(fight)
        if family and (penalty := get_out_of_range_penalty(fight, family, self.actor, self.target, origin)):
            terms += ((penalty.name, penalty.value, penalty.rule),)
        rules = (
            "roc.attack",
            "roc.actions",
            "roc.range",
            "roc.styles" if attack_type in WEAPON_ATTACK_TYPES else "",
        )
        return build_check_roll(
            fight,
            self.actor,
            self.get_attribute_pair(fight),
            threshold=get_defense_threshold(fight, self.target, cover=cover),
            threshold_name="Defense",
            terms=terms,
            advantage=self._get_attack_advantage(fight, origin),
            extra_dice=0,
            rules=rules,
        )

    def forecast_damage(self, fight: RocFightState, roll: Roll) -> DamageForecast:
        dice, flat, per_die = self.get_damage_dice_and_bonuses(fight)
        return forecast_attack(
            fight,
            roll,
            self.target,
            dice=dice,
            flat=flat,
            per_die=per_die,
            form=WEAPON_FORMS.get(self.attack_type),
        )

    def _get_dust_attack_error(self, fight: RocFightState) -> str | None:
        if self.element not in fight.loaded[self.actor]:
            return "that Dust is not loaded" if fight.loaded[self.actor] else "no Dust is loaded"
        if error_message := get_immunity_error(fight, self.target, self.element):
            return error_message
        if self.attack_type == "phial":
            return None
        if self.form is None or self.form != DUST_FORM_BY_ATTACK_TYPE.get(self.attack_type):
            return "a Crystal goes on a melee or thrown weapon, a Round on a shot"
        effect = self.get_dust_effect(fight)
        return (
            "only on a thrown weapon"
            if effect and effect.name == "featherweight" and self.attack_type == "melee"
            else None
        )

    def _get_complication_error(self, fight: RocFightState) -> str | None:
        complication = self.get_attack_complication(fight)
        if complication is None:
            return "has no desire to follow"
        if not cool.can_earn_cool(fight, self.actor, "desire"):
            return "it would earn no Cool now"
        return (
            f"needs over {complication.aura} Aura"
            if complication.aura and fight.aura[self.actor] <= complication.aura
            else None
        )

    def _get_throw_error(self, fight: RocFightState) -> str | None:
        entity_id = self.actor
        if error_message := get_drag_or_throw_error(fight, entity_id, self.target):
            return error_message
        if self.approach_square is not None:
            return "moving would break the grapple"
        if self.collision_target is None:
            return None
        if self.collision_target == self.target:
            return "not into itself"
        return get_attack_target_error(
            fight,
            entity_id,
            fight.at[entity_id],
            target=self.collision_target,
            reach=fight.config.ranges[CLOSE],
        )

    def get_attack_type_error(self, fight: RocFightState) -> str | None:
        """Return why this attack is illegal regardless of the actor's square, or None."""
        entity_id, attack_type = self.actor, self.attack_type
        if attack_type not in _ATTACK_LABELS:
            return "no such attack"
        if attack_type in WEAPON_ATTACK_TYPES and "disarmed" in fight.statuses[entity_id]:
            return "the weapon is not in hand"
        if not 0 <= self.charge <= fight.config.most_charge:
            return f"a charge is 1 to {fight.config.most_charge} Capacity"
        if self.collision_target is not None and attack_type != "throw":
            return "only a foe is thrown into another"
        return (
            (get_semblance_use_error(fight, entity_id) if attack_type == "semblance" else None)
            or (self._get_throw_error(fight) if attack_type == "throw" else None)
            or (
                self._get_dust_attack_error(fight)
                if self.element or self.form or attack_type == "phial"
                else None
            )
            or (self._get_complication_error(fight) if self.takes_complication else None)
        )

    def get_precondition_error(self, fight: RocFightState, origin: Square) -> str | None:
        return self.get_attack_type_error(fight) or get_attack_target_error(
            fight, self.actor, origin, target=self.target, reach=self.get_reach(fight)
        )

    def _does_attack_drop_weapon(self, effect: DustEffect | None) -> bool:
        return self.attack_type == "thrown" and not (effect and effect.name == "featherweight")

    def _apply_attack_costs(self, fight: RocFightState, context: ActionContext) -> None:
        """Apply the costs and side effects that do not depend on the roll."""
        entity_id, effect = self.actor, self.get_dust_effect(fight)
        if complication := self.get_attack_complication(fight):
            context.emit_event(
                MessageEvent("roc.cool.desire", "{actor} {detail}", entity_id, detail=complication.text)
            )
            if complication.aura:
                pay_aura_cost(
                    fight, context, "roc.cool.desire", entity_id=entity_id, amount=complication.aura
                )
            if complication.exposed:
                until = fight.get_next_turn(entity_id) - 1
                apply_status(
                    fight,
                    context,
                    "roc.cool.desire",
                    entity_id=entity_id,
                    status="exposed",
                    until=until,
                    amount=complication.exposed,
                )
        if effect and self.element:
            name = f"{self.element.capitalize()} Dust ({effect.name})"
            context.emit_event(AbilityUsedEvent(effect.rule, entity_id, name, also=("roc.slots",)))
        if self._does_attack_drop_weapon(effect):
            fight.dropped_weapon_squares[entity_id] = fight.get_nearest_footprint_square(
                self.target, fight.at[entity_id]
            )
            set_status(fight, entity_id, "disarmed", until=NEVER_EXPIRES)
        remove_hidden_status(fight, entity_id)

    def resolve_action_effect(self, fight: RocFightState, context: ActionContext) -> None:
        entity_id, attack_type, roll = self.actor, self.attack_type, self.build_roll(fight)
        self._apply_attack_costs(fight, context)
        roll_result = resolve_check(
            fight,
            context,
            get_attack_rule_id(attack_type),
            kind="attack",
            roll=roll,
            entity_id=entity_id,
            target=self.target,
            label=_ATTACK_LABELS[attack_type][1],
        )
        if not roll_result.success:
            schedule_weapon_property(
                fight, entity_id, self.target, FAMILY_FORMS.get(attack_type), is_hit=False
            )
        if not roll_result.success and attack_type != "semblance" and not self.form:
            return
        dice, attribute, score = self.get_base_damage(fight)
        family = self.get_weapon_family(fight)
        family_damage = get_weapon_family_bonus_damage(fight, family, entity_id, self.target, None)
        bonus_terms = (
            (attribute, score, ""),
            ("charge", self.charge, "roc.charge"),
            ("weapon", self.get_weapon_damage_bonus(fight), GROWTH_RULE_ID),
            (family.name.lower() if family else "", family_damage, FAMILY_RULE_ID),
        )
        bonuses = tuple([Modifier(*term) for term in bonus_terms if term[1]])
        if attack_type in WEAPON_ATTACK_TYPES:
            bonuses += list_damage_modifiers(fight, entity_id)
        resolution = AttackResolution(
            entity_id,
            roll_result.total,
            roll.threshold + 1,
            natural=roll_result.natural,
            target=self.target,
            attack_type=attack_type,
            dice=dice,
            bonuses=bonuses,
            element=self.element,
            form=self.form,
            takes_complication=self.takes_complication,
            collision_target=self.collision_target,
        )
        if attack_type == "semblance":
            resolution.push_empower_prompt(fight)
        else:
            fight.push_steps(resolution)

    def _format_attack_label(self, fight: RocFightState) -> str:
        effect, complication = self.get_dust_effect(fight), self.get_attack_complication(fight)
        verb = _ATTACK_LABELS[self.attack_type][0]
        if self.collision_target is not None:
            return f"Throw into {fight.get_name(self.collision_target)}"
        if self.element and self.attack_type == "phial":
            return f"{self.element.capitalize()} phial" + (f": {effect.name}" if effect else "")
        if self.element and effect:
            title = dust.format_dust_effect_title(self.element, effect)
            return f"{title} (thrown)" if self.attack_type == "thrown" else title
        if complication:
            return f"{complication.name} ({self.attack_type})"
        return f"{verb} {fight.get_name(self.target)}"

    def _get_preview_rule_id(self, fight: RocFightState) -> str:
        if effect := self.get_dust_effect(fight):
            return effect.rule
        if self.get_attack_complication(fight):
            return "roc.cool.desire"
        return "roc.charge" if self.charge else get_attack_rule_id(self.attack_type)

    def _get_dust_effect_squares(self, fight: RocFightState, effect: DustEffect) -> SquareMask:
        """Return the squares that `effect` reaches in addition to the target's."""
        if effect.name == "bramble":
            return (
                fight.get_squares_within_radius(self.target, fight.config.ranges[CLOSE] // FEET_PER_SQUARE)
                & fight.terrain.non_walls
            )
        foes = dust.list_secondary_targets(fight, self.actor, effect, target=self.target)
        return sum(fight.get_footprint(foe) for foe in foes)

    def build_base_action_preview(self, fight: RocFightState) -> ActionPreview:
        entity_id, target = self.actor, self.target
        if target not in fight.at or (
            self.collision_target is not None and self.collision_target not in fight.at
        ):
            return ActionPreview(_ATTACK_LABELS[self.attack_type][0], get_attack_rule_id(self.attack_type))
        roll = self.build_roll(fight)
        effect, complication = self.get_dust_effect(fight), self.get_attack_complication(fight)
        dice, flat, per_die = self.get_damage_dice_and_bonuses(fight)
        amount = Amount(dice, flat + per_die * dice)
        forecast = self.forecast_damage(fight, roll)
        damage_text = format_damage_forecast(amount, forecast, is_part=self.target in fight.parts)
        details = [str(roll), damage_text] if effect else [str(roll)]
        if tier_odds := _format_tier_odds(roll, fight.config.tier_step):
            details.append(f"picks {tier_odds}")
        cool_source = cool.find_cool_source_earned_by_hit(
            fight,
            entity_id,
            target,
            takes_complication=self.takes_complication,
            is_crossfire=self.collision_target is not None,
        )
        badges: tuple[str, ...] = cool.COOL_BADGE if cool_source else ()
        if self.charge:
            badges += (f"charge {self.charge}",)
        if complication:
            cost = _format_complication_cost(complication)
        else:
            cost = "the weapon" if self._does_attack_drop_weapon(effect) else ""
        warnings = (
            format_retaliation_warning(fight, target, (entity_id,)),
            f"Desire: {fight.profiles[entity_id].desire}" if complication else "",
        )
        preview = ActionPreview(
            self._format_attack_label(fight),
            self._get_preview_rule_id(fight),
            cost=cost,
            odds=roll.chance,
            kill_chance=forecast.defeat_chance,
            outcome=effect.does if effect and not effect.per_die else damage_text,
            detail="; ".join(details),
            warning=" ".join(filter(None, warnings)),
            badges=badges,
            target=target,
            squares=self._get_dust_effect_squares(fight, effect) if effect else 0,
        )
        form = FAMILY_FORMS.get(self.attack_type)
        preview = add_weapon_property_to_preview(fight, preview, entity_id, form, self.approach_square)
        return add_reactions_to_preview(fight, preview, (entity_id,))


def _format_tier_odds(roll: Roll, tier_step: int) -> str:
    """Format the chance of reaching each tier margin, omitting chances below 5%."""
    return " ".join(
        f"+{tier_step * tier} {format_percent(odds)}"
        for tier in range(1, 5)
        if (odds := roll.get_success_chance_by_margin(tier_step * tier)) >= 0.05
    )


def _format_complication_cost(complication: Complication) -> str:
    costs = []
    if complication.aura:
        costs.append(f"{complication.aura} Aura")
    if complication.showy:
        costs.append("disadvantage")
    if complication.exposed:
        costs.append(f"-{complication.exposed} to defend")
    return ", ".join(costs)


def select_strongest_attack(fight: RocFightState, attacks: list[AttackAction]) -> AttackAction:
    """Return the element of `attacks` with the highest mean damage."""
    return max(attacks, key=lambda attack: attack.forecast_damage(fight, attack.build_roll(fight)).mean)


@frozen
class FreeAttackStep(Step[RocFightState]):
    """Makes the strongest legal basic attack without moving. Implements the `strike` effect verb."""

    tag: ClassVar[str] = "roc.free-attack"
    actor: EntityId
    target: EntityId

    def execute_step(self, fight: RocFightState, context: ActionContext) -> None:
        attacks = [
            AttackAction(self.actor, self.target, attack_type)
            for attack_type in BASIC_ATTACK_TYPES
            if fight.is_active(self.actor)
        ]
        if legal_attacks := [
            attack for attack in attacks if not attack.get_error_ignoring_action_cost(fight)
        ]:
            select_strongest_attack(fight, legal_attacks).execute_without_action_cost(fight, context)
