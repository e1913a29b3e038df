"""Combo attacks: the lead proposes, each partner joins or declines, and the highest roll applies to all."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from attrs import evolve, frozen
from cattrs import override

from engine.d6 import dust as cartridges
from engine.d6.attack import (
    AttackAction,
    apply_weapon_hit,
    forecast_hit_damage,
    format_attack_damage_preview,
)
from engine.d6.dust import Cartridges
from engine.d6.movement import get_reachable_squares
from engine.d6.state import D6FightState
from engine.dice.rolls import compute_any_success_chance
from engine.grid.bitboard import Square, SquareMask
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview, Prompt, Step
from engine.model.entities import EntityId
from engine.model.events import MessageEvent, RollEvent
from engine.systems.reaction_previews import add_reactions_to_preview
from engine.systems.retaliation import format_retaliation_warning
from engine.systems.semblance_constructs import destroy_decoy
from engine.systems.status_effects import remove_hidden_status
from engine.systems.targeting import find_square_reaching_entity, get_enemy_target_error, get_reach_error
from engine.systems.weapon_properties import add_weapon_property_to_preview, schedule_weapon_property

RULE_ID = "d6.combo"


@frozen
class ComboPartner:
    """A teammate invited to a combo, and the square that they move to if they join."""

    entity_id: Annotated[EntityId, override(rename="who")]
    approach_square: Annotated[Square | None, override(rename="via")] = None


def plan_attack(
    fight: D6FightState, entity_id: EntityId, target: EntityId, reserved_squares: SquareMask = 0
) -> AttackAction | None:
    """Return an attack on `target` after the shortest free move, or None if there is none.

    The move does not end on any of `reserved_squares`.
    """
    if get_enemy_target_error(fight, entity_id, target) or "disarmed" in fight.statuses[entity_id]:
        return None
    reach, target_square = fight.get_active_weapon(entity_id).reach, fight.at[target]
    is_plain_target = not (fight.statuses[target] or fight.statuses[entity_id] or fight.sizes or fight.parts)
    if is_plain_target and not get_reach_error(
        fight,
        entity_id,
        fight.at[entity_id],
        target_square=target_square,
        height=fight.terrain.heights.get(target_square, 0),
        reach=reach,
    ):
        return AttackAction(entity_id, target)
    if (
        not is_plain_target
        and find_square_reaching_entity(
            fight, entity_id, 1 << fight.at[entity_id], target=target, reach=reach
        )
        is not None
    ):
        return AttackAction(entity_id, target)
    approach_square = find_square_reaching_entity(
        fight,
        entity_id,
        get_reachable_squares(fight, entity_id) & ~reserved_squares,
        target=target,
        reach=reach,
    )
    return (
        None if approach_square is None else AttackAction(entity_id, target, approach_square=approach_square)
    )


def list_combo_partner_attacks(
    fight: D6FightState, lead: AttackAction, excluded_squares: SquareMask = 0
) -> list[AttackAction]:
    """Return an attack for each teammate who can join `lead`, with distinct approach squares."""
    reserved_squares = excluded_squares | (0 if lead.approach_square is None else 1 << lead.approach_square)
    attacks = []
    for entity_id in fight.ready_entities:
        can_act = (
            entity_id != lead.actor
            and entity_id in fight.weapon_stats
            and fight.count_actions_left(entity_id) > 0
        )
        if can_act and (
            attack := plan_attack(fight, entity_id, lead.target, reserved_squares=reserved_squares)
        ):
            attacks.append(attack)
            reserved_squares |= 0 if attack.approach_square is None else 1 << attack.approach_square
    return attacks


def build_combo(lead: AttackAction, partner_attacks: Sequence[AttackAction]) -> ComboAction:
    partners = tuple([ComboPartner(attack.actor, attack.approach_square) for attack in partner_attacks])
    return ComboAction(
        lead.actor, lead.target, partners, approach_square=lead.approach_square, dust=lead.dust
    )


def get_combo_hit_chance(fight: D6FightState, attacks: Sequence[AttackAction]) -> float:
    return compute_any_success_chance(tuple([attack.build_roll(fight) for attack in attacks]))


def _build_combo_preview(fight: D6FightState, label: str, attacks: Sequence[AttackAction]) -> ActionPreview:
    target, odds = attacks[0].target, get_combo_hit_chance(fight, attacks)
    rolls = [attack.build_roll(fight) for attack in attacks]
    names = ", ".join(
        f"{fight.get_name(attack.actor)} {roll.bonus:+}" for attack, roll in zip(attacks, rolls, strict=True)
    )
    hits = tuple(attack.get_damage(fight) for attack in attacks)
    detail = f"Best 1d6 of {names} {rolls[0].threshold_text}"
    preview = ActionPreview(
        label,
        RULE_ID,
        odds=odds,
        kill_chance=odds * forecast_hit_damage(fight, hits, target).defeat_chance,
        outcome=format_attack_damage_preview(fight, hits, target, chance=odds),
        detail=detail,
        warning=format_retaliation_warning(fight, target, [attack.actor for attack in attacks]),
        target=target,
    )
    for attack, hit in zip(attacks, hits, strict=True):
        preview = add_weapon_property_to_preview(
            fight, preview, attack.actor, hit.form, attack.approach_square
        )
    return add_reactions_to_preview(fight, preview, [attack.actor for attack in attacks])


@frozen
class ComboAction(AttackAction):
    """A combo proposal. Each of `partners` may join, with or without Dust, or decline.

    The preview's odds assume that every partner joins.
    """

    tag: ClassVar[str] = "d6.combo"
    partners: tuple[ComboPartner, ...]

    def list_attacks(self) -> list[AttackAction]:
        lead = AttackAction(self.actor, self.target, approach_square=self.approach_square, dust=self.dust)
        return [
            lead,
            *(
                AttackAction(partner.entity_id, self.target, approach_square=partner.approach_square)
                for partner in self.partners
            ),
        ]

    def list_approach_moves(self) -> list[tuple[EntityId, Square]]:
        return [move for attack in self.list_attacks() for move in attack.list_approach_moves()]

    def get_validation_error(self, fight: D6FightState) -> str | None:
        lead, *partner_attacks = attacks = self.list_attacks()
        if error_message := lead.get_validation_error(fight):
            return error_message
        if not partner_attacks:
            return "no teammate can join"
        squares = [attack.approach_square for attack in attacks if attack.approach_square is not None]
        if len({attack.actor for attack in attacks}) < len(attacks) or len(set(squares)) < len(squares):
            return "each needs a place of their own"
        for attack in partner_attacks:
            if attack.actor not in fight.ready_entities:
                return "only teammates who are still acting can join"
            if error_message := attack.get_validation_error(fight):
                return f"{fight.get_name(attack.actor)}: {error_message}"
        return None

    def execute_action(self, fight: D6FightState, context: ActionContext) -> None:
        lead, *partner_attacks = self.list_attacks()
        lead.move_and_pay_costs(fight, context)
        _push_next_combo_step(fight, (lead,), tuple(partner_attacks))

    def build_base_action_preview(self, fight: D6FightState) -> ActionPreview:
        label = f"Combo ×{len(self.partners) + 1} {fight.get_name(self.target)}" if self.partners else "Combo"
        preview = _build_combo_preview(fight, label, self.list_attacks())
        partners_have_dust = any(fight.loaded.get(partner.entity_id) for partner in self.partners)
        return (
            evolve(preview, detail=f"{preview.detail}; partners may add Dust")
            if partners_have_dust
            else preview
        )


def _push_next_combo_step(
    fight: D6FightState, joined: tuple[AttackAction, ...], pending: tuple[AttackAction, ...]
) -> None:
    fight.push_steps(
        JoinComboPrompt(pending[0].actor, joined, pending) if pending else ComboResolutionStep(joined)
    )


@frozen
class JoinComboPrompt(Prompt[D6FightState]):
    """Asks the actor whether to make the attack `pending[0]`. The `joined` attacks are already paid for."""

    tag: ClassVar[str] = "d6.invitation"
    question_kind: ClassVar[str] = "join"
    joined: tuple[AttackAction, ...]
    pending: Annotated[tuple[AttackAction, ...], override(rename="unasked")]

    def get_default_action(self, fight: D6FightState) -> Action:
        return JoinComboAction(self.actor)


def get_join_combo_prompt(fight: D6FightState) -> JoinComboPrompt:
    step = fight.stack[-1]
    assert isinstance(step, JoinComboPrompt)
    return step


@frozen
class JoinComboAction(Action[D6FightState]):
    tag: ClassVar[str] = "d6.join"
    question_kind: ClassVar[str] = "join"
    dust: Cartridges = ()

    def build_attack(self, fight: D6FightState) -> AttackAction:
        proposed_attack = get_join_combo_prompt(fight).pending[0]
        return evolve(proposed_attack, dust=self.dust) if self.dust else proposed_attack

    def get_validation_error(self, fight: D6FightState) -> str | None:
        origin = self.build_attack(fight).get_origin(fight)
        return cartridges.get_dust_use_error(fight, self.actor, origin, dust=self.dust) if self.dust else None

    def execute_action(self, fight: D6FightState, context: ActionContext) -> None:
        attack, prompt = self.build_attack(fight), get_join_combo_prompt(fight)
        fight.pop_step()
        attack.move_and_pay_costs(fight, context)
        _push_next_combo_step(fight, (*prompt.joined, attack), prompt.pending[1:])

    def build_preview(self, fight: D6FightState) -> ActionPreview:
        attack, prompt = self.build_attack(fight), get_join_combo_prompt(fight)
        preview = _build_combo_preview(fight, "Join the combo", (*prompt.joined, attack, *prompt.pending[1:]))
        attack_preview = attack.build_preview(fight)
        return evolve(
            preview,
            cost=attack_preview.cost,
            badges=attack_preview.badges,
            approach_square=attack_preview.approach_square,
            squares=preview.squares | attack_preview.squares,
            default_answer="" if self.dust else "join",
        )


@frozen
class DeclineComboAction(Action[D6FightState]):
    tag: ClassVar[str] = "d6.decline"
    question_kind: ClassVar[str] = "join"

    def execute_action(self, fight: D6FightState, context: ActionContext) -> None:
        prompt = get_join_combo_prompt(fight)
        fight.pop_step()
        context.emit_event(MessageEvent(RULE_ID, "{actor} stays out of the combo.", self.actor, tone="quiet"))
        _push_next_combo_step(fight, prompt.joined, prompt.pending[1:])

    def build_preview(self, fight: D6FightState) -> ActionPreview:
        prompt = get_join_combo_prompt(fight)
        preview = _build_combo_preview(fight, "Not this time", prompt.joined + prompt.pending[1:])
        return evolve(preview, cost="free", default_answer="decline")


@frozen
class ComboResolutionStep(Step[D6FightState]):
    """Rolls `attacks` after all partners have answered. A single attack resolves as an ordinary attack."""

    tag: ClassVar[str] = "d6.volley"
    attacks: tuple[AttackAction, ...]

    def execute_step(self, fight: D6FightState, context: ActionContext) -> None:
        target = self.attacks[0].target
        if len(self.attacks) == 1:
            self.attacks[0].resolve_action_effect(fight, context)
        else:
            self._resolve_combo_rolls(fight, context, target)
        for attack in self.attacks:
            if attack.dust:
                cartridges.resolve_cartridges(
                    fight, context, attack.actor, dust=attack.dust, attack_target=target
                )

    def _resolve_combo_rolls(self, fight: D6FightState, context: ActionContext, target: EntityId) -> None:
        odds, rolls = get_combo_hit_chance(fight, self.attacks), []
        for attack in self.attacks:
            roll = attack.build_roll(fight)
            rolls.append((attack.actor, roll, context.resolve_roll(roll, attack.actor)))
            remove_hidden_status(fight, attack.actor)
        (entity_id, roll, best_result), *other_rolls = sorted(rolls, key=lambda entry: -entry[2].total)
        context.emit_event(
            RollEvent(
                RULE_ID,
                "combo",
                entity_id,
                target=target,
                label="leads the combo on",
                roll=roll,
                result=best_result,
                chance=odds,
                cool=None,
                other_rolls=tuple(other_rolls),
            )
        )
        for attack in reversed(self.attacks):
            form = fight.weapon_modes[attack.actor]
            schedule_weapon_property(fight, attack.actor, target, form, is_hit=best_result.success)
        if best_result.success and not destroy_decoy(fight, context, target, entity_id):
            for attack in self.attacks:
                apply_weapon_hit(fight, context, attack.actor, target=target, dust=attack.dust)
