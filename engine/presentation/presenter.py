"""The interface through which front ends get a ruleset's menus and status panels."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from attrs import frozen

from engine.dice.amount import Amount
from engine.grid.bitboard import Square, SquareMask
from engine.model.abilities import Ability
from engine.model.actions import Action, Prompt
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.presentation.answer_options import AnswerOptions
from engine.presentation.menus import Menu
from engine.systems.monster_abilities import format_ability_details


@frozen
class Gauge:
    """A value out of a maximum. `empty_label`, such as BROKEN, replaces the numbers at 0."""

    name: str
    value: int
    maximum: int
    empty_label: str = ""


@frozen
class StatusPanel:
    """An entity's data for the status panels.

    The first of `gauges` is drawn as a bar. `summary` is one short line above the entity's menu, and
    `details` are the lines of Examine.
    """

    gauges: tuple[Gauge, ...]
    actions_left: int
    max_actions: int
    summary: str
    details: tuple[str, ...]


@frozen
class Hold:
    """A grapple on `target`. With `is_ride`, the holder moves with the target instead of pinning it."""

    target: EntityId
    is_ride: bool


@frozen
class PlainAttack:
    """A character's best attack without Dust or boosts: its hit chance, and the damage of a bare hit."""

    odds: float
    damage: Amount


class RulesPresenter[StateT: FightState = Any](ABC):
    """Builds a ruleset's menus and status panels from a state. It has no state of its own."""

    natural_labels: ClassVar[Mapping[str, str]] = frozendict()  # for the log, by `RollResult.natural`
    cool_rule_ids: ClassVar[frozenset[str]] = frozenset()  # the rules whose messages announce Cool
    # The statuses whose effect the ruleset defines. `{n}` is the amount.
    status_descriptions: ClassVar[Mapping[str, str]]
    answer_options: AnswerOptions[StateT]

    @abstractmethod
    def build_prompt_menu(self, fight: StateT, prompt: Prompt[StateT]) -> Menu:
        """Return the answers to `prompt`, which is one of the ruleset's own."""

    @abstractmethod
    def build_turn_menu(self, fight: StateT, entity_id: EntityId, target: EntityId | None) -> Menu:
        """Return a character's turn menu, aimed at `target`. `menu_for` appends the shared items."""

    def list_extra_monster_actions(self, fight: StateT, monster_id: EntityId) -> list[Action]:
        """Return the actions, other than abilities, to offer a human who controls `monster_id`."""
        return []

    @abstractmethod
    def build_move_menu(self, fight: StateT, entity_id: EntityId) -> Menu: ...

    @abstractmethod
    def build_status_panel(self, fight: StateT, entity_id: EntityId) -> StatusPanel: ...

    @abstractmethod
    def forecast_plain_attack(
        self, fight: StateT, entity_id: EntityId, target: EntityId
    ) -> PlainAttack | None:
        """Return a character's attack on `target` from its square, ignoring action costs, or None."""

    @abstractmethod
    def get_plain_attack_reach(self, fight: StateT, entity_id: EntityId) -> int:
        """Return the longest reach in feet among a character's plain attacks."""

    @abstractmethod
    def get_move_flood_fill_layers(
        self, fight: StateT, entity_id: EntityId, destination: Square
    ) -> tuple[tuple[SquareMask, ...], int]:
        """Return the flood fill layers and the leap clearance of the legal move to `destination`."""

    def format_semblance_ability(self, fight: StateT, entity_id: EntityId, ability: Ability) -> str:
        """Return the Examine text of one of the Semblance abilities of `entity_id`."""
        return format_ability_details(ability)

    def get_maintained_grapple(self, fight: StateT, entity_id: EntityId) -> Hold | None:
        """Return the grapple that `entity_id` maintains, if any."""
        return None

    @abstractmethod
    def find_dust_kind(self, fight: StateT, rule_id: str) -> str | None:
        """Return the kind of the Dust whose effect the rule `rule_id` is, or None."""

    def list_briefing_lines(self, fight: StateT) -> list[str]:
        """Return the ruleset's own reminders for the end of the briefing."""
        return []

    def get_cool(self, fight: StateT) -> int:
        return 0

    def format_header_status(self, fight: StateT) -> str:
        """Return a short ruleset-specific status for the header."""
        return ""


_PRESENTERS: dict[str, RulesPresenter] = {}


def register_presenter(rules_id: str, presenter: RulesPresenter) -> None:
    _PRESENTERS[rules_id] = presenter


def get_presenter[StateT: FightState](fight: StateT) -> RulesPresenter[StateT]:
    """Return the presenter of the ruleset that `fight` is played under."""
    return _PRESENTERS[fight.rules.id]
