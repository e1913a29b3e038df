"""The public API for playing fights from Python, with no terminal. See docs/policies.md."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from attrs import define, evolve, frozen

from ai.playtest.autoplay import assign_policies
from ai.policies.defaults import DEFAULT_POLICY
from ai.policies.registry import load_plugin_policies
from ai.policy_dispatcher import PolicyDispatcher
from content.library import ContentSources
from content.loading.packs import load_library
from engine import flow
from engine.dice.sources import SeededDice
from engine.grid.bitboard import decode_square
from engine.model.actions import TURN_QUESTION, Action, IllegalActionError, Question
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.events import Event
from engine.model.state import FightState
from engine.presentation.event_text import format_events
from engine.runner import HUMAN_CONTROLLER, FightRunner
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.common_actions import EndTurnAction
from tui.lab.simulation_config import SimulationConfig

__all__ = ["CombatantView", "HeadlessFight", "IllegalActionError", "create_fight"]


@frozen
class CombatantView:
    """A combatant at one moment. `position` is its 0-based column and row, or None if it is off the map."""

    id: EntityId
    name: str
    is_team: bool
    is_active: bool
    aura: int
    health: int
    position: tuple[int, int] | None
    statuses: tuple[str, ...]


@define(eq=False)
class HeadlessFight:
    """A fight that waits whenever the team must decide. A policy answers for the foes."""

    _runner: FightRunner
    _dispatcher: PolicyDispatcher

    @property
    def state(self) -> FightState:
        """The live state, as a policy receives it. Do not mutate it."""
        return self._runner.fight

    @property
    def question(self) -> Question | None:
        """What the team must answer, or None if the fight is over."""
        pending = self._runner.get_pending_question()
        return pending[1] if pending else None

    @property
    def result(self) -> str | None:
        """`Victory`, `Defeat` or `Draw`, or None while the fight lasts."""
        return self.state.outcome.result if self.state.outcome else None

    def list_actions(self) -> list[Action]:
        """Return legal candidates, `tactician`'s choice first. They are not every legal action."""
        if (question := self.question) is None:
            return []
        ideas = sorted(self._dispatcher.tactics.ideas(self.state, question), key=lambda idea: -idea.score)
        choice = self._dispatcher.choose_idea(DEFAULT_POLICY, self.state, question)
        actions = [idea.action for idea in (choice, *ideas)]
        if question.kind == TURN_QUESTION:
            actions += map(EndTurnAction, question.actors)
        return [action for action in dict.fromkeys(actions) if not flow.check(self.state, action)]

    def apply_action(self, action: Action) -> list[Event]:
        """Apply `action`, play the foes up to the team's next question, and return all the events.

        An illegal `action` raises `IllegalActionError` and changes nothing.
        """
        return self._runner.apply_action(action) + self._play_foe_turns()

    def _play_foe_turns(self) -> list[Event]:
        events: list[Event] = []
        while (pending := self._runner.get_pending_question()) and pending[0] != HUMAN_CONTROLLER:
            idea = self._dispatcher.choose_idea(pending[0], self.state, pending[1])
            events += self._runner.apply_action(idea.action)
        return events

    def clone(self, dice_seed: int | None = None) -> HeadlessFight:
        """Return an independent copy. Without `dice_seed`, it will roll the same dice as this fight."""
        runner, state = self._runner, self.state.clone_state()
        dice = (
            SeededDice(runner.dice.seed, runner.dice.roll_count)
            if dice_seed is None
            else SeededDice(dice_seed)
        )
        return HeadlessFight(
            evolve(runner, fight=state, dice=dice, action_history=list(runner.action_history)),
            self._dispatcher.clone_dispatcher(state),
        )

    def list_combatants(self) -> list[CombatantView]:
        state = self.state
        return [
            CombatantView(
                entity_id,
                profile.name,
                is_team=state.get_faction(entity_id) == PLAYER_FACTION,
                is_active=state.is_active(entity_id),
                aura=state.aura[entity_id],
                health=state.health[entity_id],
                position=decode_square(state.at[entity_id]) if entity_id in state.at else None,
                statuses=tuple(state.statuses[entity_id]),
            )
            for entity_id, profile in state.profiles.items()
        ]

    def describe_action(self, action: Action) -> str:
        """Return the actor's name and the menu label of the legal `action`."""
        return f"{self.state.get_name(action.actor)}: {action.build_preview(self.state).label}"

    def describe_events(self, events: Iterable[Event]) -> list[str]:
        """Return the log lines of `events`."""
        return [line.text for line in format_events(self.state, events)]


def create_fight(
    encounter: str | None = None,
    *,
    rules: str = "d6",
    seed: int = 0,
    foe_ai: str = DEFAULT_POLICY,
    packs: Iterable[str | PathLike[str]] = (),
    settings: Mapping[str, object] = frozendict(),
) -> HeadlessFight:
    """Start the fight that `remnant skirmish` starts with these arguments, without the installed packs.

    `settings` takes the keys of `--versus` that describe a fight, such as `level` or `foes.ursa.health`.
    An unknown name or an invalid value raises `ContentError`, and a failing `foe_ai` raises `PolicyError`.
    """
    library = load_library(ContentSources(None, tuple(map(Path, packs))), strict=True)
    config = SimulationConfig(library, SkirmishConfig(library.rules[rules].id, seed, encounter))
    for key, value in {"foe-ai": foe_ai, **settings}.items():
        config = config.apply_override(key, str(value))
    scenario = config.build_scenario(seed)
    runner, _ = FightRunner.start_fight(
        config.library.rules[config.skirmish.rules],
        scenario,
        seed,
        assign_policies(scenario, HUMAN_CONTROLLER, config.foe_ai),
        keeps_snapshots=False,
    )
    fight = HeadlessFight(runner, PolicyDispatcher(runner.fight, seed, load_plugin_policies(config.foe_ai)))
    fight._play_foe_turns()
    return fight
