"""Write the fixtures of the current save format: python -m tests.saves.record_fixtures

They replace the previous ones, unless the format has been released. The output is deterministic.
"""

import json
import lzma
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import evolve

from ai.playtest.autoplay import assign_policies
from content.factories import campaigns
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.campaign.runner import CampaignRunner
from engine.runner import FightRunner
from engine.setup.scenario_builder import EncounterCatalog
from engine.setup.skirmish_config import SkirmishConfig
from saves.campaigns import CampaignSave
from saves.export import build_export_payload
from saves.format import SAVE_FORMAT_VERSION, SaveSummary, SessionState, serialize_fight
from saves.replays import build_replay, serialize_replay
from saves.store import SaveStore, serialize_save
from tests.support.campaign_fixture import (
    RULESET_IDS,
    advance_to_question,
    conclude_fight,
    open_pending_fight,
)
from tests.support.fight_fixture import play_policy_action
from tests.support.save_shape import build_save_shape

FIXTURES_DIRECTORY = Path(__file__).with_name("fixtures")
LAST_RELEASED_FORMAT = 1


def extract_fixture(path, directory):
    """Return the path of an uncompressed copy of the export `path` in `directory`."""
    data, destination = path.read_bytes(), directory / path.name.removesuffix(".xz")
    destination.write_bytes(lzma.decompress(data) if path.suffix == ".xz" else data)
    return destination


def advance_to_mid_action(runner):
    while not runner.action_start_snapshot:
        play_policy_action(runner)
    return runner


def start_skirmish(config):
    """Return the runner and session state of a skirmish in which policies control every combatant."""
    library = load_builtin_library()
    scenario = build_skirmish_scenario(library, config)
    controllers = assign_policies(scenario, "tactician", "tactician")
    runner, _ = FightRunner.start_fight(
        library.rules[config.rules], scenario, config.seed, controllers=controllers
    )
    return runner, SessionState(scenario, config)


def record_replay(rules):
    """Return the text of the replay of a short, finished skirmish."""
    runner, session_state = start_skirmish(SkirmishConfig(rules, seed=1, size=2))
    while runner.get_pending_question():
        play_policy_action(runner)
    return serialize_replay(build_replay(runner, session_state))


def create_skirmish_slot(store, rules):
    runner, session_state = start_skirmish(SkirmishConfig(rules, seed=1, difficulty="hard"))
    slot = store.create_slot("skirmish")
    slot.save_payload(
        SaveSummary("skirmish", session_state.scenario.title, rules, team="", location=""),
        serialize_fight(advance_to_mid_action(runner), session_state),
    )
    return slot


def create_campaign_slot(store, rules):
    """Save a campaign with reduced content: in mid-action under d6, and at a milestone under roc."""
    content = campaigns.build_campaign_content(load_builtin_library(), rules, "milk-run")
    catalog = EncounterCatalog(
        {name: content.catalog.foes[name] for name in ("beowolf", "ursa", "thug", "drone")},
        {name: content.catalog.maps[name] for name in ("emerald-ridge", "village-square", "dust-mine")},
        {"farmhand": content.catalog.characters["farmhand"]},
        teams={},
    )
    contracts = {name: content.contracts[name] for name in ("cull", "toll", "recall")}
    campaign_runner = CampaignRunner.start_campaign(
        evolve(content, catalog=catalog, contracts=contracts, premade_teams=()), 1, content.premade_teams[0]
    )
    saved = CampaignSave(store.create_slot("campaign"), campaign_runner)
    fight_runner = open_pending_fight(campaign_runner)
    if rules == "d6":
        saved.save_progress(
            advance_to_mid_action(fight_runner), SessionState(campaign_runner.build_scenario())
        )
    else:
        conclude_fight(campaign_runner)
        advance_to_question(campaign_runner, "levelling")
        saved.save_progress()
    return saved.slot


def main():
    directory = FIXTURES_DIRECTORY / f"format-{SAVE_FORMAT_VERSION}"
    if SAVE_FORMAT_VERSION <= LAST_RELEASED_FORMAT:
        sys.exit(
            f"format {SAVE_FORMAT_VERSION} is released, so its fixtures are final: increment the version"
        )
    texts_by_name = {f"replays/{rules}": record_replay(rules) for rules in RULESET_IDS}
    with TemporaryDirectory() as data_directory:
        for kind, create_slot in (("skirmish", create_skirmish_slot), ("campaign", create_campaign_slot)):
            for rules in RULESET_IDS:
                slot = create_slot(SaveStore(Path(data_directory)), rules)
                texts_by_name[f"{kind}-{rules}"] = serialize_save(*build_export_payload(slot))
    shutil.rmtree(directory, ignore_errors=True)
    (directory / "replays").mkdir(parents=True)
    for name, text in texts_by_name.items():
        (directory / f"{name}.json.xz").write_bytes(lzma.compress(text.encode()))
    (directory / "shape.json").write_text(json.dumps(build_save_shape(), indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
