"""`FightRunner`: a fight with its controllers, seeded dice, undo stack and action history."""

from typing import Annotated, Any

from attrs import Factory, define, field, frozen
from cattrs import override

from engine import flow
from engine.dice.sources import SeededDice
from engine.model.action_context import ActionContext
from engine.model.actions import TURN_QUESTION, Action, Question
from engine.model.entities import EntityId
from engine.model.events import Event
from engine.model.replay_frames import Frame
from engine.model.ruleset import CombatRules
from engine.model.scenario import Scenario
from engine.model.state import FightState

HUMAN_CONTROLLER = "person"
OwnerId = int  # identifies one player of a shared fight


@frozen
class Snapshot:
    """A fight state, with the number of dice rolled and actions applied up to it."""

    fight: FightState
    roll_count: Annotated[int, override(rename="rolls")]
    action_count: Annotated[int, override(rename="answers")]


@define(eq=False)
class FightRunner:
    """Runs a fight. `controllers` maps each entity to a policy name or `HUMAN_CONTROLLER`.

    The rules let a side act in any order. The runner asks humans first, after any `prioritized_teammates`.
    `action_start_snapshot` is the state before the partly resolved action; it and `undo_stack` are kept only
    if `keeps_snapshots`. `origin` is the state that the runner was created with, and `earlier_frames` precede
    it if it came from a replay. Neither of those two is saved, nor is `allows_undo`.

    In a shared fight, `owners` maps each claimed entity to its player, even while a policy controls it. At
    one keyboard it is empty, and every entity's owner is None. `undo_stack` holds only `undo_owner`'s
    actions.
    """

    fight: FightState
    dice: SeededDice
    controllers: dict[EntityId, str]
    keeps_snapshots: bool = True
    action_history: list[Action] = Factory(list)
    prioritized_teammates: tuple[EntityId, ...] = ()
    action_start_snapshot: Snapshot | None = None
    undo_stack: list[Snapshot] = Factory(list)
    earlier_frames: tuple[Frame, ...] = field(default=(), kw_only=True)
    allows_undo: bool = field(default=True, kw_only=True)
    owners: dict[EntityId, OwnerId] = field(factory=dict, kw_only=True)
    undo_owner: OwnerId | None = field(default=None, init=False)
    origin: Snapshot = field(init=False)

    def __attrs_post_init__(self) -> None:
        self.origin = Snapshot(self.fight.clone_state(), self.dice.roll_count, len(self.action_history))

    @classmethod
    def start_fight(
        cls,
        rules: CombatRules[Any],
        scenario: Scenario,
        seed: int,
        controllers: dict[EntityId, str],
        *,
        keeps_snapshots: bool = True,
    ) -> tuple[FightRunner, list[Event]]:
        dice = SeededDice(seed)
        context = ActionContext(dice)
        fight = flow.start_fight(rules, scenario, context)
        return cls(fight, dice, controllers, keeps_snapshots=keeps_snapshots), context.events

    def get_pending_question(self) -> tuple[str, Question] | None:
        """Return the controller that must answer now, and the question restricted to its actors."""
        question, controllers = self.fight.question, self.controllers
        if question is None:
            return None
        actors = question.actors
        controller = controllers[actors[0]]
        for entity_id in actors:
            if controllers[entity_id] != controller or self.prioritized_teammates:
                break
        else:
            return controller, question
        prioritized_actors = (
            [
                entity_id
                for entity_id in actors
                if entity_id in self.prioritized_teammates and controllers[entity_id] != HUMAN_CONTROLLER
            ]
            if self.prioritized_teammates
            else ()
        )
        candidates = prioritized_actors or actors
        candidate_controllers = [controllers[entity_id] for entity_id in candidates]
        controller = (
            HUMAN_CONTROLLER if HUMAN_CONTROLLER in candidate_controllers else candidate_controllers[0]
        )
        if candidate_controllers.count(controller) == len(actors):
            return controller, question
        return controller, Question(
            TURN_QUESTION,
            tuple([entity_id for entity_id in candidates if controllers[entity_id] == controller]),
        )

    def is_controlled_by_player(self, entity_id: EntityId, owner: OwnerId | None) -> bool:
        return self.controllers.get(entity_id) == HUMAN_CONTROLLER and self.owners.get(entity_id) == owner

    def get_question_for_player(self, owner: OwnerId | None) -> Question | None:
        """Return the pending question restricted to the actors that `owner` plays, or None if none is."""
        pending = self.get_pending_question()
        if pending is None:
            return None
        actors = tuple([actor for actor in pending[1].actors if self.is_controlled_by_player(actor, owner)])
        return Question(pending[1].kind, actors) if actors else None

    def apply_action(self, action: Action) -> list[Event]:
        """Apply `action` and return its events, or raise `IllegalActionError` and change nothing."""
        fight, context, turn = self.fight, ActionContext(self.dice), self.fight.turn
        snapshot = (
            Snapshot(fight.clone_state(), self.dice.roll_count, len(self.action_history))
            if self.keeps_snapshots
            else None
        )
        flow.apply_action(fight, action, context)
        self.action_history.append(action)
        if fight.turn != turn:
            self.prioritized_teammates = ()
        if snapshot:
            if not fight.stack:
                self.action_start_snapshot = None
            elif not snapshot.fight.stack:
                self.action_start_snapshot = snapshot
            if self.dice.roll_count != snapshot.roll_count or fight.outcome or not self.allows_undo:
                self.undo_stack.clear()
            elif self.controllers[action.actor] == HUMAN_CONTROLLER:
                self._record_undo_point(snapshot, self.owners.get(action.actor))
        return context.events

    def _record_undo_point(self, snapshot: Snapshot, owner: OwnerId | None) -> None:
        """Any decision of `owner`, even an answer to a prompt, makes those of other players final."""
        if owner != self.undo_owner:
            self.undo_stack.clear()
            self.undo_owner = owner
        if not snapshot.fight.stack:
            self.undo_stack.append(snapshot)

    def undo_action(self) -> bool:
        """Revert the last human action and all later ones. Return False if none followed the last roll."""
        if not self.undo_stack:
            return False
        snapshot = self.undo_stack.pop()
        self.fight, self.prioritized_teammates, self.action_start_snapshot = snapshot.fight, (), None
        del self.action_history[snapshot.action_count :]
        return True

    def copy_fight_progress_from(self, source: FightRunner) -> None:
        """Continue from the state of `source`, which is a restored copy of the same fight."""
        self.fight, self.dice, self.origin = source.fight, source.dice, source.origin
        self.controllers, self.owners = source.controllers, source.owners
        self.action_history, self.prioritized_teammates = source.action_history, source.prioritized_teammates
        self.action_start_snapshot, self.undo_stack = source.action_start_snapshot, source.undo_stack

    def transfer_human_control(self) -> EntityId | None:
        """If all of a player's entities in a faction are defeated, give them a free ally and return it."""
        fight = self.fight
        for entity_id, controller in self.controllers.items():
            if controller == HUMAN_CONTROLLER and entity_id in fight.defeat_states and not fight.outcome:
                allies = [
                    ally
                    for ally in fight.get_allies(entity_id)
                    if ally != fight.objective.protected_entity and ally not in fight.objective.targets
                ]
                owner = self.owners.get(entity_id)
                free_allies = [ally for ally in allies if ally not in self.owners]
                if free_allies and not any(self.is_controlled_by_player(ally, owner) for ally in allies):
                    self.controllers[free_allies[0]] = HUMAN_CONTROLLER
                    if owner is not None:
                        self.owners[free_allies[0]] = owner
                    return free_allies[0]
        return None
