"""A fixture for rule tests: a small map, combatants and scripted dice."""

from collections import deque

from attrs import evolve

from ai.policy_dispatcher import PolicyDispatcher
from content.library import load_builtin_library
from engine import flow
from engine.grid.bitboard import encode_square
from engine.grid.board import Board
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.components import Combatant, Loadout, Monster, Profile, Semblance, Weapon
from engine.model.scenario import Objective, Participant, Scenario, Side
from engine.presentation.event_text import format_events
from engine.systems.common_actions import EndTurnAction
from engine.systems.intents import DeclareIntentAction

TEST_WEAPON = Weapon("Test Piece", "blade", "rifle")


def build_character(name, stats, weak=None, strong=None, **profile):
    semblance = Semblance("Gift", "", weak or strong, strong=strong or weak) if weak or strong else None
    return Combatant(Profile(name.lower(), name, name[:2], **profile), stats, Loadout(TEST_WEAPON, semblance))


def build_monster(name, stats, *abilities: Ability, traits=None, phases=(), **profile):
    profile = Profile(name.lower(), name, name[:2].lower(), kind="grimm", **profile)
    return Combatant(profile, stats, monster=Monster(abilities, traits or {}, phases))


class ScriptedDice:
    def __init__(self):
        self.faces = deque()

    def roll_die(self, sides):
        assert self.faces, f"the rules rolled a d{sides} that the test did not script"
        face = self.faces.popleft()
        assert 1 <= face <= sides
        return face


class FightFixture:
    """A fight on `map_text`. `combatants` maps its letters to heroes (upper case) and foes (lower case).

    Entities are numbered in the order of `combatants`. A letter's square is open ground, so avoid the map
    symbols (T, P, C, E, W, x, y). The team acts first unless `opening` scripts the initiative dice or
    `ambush_side` names the other side. With `intents=False`, each monster declares only an approach.
    """

    def __init__(
        self, rules, map_text, combatants, *, opening=None, intents=False, objective=None, **scenario
    ):
        rows = [row for row in map_text.replace(" ", "").splitlines() if row]
        squares_by_mark = {
            mark: encode_square(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row)
        }
        board = Board(
            "Arena", tuple("".join("." if mark in combatants else mark for mark in row) for row in rows)
        )
        participants = tuple(
            evolve(combatant, square=squares_by_mark[mark])
            if isinstance(combatant, Participant)
            else Participant(combatant, int(mark.islower()), squares_by_mark[mark])
            for mark, combatant in combatants.items()
        )
        scenario.setdefault("sides", (Side("Team", 0), Side("Foes", 1)))
        scenario.setdefault("ambush_side", 0 if opening is None else None)
        self.dice, self.events, self._manual_intents = ScriptedDice(), [], intents
        self.dice.faces.extend(opening or ())
        context = ActionContext(self.dice)
        full_scenario = Scenario(
            "Arena", board, participants=participants, objective=objective or Objective(), **scenario
        )
        self.fight = flow.start_fight(load_builtin_library().rules[rules], full_scenario, context)
        self._collect_events(context)

    def apply_action(self, action, *, dice=()):
        """Apply an action that must roll exactly the faces in `dice`, and return its events."""
        self.dice.faces.extend(dice)
        context = ActionContext(self.dice)
        flow.apply_action(self.fight, action, context)
        return self._collect_events(context)

    def _collect_events(self, context):
        fight = self.fight
        while not self._manual_intents and fight.question and fight.question.kind == "intent":
            foe = fight.question.actors[0]
            flow.apply_action(
                fight, DeclareIntentAction(foe, ability=None, target=fight.get_enemies(foe)[0]), context
            )
        assert not self.dice.faces, f"scripted dice were left over: {list(self.dice.faces)}"
        self.events += context.events
        return context.events

    def end_side_turn(self, *, dice=()):
        """End the turn of every ready entity of the active side. `dice` are rolled by the last action."""
        turn = self.fight.turn
        while self.fight.turn == turn and self.fight.question:
            is_last_entity = len(self.fight.ready_entities) == 1
            self.apply_action(
                EndTurnAction(self.fight.ready_entities[0]), dice=(dice if is_last_entity else ())
            )

    def get_action_error(self, action):
        return flow.check(self.fight, action)

    @property
    def log_text(self):
        return "\n".join(line.text for line in format_events(self.fight, self.events))

    @property
    def used_rule_ids(self):
        return {rule for event in self.events for rule in event.list_rule_ids()}


def play_policy_action(runner):
    controller, question = runner.get_pending_question()
    runner.apply_action(
        PolicyDispatcher(runner.fight, 0).choose_idea(controller, runner.fight, question).action
    )
