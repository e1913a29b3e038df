"""`DangerReport`: every threat and forecast of one state, computed on demand and cached."""

from functools import cached_property
from math import isclose
from typing import Literal

from attrs import frozen

from engine.dice.sources import MedianDice
from engine.flow import check
from engine.grid.bitboard import Square, SquareMask, contains_square
from engine.grid.pathfinding import trace_path
from engine.model.action_context import ActionContext
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.offers import simulate_action_success
from engine.presentation.danger.enemy_turn import (
    ActionChooser,
    IncomingAttack,
    TurnForecast,
    forecast_enemy_turn,
)
from engine.presentation.danger.threats import can_attack_next_turn, compute_threat_mask
from engine.presentation.danger.vitals_distribution import VitalsRules
from engine.presentation.entity_text import IntentPreview, build_intent_preview
from engine.presentation.menus import SquarePicker
from engine.presentation.presenter import PlainAttack, get_presenter
from engine.systems.common_actions import RetreatAction
from engine.systems.damage import reduce_monster_health

MIN_FORECAST_KILL_CHANCE = 0.05
type OptionCondition = Literal["always", "success", "kill", "break"]


@frozen
class IntentOverlay:
    """The geometry of an intent: `foe` moves from `source` to `landing` and acts on `target_square`.

    `preview.squares` is the area. `follow_ups` are the undeclared attacks that it will probably make.
    """

    foe: EntityId
    preview: IntentPreview
    source: Square
    landing: Square
    target_square: Square | None
    follow_ups: tuple[IncomingAttack, ...]


@frozen
class OptionForecast:
    """The `forecast` after an option, given that `condition` holds, which has the probability `odds`."""

    forecast: TurnForecast
    condition: OptionCondition
    odds: float
    prevented_damage: float  # the decrease of the team's mean damage; negative for an increase


@frozen
class SquareForecast:
    """A hero's situation on a square.

    `path` runs from the hero's square to it, and is empty if no move reaches it. `cost` is the move's, as
    its menu row shows it. `attacks` has the hero's plain attack on each enemy in reach without another move.
    """

    path: tuple[Square, ...]
    cost: str
    attackers: tuple[EntityId, ...]
    attacks: frozendict[EntityId, PlainAttack]
    forecast: TurnForecast


class DangerReport:
    """The danger to `faction` in a copy of `fight`. Create a new report when the fight changes.

    `choose_action` predicts the enemies' undeclared actions. Pass one `vitals_rules` for a whole fight.
    """

    def __init__(
        self,
        fight: FightState,
        faction: int,
        choose_action: ActionChooser,
        vitals_rules: VitalsRules | None = None,
    ) -> None:
        self.fight, self.faction = fight.clone_state(), faction
        self._choose_action, self._vitals_rules = choose_action, vitals_rules or VitalsRules()
        self._threat_masks: dict[EntityId, SquareMask] = {}
        self._option_forecasts: dict[Action, OptionForecast | None] = {}
        self._square_forecasts: dict[tuple[EntityId, Square], SquareForecast | None] = {}
        self._square_pickers: dict[EntityId, SquarePicker | None] = {}

    def _forecast_enemy_turn_from_state(self, fight: FightState) -> TurnForecast:
        return forecast_enemy_turn(fight, self.faction, self._choose_action, self._vitals_rules)

    @cached_property
    def forecast(self) -> TurnForecast:
        """The forecast if the team does nothing more in this turn."""
        return self._forecast_enemy_turn_from_state(self.fight)

    @cached_property
    def foes(self) -> tuple[EntityId, ...]:
        fight = self.fight
        return tuple(
            foe
            for foe in fight.at
            if fight.is_active(foe) and foe not in fight.parts and fight.get_faction(foe) != self.faction
        )

    @cached_property
    def intents(self) -> tuple[IntentOverlay, ...]:
        return tuple(filter(None, map(self._build_intent_overlay, self.foes)))

    def _build_intent_overlay(self, foe: EntityId) -> IntentOverlay | None:
        fight = self.fight
        if (preview := build_intent_preview(fight, foe)) is None:
            return None
        intent, source = fight.intents[foe], fight.at[foe]
        attacks = self.forecast.list_attacks_by_attacker(foe)
        if attacks and attacks[0].origin is not None and (attacks[0].is_declared or intent.ability is None):
            landing = attacks[0].origin
        else:
            landing = self.forecast.end_squares.get(foe, source) if intent.ability is None else source
        target_square = intent.aim_square
        if target_square is None and preview.target is not None:
            target_square = fight.at.get(preview.target)
        follow_ups = tuple(attack for attack in attacks if not attack.is_declared)
        return IntentOverlay(foe, preview, source, landing, target_square, follow_ups)

    def get_threat_mask(self, foe: EntityId | None = None) -> SquareMask:
        """Return the squares that `foe`, or any enemy if it is None, can hit in its coming turn."""
        mask = 0
        for entity_id in self.foes:
            if foe in (None, entity_id):
                if entity_id not in self._threat_masks:
                    self._threat_masks[entity_id] = compute_threat_mask(self.fight, entity_id)
                mask |= self._threat_masks[entity_id]
        return mask

    def list_possible_attackers(self, hero: EntityId) -> tuple[EntityId, ...]:
        """Return every enemy that could attack `hero`, including those predicted to choose another."""
        return _list_foes_able_to_attack(self.fight, hero)

    def forecast_danger_after_action(self, action: Action) -> OptionForecast | None:
        """Return the forecast after `action`, or None if it is illegal, a retreat or in an enemy's turn."""
        if action not in self._option_forecasts:
            self._option_forecasts[action] = self._compute_danger_after_action(action)
        return self._option_forecasts[action]

    def _compute_danger_after_action(self, action: Action) -> OptionForecast | None:
        fight = self.fight
        if (
            check(fight, action)
            or isinstance(action, RetreatAction)
            or fight.sides[fight.active_side].faction != self.faction
        ):
            return None
        preview, next_state = action.build_preview(fight), simulate_action_success(fight, action)
        odds = 1.0 if preview.odds is None else preview.odds
        condition: OptionCondition = "always" if odds == 1 else "success"
        target = preview.target
        if preview.kill_chance and target is not None and fight.is_monster(target):
            if preview.kill_chance >= MIN_FORECAST_KILL_CHANCE and _is_unchanged_except_damage(
                fight, next_state, target
            ):
                reduce_monster_health(next_state, ActionContext(MedianDice()), target, fight.health[target])
            if not next_state.is_active(target):
                condition, odds = "break" if target in fight.parts else "kill", preview.kill_chance
        forecast = self._forecast_enemy_turn_from_state(next_state)
        prevented_damage = self.forecast.mean_damage - forecast.mean_damage
        if self._is_forecast_change_due_to_move(action, preview.approach_square, forecast):
            condition, odds = "always", 1.0
        return OptionForecast(forecast, condition, odds, prevented_damage)

    def _is_forecast_change_due_to_move(
        self, action: Action, square: Square | None, forecast: TurnForecast
    ) -> bool:
        """Whether the move of `action` to `square` explains `forecast`, so that the roll is irrelevant."""
        if square is None or not action.is_attack or forecast.mean_damage == self.forecast.mean_damage:
            return False
        if forecast.mean_damage > self.forecast.mean_damage:
            return True
        moved_state = self.fight.clone_state()
        moved_state.set_position(action.actor, square)
        return isclose(self._forecast_enemy_turn_from_state(moved_state).mean_damage, forecast.mean_damage)

    def forecast_danger_on_square(self, hero: EntityId, square: Square) -> SquareForecast | None:
        """Return the situation of the active `hero` on `square`, or None if the hero cannot stand there."""
        if (hero, square) not in self._square_forecasts:
            self._square_forecasts[hero, square] = self._compute_danger_on_square(hero, square)
        return self._square_forecasts[hero, square]

    def _compute_danger_on_square(self, hero: EntityId, square: Square) -> SquareForecast | None:
        fight, presenter = self.fight, get_presenter(self.fight)
        if not contains_square(fight.get_vacant_squares(hero) | 1 << fight.at[hero], square):
            return None
        if hero not in self._square_pickers:
            self._square_pickers[hero] = presenter.build_move_menu(fight, hero).square_picker
        picker = self._square_pickers[hero]
        item = picker.build_item(square) if picker else None
        path: tuple[Square, ...] = ()
        if item and item.action and not item.disabled_reason:
            cost, next_state = item.cost, simulate_action_success(fight, item.action)
            layers, leap = presenter.get_move_flood_fill_layers(fight, hero, square)
            path = trace_path(fight.get_terrain(hero), layers, square, leap)
        else:
            cost, next_state = "", fight.clone_state()
            next_state.set_position(hero, square)
        foes = next_state.get_enemies(hero) if next_state.is_active(hero) else ()
        attacks = {
            foe: attack for foe in foes if (attack := presenter.forecast_plain_attack(next_state, hero, foe))
        }
        attackers = _list_foes_able_to_attack(next_state, hero)
        return SquareForecast(
            path, cost, attackers, frozendict(attacks), self._forecast_enemy_turn_from_state(next_state)
        )


def _list_foes_able_to_attack(fight: FightState, hero: EntityId) -> tuple[EntityId, ...]:
    foes = fight.get_enemies(hero) if fight.is_active(hero) else ()
    return tuple(foe for foe in foes if can_attack_next_turn(fight, foe, hero))


def _is_unchanged_except_damage(before: FightState, after: FightState, target: EntityId) -> bool:
    """Whether `target` is active in `after`, with the same square and statuses as in `before`."""
    return (
        after.is_active(target)
        and after.at[target] == before.at[target]
        and after.statuses[target].keys() <= before.statuses[target].keys()
    )
