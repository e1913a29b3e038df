"""The onslaught: which fights have one, and what it does."""

from types import SimpleNamespace

import pytest

from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.model.goals import MapEvent
from engine.model.scenario import Objective
from engine.presentation.objective_text import list_upcoming_event_lines
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.objectives import format_objective
from tests.support.roc_combatants import build_fight
from tui.session.briefing import build_briefing
from tui.widgets.fight_text import render_fight_header

ROC_CONFIG = load_builtin_library().rules["roc"].config
OBJECTIVE = Objective(events=(MapEvent("onslaught", 1, damage=3, name="swarm"),))


def test_onslaught_damages_each_hero_when_its_round_ends():
    fixture = build_fight("AB......a", objective=OBJECTIVE)
    fixture.end_side_turn()
    assert [fixture.fight.aura[hero] for hero in (0, 1)] == [10, 10]
    fixture.end_side_turn()
    assert [fixture.fight.aura[hero] for hero in (0, 1)] == [7, 7]
    assert fixture.fight.health[2] == fixture.fight.limits[2].health


def test_onslaught_is_announced():
    fight = build_fight(objective=OBJECTIVE).fight
    assert format_objective(fight) == "Beat every foe (swarm after round 1)"
    assert list_upcoming_event_lines(fight) == ["The swarm hits the whole team for 3 as round 1 ends"]


@pytest.mark.parametrize(
    ("rules_id", "fields", "first_round"),
    [
        # Its last wave arrives in round 2, which delays the onslaught by a round.
        ("roc", {"encounter": "the-pack"}, ROC_CONFIG.onslaught_rounds["standard"] + 1),
        ("roc", {"difficulty": "easy"}, ROC_CONFIG.onslaught_rounds["easy"]),
        ("roc", {"encounter": "old-sting"}, None),
        ("roc", {"objective": "hold"}, None),
        ("d6", {"encounter": "the-pack"}, None),
    ],
)
def test_only_a_plain_roc_fight_has_an_onslaught(rules_id, fields, first_round):
    damage = ROC_CONFIG.onslaught_damage
    expected_strikes = [] if first_round is None else [(first_round, damage), (first_round + 1, 2 * damage)]
    scenario = build_skirmish_scenario(load_builtin_library(), SkirmishConfig(rules_id, 0, **fields))
    assert [(event.round, event.damage) for event in scenario.objective.events[:2]] == expected_strikes


def test_briefing_states_every_strike_in_one_line():
    events = tuple(MapEvent("onslaught", 4 + index, damage=5 + 5 * index, name="swarm") for index in range(3))
    assert build_briefing(build_fight(objective=Objective(events=events)).fight).map_events == (
        "The swarm hits the whole team for 5 as round 4 ends, then for 10, 15 in the next rounds. "
        "No roll avoids it: beat every foe first.",
    )


def test_onslaught_is_in_the_header_of_a_narrow_screen():
    session = SimpleNamespace(fight=build_fight(objective=OBJECTIVE).fight, save_error="")
    header = render_fight_header(session, 80, overflow_arrows="", help_key="?", key_hints={})
    assert "swarm after round 1" in header.plain
