"""Defense rolls against a stat block's attacks and specials."""

from typing import Annotated, ClassVar

from attrs import evolve, frozen
from cattrs import override

from engine.dice.rolls import Modifier, Roll, format_percent
from engine.grid.bitboard import Square
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview, Prompt, Step
from engine.model.entities import EntityId
from engine.model.events import DamageEvent, MessageEvent
from engine.roc.attack import get_semblance_use_error
from engine.roc.checks import (
    BOOST_TERMS,
    build_check_roll,
    get_capacity_error,
    get_skill_attributes,
    resolve_check,
    spend_capacity,
)
from engine.roc.defense_reaction import ReactionPrompt
from engine.roc.empower import format_last_aura_warning, pay_aura_cost
from engine.roc.foe_thresholds import (
    STATUS_RULE_ID,
    ModifierTerm,
    get_defense_threshold,
    get_offense_threshold,
)
from engine.roc.range_and_cover import has_cover
from engine.roc.state import RocFightState
from engine.roc.stats import DEFENSE_TYPES, AttributePair, DefenseType
from engine.systems.attack_statuses import get_luck_advantage
from engine.systems.damage import Hit, apply_hit, incapacitate_entity
from engine.systems.effects import apply_effects
from engine.systems.status_effects import remove_status

RULE_ID = "roc.enemy"
_DEFENSE_LABELS = frozendict({"parry": "parries", "dodge": "dodges", "resist": "resists"})


@frozen
class MonsterAttackStep(Step[RocFightState]):
    """Resolves `ability`, used by `foe` from the square `origin`, against one `victim`.

    `chill` is the amount of Chilled when the ability was used, so that it applies to every victim of a blast.
    """

    tag: ClassVar[str] = "roc.assault"
    foe: EntityId
    origin: Square
    ability: Ability
    victim: EntityId
    chill: int = 0

    def is_ranged(self, fight: RocFightState) -> bool:
        return self.ability.reach > fight.config.block_reach and self.ability.target == "foe"

    def has_target_cover(self, fight: RocFightState) -> bool:
        return self.is_ranged(fight) and has_cover(fight, self.victim, self.origin)

    def get_damage(self, fight: RocFightState) -> int:
        """Return the damage after Chill. A stat block never rolls, so dice count as their mean."""
        flat = int(self.ability.damage.mean)
        chill = max(self.chill, fight.get_status_amount(self.foe, "chilled"))
        return max(1, flat - chill) if flat else 0

    def build_defense_roll(
        self, fight: RocFightState, pair: AttributePair, *, boost: bool = False, empower: bool = False
    ) -> Roll:
        entity_id, is_special = self.victim, bool(self.ability.roll)
        terms: tuple[ModifierTerm, ...] = BOOST_TERMS if boost else ()
        if self.has_target_cover(fight):
            terms += (("cover", fight.config.cover, "roc.range"),)
        if "exposed" in fight.statuses[entity_id]:
            terms += (("exposed", -fight.get_status_amount(entity_id, "exposed"), "roc.cool.desire"),)
        rules = (RULE_ID, "roc.skills" if is_special else "roc.defend", "roc.empower" if empower else "")
        threshold = get_offense_threshold(fight, self.foe, is_special=is_special, victim=entity_id)
        return build_check_roll(
            fight,
            entity_id,
            pair,
            threshold=threshold,
            threshold_name="Special" if is_special else "Attack",
            terms=terms,
            advantage=get_luck_advantage(fight, entity_id, self.foe)
            if fight.statuses[entity_id] or fight.statuses[self.foe]
            else 0,
            extra_dice=1 if empower else 0,
            rules=rules,
        )

    def get_defense_error(self, fight: RocFightState, defense_type: DefenseType) -> str | None:
        if defense_type == "parry":
            if self.ability.radius:
                return "not against a blast"
            return "not against a ranged attack" if self.is_ranged(fight) else None
        if defense_type == "semblance":
            return get_semblance_use_error(fight, self.victim)
        return get_capacity_error(fight, self.victim, 1) if defense_type == "dust" else None

    def list_legal_defenses(self, fight: RocFightState) -> list[DefenseType]:
        """Return the victim's legal defenses, highest bonus first."""
        return [
            defense_type
            for defense_type in fight.ranked_defenses[self.victim]
            if not self.get_defense_error(fight, defense_type)
        ]

    def get_hit_chance(self, fight: RocFightState) -> float:
        """Return the probability of a hit against the victim's best unenhanced defense."""
        if self.victim in fight.objective.targets:
            return 1
        if self.victim not in fight.sheets:  # stat blocks do not roll: the attack must exceed Defense
            attack = get_offense_threshold(
                fight, self.foe, is_special=bool(self.ability.roll), victim=self.victim
            )[0]
            return float(
                attack > get_defense_threshold(fight, self.victim, cover=self.has_target_cover(fight))[0]
            )
        if self.ability.roll:
            return 1 - self.build_defense_roll(fight, get_skill_attributes(fight, self.ability.roll)).chance
        for defense_type in fight.ranked_defenses[self.victim]:  # Dodge is always legal
            if not self.get_defense_error(fight, defense_type):
                break
        return 1 - self.build_defense_roll(fight, fight.config.defenses[defense_type]).chance

    def execute_step(self, fight: RocFightState, context: ActionContext) -> None:
        entity_id, skill = self.victim, self.ability.roll
        if not fight.is_active(entity_id):
            return
        if entity_id not in fight.sheets:
            if self.get_hit_chance(fight):
                self.apply_damage_and_effects(fight, context)
            else:
                context.emit_event(
                    MessageEvent(
                        RULE_ID,
                        "It does not get past {target}'s Defense.",
                        self.foe,
                        target=entity_id,
                        is_consequence=True,
                    )
                )
        elif not skill:
            fight.push_steps(DefensePrompt(entity_id, self))
        else:
            roll = self.build_defense_roll(fight, get_skill_attributes(fight, skill))
            label = f"rolls {skill.replace('-', ' ')}"
            roll_result = resolve_check(
                fight,
                context,
                RULE_ID,
                kind="defense",
                roll=roll,
                entity_id=entity_id,
                target=None,
                label=label,
            )
            if not roll_result.success:
                self.apply_damage_and_effects(fight, context)

    def apply_damage_and_effects(
        self, fight: RocFightState, context: ActionContext, *, costs_health: bool = False
    ) -> None:
        """Apply the hit. With `costs_health`, the victim loses 1 Health instead of taking the damage."""
        foe, entity_id, ability = self.foe, self.victim, self.ability
        base_damage, damage = int(ability.damage.mean), self.get_damage(fight)
        if costs_health:
            context.emit_event(
                DamageEvent(
                    "roc.defend.resist", entity_id, foe, amount=1, modifiers=(Modifier("to Health", 1),)
                )
            )
            reduce_character_health(fight, context, entity_id, amount=1)
            fight.rules.handle_entity_damaged(fight, context, entity_id, source=foe)
        elif damage:
            chill_modifiers = (
                (Modifier("chill", damage - base_damage, "roc.dust.chill"),) if damage < base_damage else ()
            )
            is_melee = not self.is_ranged(fight) and not ability.radius
            modifiers = (Modifier("", base_damage), *chill_modifiers)
            apply_hit(
                fight,
                context,
                entity_id,
                hit=Hit(
                    RULE_ID,
                    foe,
                    (),
                    modifiers=modifiers,
                    is_melee=is_melee,
                    is_area=ability.radius > 0,
                    related_rules=("roc.harm",),
                ),
            )
        if damage and "chilled" in fight.statuses[foe]:
            remove_status(fight, foe, "chilled")
        if ability.effects:
            effects = [
                effect for effect in ability.effects if effect.on == "target" and effect.verb != "summon"
            ]
            apply_effects(
                fight,
                context,
                ability.rule,
                user=foe,
                effects=effects,
                targets=(entity_id,),
                is_area=ability.radius > 0,
            )


def reduce_character_health(
    fight: RocFightState, context: ActionContext, entity_id: EntityId, amount: int
) -> None:
    fight.health[entity_id] = max(0, fight.health[entity_id] - amount)
    if not fight.health[entity_id]:
        incapacitate_entity(fight, context, "roc.harm", entity_id=entity_id)
        context.emit_event(
            MessageEvent(
                STATUS_RULE_ID,
                "{actor} is Helpless for the rest of the Scene.",
                entity_id,
                tone="quiet",
                is_consequence=True,
            )
        )


@frozen
class DefensePrompt(Prompt[RocFightState]):
    tag: ClassVar[str] = "roc.ask-defense"
    question_kind: ClassVar[str] = "defense"
    attack: Annotated[MonsterAttackStep, override(rename="assault")]

    def get_default_action(self, fight: RocFightState) -> Action:
        return DefendAction(
            self.actor,
            next(
                defense_type
                for defense_type in self.attack.list_legal_defenses(fight)
                if defense_type != "dust"
            ),
        )


@frozen
class DefendAction(Action[RocFightState]):
    """`is_enhanced` empowers a Semblance defense or boosts a Dust defense."""

    tag: ClassVar[str] = "roc.defend"
    question_kind: ClassVar[str] = "defense"
    defense_type: Annotated[DefenseType, override(rename="guard")]
    is_enhanced: Annotated[bool, override(rename="extra")] = False

    def get_capacity_cost(self) -> int:
        if self.defense_type != "dust":
            return 0
        return 2 if self.is_enhanced else 1

    def build_roll(self, fight: RocFightState, attack: MonsterAttackStep) -> Roll:
        defense_type, is_enhanced = self.defense_type, self.is_enhanced
        return attack.build_defense_roll(
            fight,
            fight.config.defenses[defense_type],
            boost=is_enhanced and defense_type == "dust",
            empower=is_enhanced and defense_type == "semblance",
        )

    def get_validation_error(self, fight: RocFightState) -> str | None:
        if self.defense_type not in DEFENSE_TYPES:
            return "no such defense"
        if self.is_enhanced and self.defense_type not in ("semblance", "dust"):
            return "only a Semblance or a Dust defense can be strengthened"
        error_message = fight.get_prompt(DefensePrompt).attack.get_defense_error(fight, self.defense_type)
        return error_message or get_capacity_error(fight, self.actor, self.get_capacity_cost())

    def execute_action(self, fight: RocFightState, context: ActionContext) -> None:
        entity_id, defense_type = self.actor, self.defense_type
        attack = fight.get_prompt(DefensePrompt, pop=True).attack
        rule, roll = f"roc.defend.{defense_type}", self.build_roll(fight, attack)
        spend_capacity(fight, context, rule, entity_id=entity_id, capacity=self.get_capacity_cost())
        if self.is_enhanced and defense_type == "semblance":
            pay_aura_cost(fight, context, "roc.empower", entity_id=entity_id)
            if not fight.is_active(entity_id):
                return
        label = _DEFENSE_LABELS.get(defense_type) or f"defends with {defense_type.capitalize()}"
        roll_result = resolve_check(
            fight, context, rule, kind="defense", roll=roll, entity_id=entity_id, target=None, label=label
        )
        if roll_result.success:
            fight.push_steps(
                ReactionPrompt(
                    entity_id,
                    attack.foe,
                    defense_type,
                    can_counter=roll_result.total - roll.threshold >= fight.config.counter,
                )
            )
        elif defense_type == "resist":
            fight.push_steps(ResistPrompt(entity_id, attack))
        else:
            attack.apply_damage_and_effects(fight, context)

    def _format_defense_benefit(self, fight: RocFightState, attack: MonsterAttackStep) -> str:
        if self.defense_type == "resist" and ResistPrompt(self.actor, attack).requires_answer(fight):
            return f"or lose 1 of {fight.health[self.actor]} Health"
        return {"parry": f"deals {fight.config.parry}", "dodge": "then a free move"}.get(
            self.defense_type, ""
        )

    def build_preview(self, fight: RocFightState) -> ActionPreview:
        defense_type, attack = self.defense_type, fight.get_prompt(DefensePrompt).attack
        roll, is_empowered = self.build_roll(fight, attack), self.is_enhanced and defense_type == "semblance"
        name = ("empowered" if is_empowered else "boosted Dust") if self.is_enhanced else defense_type
        capacity_cost = self.get_capacity_cost()
        cost = f"{capacity_cost} Capacity" if capacity_cost else "free"
        return ActionPreview(
            name[0].upper() + name[1:],
            "roc.empower" if is_empowered else f"roc.defend.{defense_type}",
            cost="1 Aura" if is_empowered else cost,
            odds=roll.chance,
            outcome=self._format_defense_benefit(fight, attack),
            detail=f"{roll}; counter "
            f"{format_percent(roll.get_success_chance_by_margin(fight.config.counter))}",
            warning=format_last_aura_warning(fight, self.actor) if is_empowered else "",
            target=attack.foe if attack.foe in fight.at else None,
            default_answer=name,
        )


@frozen
class ResistPrompt(Prompt[RocFightState]):
    """Follows a failed Resist. Requires an answer only for damage to an actor with Aura and over 1 Health."""

    tag: ClassVar[str] = "roc.ask-brace"
    question_kind: ClassVar[str] = "resist"
    attack: Annotated[MonsterAttackStep, override(rename="assault")]

    def requires_answer(self, fight: RocFightState) -> bool:
        return (
            fight.aura[self.actor] > 0 and fight.health[self.actor] > 1 and self.attack.get_damage(fight) > 0
        )

    def execute_step(self, fight: RocFightState, context: ActionContext) -> None:
        self.attack.apply_damage_and_effects(fight, context)

    def get_default_action(self, fight: RocFightState) -> Action:
        return AbsorbDamageAction(self.actor, costs_health=False)


@frozen
class AbsorbDamageAction(Action[RocFightState]):
    tag: ClassVar[str] = "roc.brace"
    question_kind: ClassVar[str] = "resist"
    costs_health: Annotated[bool, override(rename="health")]

    def execute_action(self, fight: RocFightState, context: ActionContext) -> None:
        fight.get_prompt(ResistPrompt, pop=True).attack.apply_damage_and_effects(
            fight, context, costs_health=self.costs_health
        )

    def build_preview(self, fight: RocFightState) -> ActionPreview:
        entity_id, damage = self.actor, fight.get_prompt(ResistPrompt).attack.get_damage(fight)
        preview = ActionPreview(
            f"Take {damage} on Aura",
            "roc.defend.resist",
            outcome=f"{max(0, fight.aura[entity_id] - damage)} Aura left",
            default_answer="lose Aura",
        )
        health_text = f"{fight.health[entity_id] - 1} Health left"
        return (
            evolve(preview, label="Lose 1 Health", outcome=health_text, default_answer="lose Health")
            if self.costs_health
            else preview
        )
