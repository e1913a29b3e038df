"""Plays seeded games on whichever build is imported, and prints each observable result as a JSON line.

`record DIRECTORY` also writes saves and replays there, and `resume DIRECTORY` loads them.
"""

import json
import sys
from pathlib import Path
from random import Random

from attrs import evolve

from ai.playtest.campaign_simulation import CampaignSimulationConfig, simulate_campaign
from ai.policy_dispatcher import PolicyDispatcher, format_idea_explanation
from content.factories.campaigns import build_campaign_content
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.model.actions import Action
from engine.model.events import Event
from engine.presentation.event_text import format_events
from engine.runner import FightRunner
from engine.serialization.converter import converter
from engine.setup.skirmish_config import SkirmishConfig
from saves.format import SessionState, deserialize_fight, serialize_fight
from saves.replays import build_replay, read_replay, write_replay
from tests.support.random_pack import ENCOUNTER_ID, build_random_library
from tests.support.soak import POLICY_NAMES, RANDOM_PACK_PERIOD, build_random_config
from tui.cli.installation_info import is_engine_compiled

SAVE_PERIOD = 10  # one fight in this many is saved after `SAVE_ACTION_COUNT` actions, and gets a replay
SAVE_ACTION_COUNT = 25
CAMPAIGN_DECISION_COUNT = 60


def print_record(label, value):
    print(json.dumps([label, value]))


def trace_actions(label, runner, max_action_count=None):
    """Play until the fight ends or has `max_action_count` actions."""
    dispatcher = PolicyDispatcher(runner.fight, runner.dice.seed)
    while len(runner.action_history) != max_action_count and (pending := runner.get_pending_question()):
        idea = dispatcher.choose_idea(pending[0], runner.fight, pending[1])
        choice = [converter.unstructure(idea.action, Action), idea.score]
        print_record(label, [*choice, format_idea_explanation(runner.fight, idea)])
        events = runner.apply_action(idea.action)
        lines = [line.text for line in format_events(runner.fight, events)]
        print_record(label, [converter.unstructure(events, list[Event]), lines])
    print_record(label, converter.unstructure(runner.fight))


def start_runner(library, config, policy_names):
    scenario, rng = build_skirmish_scenario(library, config), Random(config.seed)
    controllers = {entity_id: rng.choice(policy_names) for entity_id in range(len(scenario.participants))}
    rules = library.rules[config.rules]
    runner, _ = FightRunner.start_fight(rules, scenario, config.seed, controllers, keeps_snapshots=False)
    return runner, SessionState(scenario)


def trace_random_fight(seed, directory):
    rng = Random(seed)
    library, config = load_builtin_library(), build_random_config(rng)
    if seed % RANDOM_PACK_PERIOD == 1:
        library, config = build_random_library(rng), evolve(config, encounter=ENCOUNTER_ID, objective=None)
    runner, session_state = start_runner(library, config, POLICY_NAMES)
    label = f"fight {seed} ({config.rules})"
    if seed % SAVE_PERIOD == 0:
        trace_actions(label, runner, SAVE_ACTION_COUNT)
        (directory / f"{seed}.save").write_text(json.dumps(serialize_fight(runner, session_state)))
        write_replay(build_replay(runner, session_state), directory / f"{seed}.replay")
    trace_actions(label, runner)


def trace_campaign(rules_id, campaign_id):
    content, labels = build_campaign_content(load_builtin_library(), rules_id, campaign_id), []

    def trace_decision(runner):
        labels.append(f"{campaign_id} ({rules_id}), decision {len(labels)}")
        print_record(labels[-1], converter.unstructure(runner.campaign))
        return len(labels) == CAMPAIGN_DECISION_COUNT

    statistics = simulate_campaign(CampaignSimulationConfig(content, seed=1), 0, trace_decision)
    print_record(labels[-1], [statistics.rounds, statistics.usage])


def record_games(directory, seeds):
    library = load_builtin_library()
    for seed in seeds:
        trace_random_fight(seed, directory)
    for rules_id in library.rules:
        runner, _ = start_runner(library, SkirmishConfig(rules_id, 1, difficulty="deadly"), ["veteran"])
        trace_actions(f"veteran ({rules_id})", runner, SAVE_ACTION_COUNT)
    trace_campaign("d6", "frontier")
    trace_campaign("roc", "grey-salt")


def resume_games(directory):
    for path in sorted(directory.glob("*.save")):
        trace_actions(path.name, deserialize_fight(json.loads(path.read_text()))[0])
    for path in sorted(directory.glob("*.replay")):
        print_record(path.name, converter.unstructure(read_replay(path).frames[-1]))


if __name__ == "__main__":
    print("compiled" if is_engine_compiled() else "pure")
    if sys.argv[1] == "record":
        record_games(Path(sys.argv[2]), range(*map(int, sys.argv[3:])))
    else:
        resume_games(Path(sys.argv[2]))
