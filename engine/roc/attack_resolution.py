"""Resolves an attack after its Accuracy roll: tier picks, damage and secondary effects."""

from typing import Annotated, ClassVar, Literal

from attrs import evolve, frozen
from cattrs import override

from engine.dice.amount import Amount
from engine.dice.rolls import Modifier
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview, Prompt
from engine.model.entities import EntityId
from engine.model.events import DamageEvent, MessageEvent
from engine.model.statuses import NEVER_EXPIRES, StatusName
from engine.model.weapons import WeaponForm
from engine.places import find_square_beside_target
from engine.roc import cool, dust, grapple_state
from engine.roc.attack_forecast import build_damage_amount, format_damage_forecast
from engine.roc.config import DustEffect
from engine.roc.empower import RollResolution
from engine.roc.state import RocFightState
from engine.roc.stats import TIER_EFFECTS, DustForm, Element, TierEffect
from engine.systems.damage import Hit, apply_hit, reduce_monster_health
from engine.systems.damage_forecast import (
    DamageForecast,
    forecast_damage,
    get_damage_mitigation,
    get_damage_to_defeat,
)
from engine.systems.dust_affinity import get_weakness_dice
from engine.systems.movement import move_entity
from engine.systems.status_effects import apply_status, remove_status
from engine.systems.targeting import is_untouchable
from engine.systems.weapon_properties import is_melee_hit_in_contact, schedule_weapon_property

AttackType = Literal["melee", "ranged", "thrown", "unarmed", "semblance", "phial", "throw"]
WEAPON_FORMS: frozendict[AttackType, WeaponForm] = frozendict(
    {"melee": "melee", "thrown": "melee", "ranged": "ranged"}
)
# A thrown weapon has no family property.
FAMILY_FORMS: frozendict[AttackType, WeaponForm] = frozendict({"melee": "melee", "ranged": "ranged"})
TIER_STATUSES: frozendict[TierEffect, StatusName] = frozendict(
    {
        "stagger": "staggered",
        "confuse": "confused",
        "cripple": "crippled",
        "cleave": "cleaved",
        "stun": "stunned",
    }
)
_TIER_DESCRIPTIONS: frozendict[TierEffect, str] = frozendict(
    {
        "stagger": "one action fewer",
        "confuse": "Special -{n}",
        "cripple": "Attack -{n} for good",
        "cleave": "Defense -{n} for good",
        "stun": "loses its turn",
        "dispatch": "Health drops to 0",
    }
)
_PERMANENT_TIER_EFFECTS = ("cripple", "cleave")


def get_attack_rule_id(attack_type: AttackType) -> str:
    return "roc.grapple.throw" if attack_type == "throw" else f"roc.attack.{attack_type}"


@frozen
class AttackResolution(RollResolution):
    """An attack whose Accuracy has been rolled.

    `dice` and `bonuses` are the damage before Cool and `picks`. `collision_target` is the enemy that a
    thrown `target` is aimed at.
    """

    tag: ClassVar[str] = "roc.blow"
    target: EntityId
    attack_type: Annotated[AttackType, override(rename="way")]
    dice: int
    bonuses: tuple[Modifier, ...]
    element: Element | None = None
    form: DustForm | None = None
    takes_complication: Annotated[bool, override(rename="dare")] = False
    collision_target: Annotated[EntityId | None, override(rename="into")] = None
    picks: tuple[TierEffect, ...] = ()

    def get_dust_effect(self, fight: RocFightState) -> DustEffect | None:
        return dust.get_dust_effect(fight, self.element, self.form)

    def count_earned_tier_picks(self, fight: RocFightState) -> int:
        """Return the number of tier picks that the margin over Defense grants."""
        config, margin = fight.config, self.total - self.required_total + 1
        return max(0, min(margin, config.tiers["dispatch"]) // config.tier_step) if self.success else 0

    def get_next_tier_margin(self, fight: RocFightState) -> int:
        """Return the margin of the next pick (highest first), or 0 if no pick remains."""
        return (self.count_earned_tier_picks(fight) - len(self.picks)) * fight.config.tier_step

    def get_next_better_roll_threshold(self, fight: RocFightState) -> tuple[int, str] | None:
        if not self.success:
            return self.required_total, "to hit"
        margin = (self.count_earned_tier_picks(fight) + 1) * fight.config.tier_step
        return (
            (self.required_total - 1 + margin, f"a +{margin} pick")
            if margin <= fight.config.tiers["dispatch"]
            else None
        )

    def list_targets(self, fight: RocFightState) -> list[EntityId]:
        is_collateral = "collateral" in self.picks
        return [
            self.target,
            *(dust.list_collateral_targets(fight, self.actor, self.target) if is_collateral else ()),
        ]

    def count_damage_dice(self, fight: RocFightState) -> int:
        critical = self.picks.count("critical") * fight.stat_blocks[self.target].critical
        return (
            self.dice
            + fight.get_cool(self.actor)
            + critical
            + get_weakness_dice(fight, self.target, self.element)
        )

    def get_damage(self, fight: RocFightState) -> Amount:
        effect, flat = self.get_dust_effect(fight), sum([bonus.value for bonus in self.bonuses])
        return build_damage_amount(
            self.count_damage_dice(fight),
            flat,
            effect.per_die if effect else 0,
            maximized="maximize" in self.picks,
        )

    def forecast_damage(self, fight: RocFightState, victim: EntityId) -> DamageForecast:
        damage_to_defeat = get_damage_to_defeat(fight, victim)
        if "dispatch" in self.picks:
            return DamageForecast(damage_to_defeat, damage_to_defeat, 1.0)
        return forecast_damage(
            (self.get_damage(fight),),
            get_damage_mitigation(
                fight, victim, is_area=victim != self.target, form=WEAPON_FORMS.get(self.attack_type)
            ),
            damage_to_defeat,
        )

    def add_tier_picks(self, *picks: TierEffect) -> AttackResolution:
        return AttackResolution(
            self.actor,
            self.total,
            self.required_total,
            natural=self.natural,
            target=self.target,
            attack_type=self.attack_type,
            dice=self.dice,
            bonuses=self.bonuses,
            element=self.element,
            form=self.form,
            takes_complication=self.takes_complication,
            collision_target=self.collision_target,
            picks=self.picks + picks,
        )

    def get_tier_pick_error(self, fight: RocFightState, pick: TierEffect) -> str | None:
        margin, effect = fight.config.tiers[pick], self.get_dust_effect(fight)
        if pick == "collateral" and effect and effect.name == "explosive":
            margin = fight.config.tier_step
        if margin > self.get_next_tier_margin(fight):
            return f"needs a +{margin} pick"
        if pick != "critical" and pick in self.picks:
            return "already picked"
        if pick == "collateral" and not dust.list_collateral_targets(fight, self.actor, self.target):
            return "no enemy beside it with Defense as low"
        return None

    def _can_maximize_splash(self, fight: RocFightState) -> bool:
        effect = self.get_dust_effect(fight)
        return bool(
            effect
            and effect.splash
            and not self.get_tier_pick_error(fight, "maximize")
            and dust.list_secondary_targets(fight, self.actor, effect, target=self.target)
        )

    def _are_remaining_picks_irrelevant(self, fight: RocFightState) -> bool:
        """Return whether no remaining pick can matter: all targets fall, and no other entity is damaged."""
        if any(self.forecast_damage(fight, victim).defeat_chance < 1 for victim in self.list_targets(fight)):
            return False
        if self.collision_target is not None or self._can_maximize_splash(fight):
            return False
        return bool(self.get_tier_pick_error(fight, "collateral"))

    def execute_step(self, fight: RocFightState, context: ActionContext) -> None:
        if not fight.is_active(self.target) or is_untouchable(fight, self.target):
            return
        if self.get_next_tier_margin(fight) and not self._are_remaining_picks_irrelevant(fight):
            fight.push_steps(TierPrompt(self.actor, self))
            return
        entity_id, effect, activation = self.actor, self.get_dust_effect(fight), None
        victims = self.list_targets(fight)
        if self.success:
            schedule_weapon_property(
                fight, entity_id, self.target, FAMILY_FORMS.get(self.attack_type), is_hit=True
            )
        if effect:
            secondary_targets = dust.list_secondary_targets(fight, entity_id, effect, target=self.target)
            activation = dust.DustActivation(
                fight,
                context,
                entity_id,
                effect=effect,
                centre=fight.get_nearest_footprint_square(self.target, fight.at.get(entity_id, 0)),
                targets=victims,
                secondary_targets=secondary_targets,
                is_maximized="maximize" in self.picks,
            )
        if self.success:
            self._apply_damage_and_effects(fight, context, victims, activation=activation)
        if activation:
            activation.apply_dust_to_user()

    def _roll_hit_damage(self, fight: RocFightState, context: ActionContext) -> Hit:
        dice_count, effect, bonuses = self.count_damage_dice(fight), self.get_dust_effect(fight), self.bonuses
        if effect and effect.per_die and dice_count:
            bonuses += (Modifier(effect.name, effect.per_die * dice_count, effect.rule),)
        # Dispatch needs no dice, except for the damage to a throw's collision target.
        is_maximized = "maximize" in self.picks or ("dispatch" in self.picks and self.attack_type != "throw")
        faces = (6,) * dice_count if is_maximized else context.roll_d6s(dice_count)
        related_rules: tuple[str, ...] = (
            ("roc.attack", "roc.cool") if fight.get_cool(self.actor) else ("roc.attack",)
        )
        if get_weakness_dice(fight, self.target, self.element):
            related_rules += ("house.weaknesses",)
        family = fight.loadouts[self.actor].get_weapon_family(FAMILY_FORMS.get(self.attack_type))
        is_melee = (
            self.attack_type in ("melee", "unarmed")
            and not (effect and effect.further)
            and is_melee_hit_in_contact(fight, family, self.actor, self.target)
        )
        return Hit(
            get_attack_rule_id(self.attack_type),
            self.actor,
            faces,
            modifiers=bonuses,
            is_melee=is_melee,
            is_area=False,
            related_rules=related_rules,
            form=WEAPON_FORMS.get(self.attack_type),
        )

    def _apply_damage_and_effects(
        self,
        fight: RocFightState,
        context: ActionContext,
        victims: list[EntityId],
        activation: dust.DustActivation | None,
    ) -> None:
        entity_id, target = self.actor, self.target
        cool_source = cool.find_cool_source_earned_by_hit(
            fight,
            entity_id,
            target,
            takes_complication=self.takes_complication,
            is_crossfire=len(victims) > 1 or self.collision_target is not None,
        )
        hit = self._roll_hit_damage(fight, context)
        for victim in victims:
            if "dispatch" in self.picks:
                _apply_instant_defeat_tier(fight, context, entity_id, victim=victim)
            elif victim == target:
                apply_hit(fight, context, victim, hit=hit)
            else:
                apply_hit(
                    fight,
                    context,
                    victim,
                    hit=evolve(hit, rule="roc.tier.collateral", is_melee=False, is_area=True),
                )
            if "weakened" in fight.statuses[victim] and fight.is_monster(victim):
                remove_status(fight, victim, "weakened")
        if cool_source:
            cool.award_cool(fight, context, entity_id, kind=cool_source)
        if self.picks or activation or self.attack_type == "throw":
            with cool.track_tandem_setups(fight, entity_id):
                if self.attack_type == "throw":
                    self._resolve_throw(fight, context, hit)
                self._apply_tier_statuses(fight, context, victims)
                if activation:
                    activation.apply_dust_to_targets()
        margin = self.total - self.required_total + 1
        if margin >= fight.config.pun_margin or not all(map(fight.is_active, victims)):
            cool.grant_pun_opportunity(fight, entity_id)

    def _apply_tier_statuses(
        self, fight: RocFightState, context: ActionContext, victims: list[EntityId]
    ) -> None:
        for pick in self.picks:
            for victim in victims if pick in TIER_STATUSES else ():
                if (dust_statuses := fight.dust_statuses.get(victim)) and TIER_STATUSES[
                    pick
                ] in dust_statuses.statuses:
                    del fight.dust_statuses[victim]  # a later Dust effect must not remove this status
                until = NEVER_EXPIRES if pick in _PERMANENT_TIER_EFFECTS else None
                apply_status(
                    fight,
                    context,
                    f"roc.tier.{pick}",
                    entity_id=victim,
                    status=TIER_STATUSES[pick],
                    until=until,
                    source=self.actor,
                )

    def _resolve_throw(self, fight: RocFightState, context: ActionContext, hit: Hit) -> None:
        entity_id, foe, collided_entity = self.actor, self.target, self.collision_target
        grapple_state.release_grapple(fight, context, entity_id)
        if fight.is_active(foe) and fight.is_active(entity_id):
            if collided_entity is None:
                collided_entity = dust.apply_knockback(
                    fight, context, hit.rule, entity_id=entity_id, foe=foe, verb="is thrown"
                )
            elif collided_entity in fight.at:
                destination = find_square_beside_target(fight, foe, collided_entity)
                move_entity(
                    fight,
                    context,
                    hit.rule,
                    entity_id=foe,
                    destination=fight.at[foe] if destination is None else destination,
                    verb="is thrown",
                )
        if (
            collided_entity is not None
            and collided_entity in fight.get_enemies(entity_id)
            and apply_hit(fight, context, collided_entity, hit=hit)
        ):
            cool.award_cool(fight, context, entity_id, kind="crossfire")


def _apply_instant_defeat_tier(
    fight: RocFightState, context: ActionContext, entity_id: EntityId, victim: EntityId
) -> None:
    damage_to_defeat = fight.aura[victim] + fight.health[victim]
    context.emit_event(
        DamageEvent(
            "roc.tier.dispatch",
            victim,
            entity_id,
            amount=damage_to_defeat,
            modifiers=(Modifier("dispatch", damage_to_defeat),),
        )
    )
    if fight.is_monster(victim):
        reduce_monster_health(fight, context, victim, amount=damage_to_defeat)
    else:
        fight.rules.damage_character(fight, context, victim, amount=damage_to_defeat, source=entity_id)
    fight.rules.handle_entity_damaged(fight, context, victim, source=entity_id)


@frozen
class TierPrompt(Prompt[RocFightState]):
    tag: ClassVar[str] = "roc.ask-tier"
    question_kind: ClassVar[str] = "tier"
    resolution: Annotated[AttackResolution, override(rename="blow")]

    def list_legal_tier_picks(self, fight: RocFightState) -> list[TierEffect]:
        return [pick for pick in TIER_EFFECTS if not self.resolution.get_tier_pick_error(fight, pick)]

    def get_default_action(self, fight: RocFightState) -> Action:
        return PickTierAction(self.actor, "critical")


@frozen
class PickTierAction(Action[RocFightState]):
    tag: ClassVar[str] = "roc.tier"
    question_kind: ClassVar[str] = "tier"
    pick: TierEffect

    def get_validation_error(self, fight: RocFightState) -> str | None:
        return (
            fight.get_prompt(TierPrompt).resolution.get_tier_pick_error(fight, self.pick)
            if self.pick in TIER_EFFECTS
            else "no such pick"
        )

    def execute_action(self, fight: RocFightState, context: ActionContext) -> None:
        resolution = fight.get_prompt(TierPrompt, pop=True).resolution
        detail = f"+{resolution.get_next_tier_margin(fight)}: {self.pick.capitalize()}"
        context.emit_event(
            MessageEvent(
                f"roc.tier.{self.pick}", "{detail}.", detail=detail, also=("roc.tier",), is_consequence=True
            )
        )
        fight.push_steps(resolution.add_tier_picks(self.pick))

    def build_preview(self, fight: RocFightState) -> ActionPreview:
        pick, pending_resolution = self.pick, fight.get_prompt(TierPrompt).resolution
        resolution = pending_resolution.add_tier_picks(pick)
        forecast = resolution.forecast_damage(fight, resolution.target)
        damage_text = format_damage_forecast(
            resolution.get_damage(fight), forecast, is_part=resolution.target in fight.parts
        )
        victims = resolution.list_targets(fight)
        outcome = _TIER_DESCRIPTIONS.get(pick, damage_text).format(n=fight.config.penalty)
        is_collateral = pick == "collateral"
        earns_cool = is_collateral and cool.can_earn_cool(fight, self.actor, "crossfire")
        has_status = TIER_STATUSES.get(pick) in fight.statuses[resolution.target]
        warning = f"It is already {TIER_STATUSES[pick]}." if has_status else ""
        if pick == "stun" and "wary" in fight.statuses[resolution.target]:
            warning = "It is relentless, and will shake off this stun."
        return ActionPreview(
            pick.capitalize(),
            f"roc.tier.{pick}",
            cost=f"a +{pending_resolution.get_next_tier_margin(fight)} pick",
            outcome=f"hits {len(victims) - 1} more" if is_collateral else outcome,
            detail=f"Damage with this pick: {damage_text}",
            warning=warning,
            badges=cool.COOL_BADGE if earns_cool else (),
            target=resolution.target,
            squares=sum(fight.get_footprint(victim) for victim in victims[1:]),
            default_answer="" if warning else pick,
        )
