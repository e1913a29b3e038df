"""Save and load times, at the start and after many missions: python -m tests.bench.saves [--brief]"""

import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from ai.campaign_policy import suggest_campaign_decision
from content.factories import campaigns
from content.library import load_builtin_library
from engine.campaign.runner import CampaignRunner
from engine.presentation.event_text import LogLine
from saves.campaigns import CampaignSave
from saves.format import MAX_SAVED_LOG_LINES, SessionState
from saves.store import SaveSlot, SaveStore
from tests.bench.balance import print_table_row
from tests.support.campaign_fixture import (
    RULESET_IDS,
    advance_to_question,
    conclude_fight,
    open_pending_fight,
)
from tests.support.fight_fixture import play_policy_action
from tests.support.frontier_fixture import advance_to_region, start_first_week

CAMPAIGN_COUNT = 10
FRONTIER_JOB_COUNT = 18  # most of a long run
FULL_LOG = (
    LogLine("Sable attacks Beowolf 2: [4] +3 leadership = 7 vs dodge 6, hit.", "d6.attack"),
) * MAX_SAVED_LOG_LINES
COLD_LOAD_SCRIPT = """
import gc, sys, time, pathlib
from saves.campaigns import CampaignSave
from saves.store import SaveSlot
from tui.gc_tuning import GC_THRESHOLD
gc.freeze()  # as the game has done by then
gc.set_threshold(GC_THRESHOLD)
start_time, start_cpu = time.perf_counter(), time.process_time()
CampaignSave.load_from_slot(SaveSlot(pathlib.Path(sys.argv[1])))
print((time.perf_counter() - start_time) * 1000, (time.process_time() - start_cpu) * 1000)
"""


def measure_duration(function, sample_count):
    """Format the median wall time and the mean CPU time of `function`, in milliseconds."""
    durations, cpu_time = [], process_time()
    for _ in range(sample_count):
        start_time = perf_counter()
        function()
        durations.append((perf_counter() - start_time) * 1000)
    return f"{median(durations):.1f} ({(process_time() - cpu_time) * 1000 / sample_count:.1f})"


def measure_campaign(save, sample_count):
    """Print one row of timings for `save`, and return it reloaded from its slot."""
    runner, directory = save.runner, save.slot.directory
    if runner.campaign.content.frontier:
        advance_to_region(runner)
    else:
        advance_to_question(runner, "camp")
    save.save_progress()
    camp_save_time = measure_duration(save.save_progress, sample_count)
    fight_runner = open_pending_fight(runner)
    for _ in range(12):
        if fight_runner.get_pending_question():
            play_policy_action(fight_runner)
    session_state = SessionState(runner.build_scenario(), log=FULL_LOG)
    fight_save_time = measure_duration(lambda: save.save_progress(fight_runner, session_state), sample_count)
    load_time = measure_duration(lambda: CampaignSave.load_from_slot(SaveSlot(directory)), sample_count)
    runs = [
        subprocess.check_output([sys.executable, "-c", COLD_LOAD_SCRIPT, directory]).split()
        for _ in range(1 + sample_count // 10)
    ]
    cold_load_ms, cpu_time = (median(map(float, column)) for column in zip(*runs, strict=True))
    size_kb = (directory / "live.json").stat().st_size // 1000
    campaign = runner.campaign
    print_table_row(
        campaign.content.spec.name,
        campaign.content.rules_id,
        campaign.missions_done,
        camp_save_time,
        fight_save_time,
        load_time,
        f"{cold_load_ms:.0f} ({cpu_time:.0f})",
        size_kb,
    )
    return CampaignSave.load_from_slot(SaveSlot(directory))[0]


def measure_start_and_end(runner, mission_count, sample_count):
    with TemporaryDirectory() as data_directory:
        slot = SaveStore(Path(data_directory)).create_slot("campaign")
        save = measure_campaign(CampaignSave(slot, runner), sample_count)
        runner = save.runner
        while runner.campaign.missions_done < mission_count:
            if runner.is_fighting:
                conclude_fight(runner)
            else:
                runner.apply_decision(suggest_campaign_decision(runner.campaign))
        measure_campaign(save, sample_count)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "--brief", action="store_true", help="one ruleset, one campaign's missions, 3 samples"
    )
    is_brief = parser.parse_args().brief
    sample_count, campaign_count = (3, 1) if is_brief else (40, CAMPAIGN_COUNT)
    print("Milliseconds: the median on the clock, with CPU time in brackets.")
    print("| Campaign | Rules | Missions | Save in camp | Save in a fight | Load | First load | Live KB |")
    library = load_builtin_library()
    for rules in RULESET_IDS[:1] if is_brief else RULESET_IDS:
        content = campaigns.build_campaign_content(
            library, rules, campaigns.find_longest_campaign_id(library)
        )
        runner = CampaignRunner.start_campaign(content, seed=1)
        measure_start_and_end(runner, campaign_count * len(content.missions), sample_count)
        runner = start_first_week(rules, events_toml=None, seed=3, length="long")
        measure_start_and_end(runner, FRONTIER_JOB_COUNT, sample_count)


if __name__ == "__main__":
    main()
