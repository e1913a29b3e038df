"""The real command on a terminal, for start-up, keys and memory: python -m tests.bench.screens [--brief]"""

import os
import select
import sys
import time
from argparse import ArgumentParser
from itertools import count
from math import isfinite
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory

from attrs import evolve

from ai.playtest.first_attack_effort import rate_menu_effort_to_first_attack
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.setup.skirmish_config import SkirmishConfig
from saves.campaigns import CAMPAIGN_SAVE_KIND, CampaignSave
from saves.format import serialize_fight
from saves.store import SaveStore
from tests.bench.balance import print_table_row
from tests.support.app_fixture import RULESET_IDS, advance_to_human_question
from tests.support.frontier_fixture import start_first_week
from tests.support.pty_client import SKIP_KEY, PtyClient
from tui.session.services import GameServices, PlayOptions
from tui.session.skirmish_launcher import start_skirmish

UP, DOWN, RIGHT, LEFT, BACK, ENTER = b"\x1b[A", b"\x1b[B", b"\x1b[C", b"\x1b[D", b"\x7f", b"\r"
ROUND = (RIGHT, DOWN, LEFT, UP) * 3
SIZES = ((80, 24), (200, 60))
PAGE_OPENING_SECONDS = 1
ANIMATION_SECONDS, IDLE_SECONDS = 12, 3
FIGHT_SCENARIOS = {
    "Battle menu": (b"", (DOWN,) * 12),
    "Aiming": (b"", (b"\t",) * 12),
    "Picking a square": (b"m", ROUND),
    "Examining": (b"x", ROUND),
    "Log": (b"v", (UP,) * 6 + (DOWN,) * 6),
    "Rulebook": (b"?", (DOWN,) * 6 + (UP,) * 6),
}
TITLE_SCENARIOS = {"Title": b"", "Set-up": b"s", "Teams": b"m", "Lab": b"l", "Settings": b"t"}
# In order: the keys that open each page from the previous one, and the keys that are timed.
BUILDER_SCENARIOS = {
    "Team builder": ((b"m", b"n", b"1"), (DOWN, UP) * 6),
    "Hero builder": ((DOWN, ENTER), (DOWN,) * 12),
    "Semblance workshop": ((b"s",), (DOWN,) * 12),
    "Workshop, list of effects": ((b"e",), (DOWN,) * 12),
    "Workshop, choosing an effect": ((), (ENTER, b"e", DOWN) * 4),
}
FRONTIER_SCENARIOS = {
    "Frontier's map and board": ((), (DOWN,) * 6 + (UP,) * 6),
    "Frontier's town": ((b"d",), (DOWN, UP) * 6),
    "Frontier's camp": ((BACK, b"c"), (DOWN, UP) * 6),
}
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self): yield Static("Ready")
Empty().run()
"""


def measure_keystroke(terminal, key, quiet=0.06):
    """The milliseconds until the last byte of the answer, and how many bytes. None if nothing changed."""
    start_time, end_time, size = time.perf_counter(), None, 0
    terminal.send_keys(key)
    while select.select([terminal.master_fd], [], [], quiet if size else 0.3)[0]:
        size += len(os.read(terminal.master_fd, 1 << 16))
        end_time = time.perf_counter()
    return end_time and ((end_time - start_time) * 1000, size)


def measure_startup(words, *args, repeat_count, **options):
    seconds = []
    for _ in range(repeat_count):
        with TemporaryDirectory() as home:
            start_time = time.perf_counter()
            with PtyClient(Path(home), *args, **options) as terminal:
                while words not in terminal.screen_text:
                    terminal.read_until_idle(0.005)
                seconds.append(time.perf_counter() - start_time)
    return median(seconds)


def write_saved_fight(home, rules):
    """A fight at the player's turn, behind which lies a log of 10,000 lines."""
    services = GameServices(PlayOptions(load_builtin_library()), SaveStore(home))
    seed = next(
        seed
        for seed in count(2_000_000)
        if isfinite(
            rate_menu_effort_to_first_attack(
                load_builtin_library().rules[rules],
                build_skirmish_scenario(load_builtin_library(), SkirmishConfig(rules, seed)),
                seed,
            )
        )
    )
    session = start_skirmish(services, SkirmishConfig(rules, seed))
    advance_to_human_question(session)
    session_state = evolve(session.state, log=tuple(session.log * 10_000)[:10_000])
    listing = services.get_latest_save()
    listing.slot.load_and_claim_slot(lambda *_: None)
    listing.slot.save_payload(listing.summary, serialize_fight(session.runner, session_state))


def measure_keys(terminal, opening, keys):
    terminal.send_keys(opening)
    terminal.read_until_idle(0.4)
    found = list(filter(None, (measure_keystroke(terminal, key) for key in keys)))
    terminal.send_keys(BACK if opening else b"")
    terminal.read_until_idle(0.3)
    return found


def measure_keys_during_npc_turns(terminal):
    """Opening and closing the log while the others play."""
    terminal.send_keys(b"e")
    found = []
    for _ in range(5):
        terminal.read_until_idle(0.1)
        found += [measure_keystroke(terminal, key, 0.02) for key in (b"v", b"v")]
    return list(filter(None, found))


def measure_animation(rules):
    """Return the mean and the peak bytes a second of a watched boss fight, and the bytes sent once paused."""
    arguments = "skirmish", "old-sting", "--rules", rules, "--seed", "1", "--watch"
    with TemporaryDirectory() as home, PtyClient(Path(home), *arguments) as terminal:
        terminal.wait_for_text("Space pause")
        start_time, byte_counts = time.perf_counter(), [0] * ANIMATION_SECONDS
        while (index := int(time.perf_counter() - start_time)) < ANIMATION_SECONDS:
            if select.select([terminal.master_fd], [], [], 0.01)[0]:
                byte_counts[index] += len(os.read(terminal.master_fd, 1 << 16))
        terminal.send_keys(b" ")
        terminal.read_until_idle(1)
        return mean(byte_counts), max(byte_counts), len(terminal.read_until_idle(IDLE_SECONDS))


def print_animation_rows():
    for rules in RULESET_IDS:
        mean_rate, peak_rate, idle_bytes = measure_animation(rules)
        print_table_row(
            f"Animation, `{rules}`",
            f"{mean_rate / 1000:.0f} KB/s, {peak_rate / 1000:.0f} in the busiest second",
            f"{idle_bytes} bytes in {IDLE_SECONDS} s idle",
        )


def read_peak_megabytes(terminal):
    status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def measure_pages(terminal, scenarios, samples):
    for name, (opening_keys, keys) in scenarios.items():
        for key in opening_keys:
            terminal.send_keys(key)
            terminal.read_until_idle(PAGE_OPENING_SECONDS)
        samples[name] = list(filter(None, (measure_keystroke(terminal, key) for key in keys)))


def measure_builder_and_frontier(size, samples, memory):
    with TemporaryDirectory() as home, PtyClient(Path(home), size=size) as terminal:
        terminal.wait_for_text("Quick fight")
        measure_pages(terminal, BUILDER_SCENARIOS, samples)
    with TemporaryDirectory() as home:
        runner = start_first_week(events_toml=None, seed=3, length="long")
        CampaignSave(SaveStore(Path(home)).create_slot(CAMPAIGN_SAVE_KIND), runner).save_progress()
        with PtyClient(Path(home), "continue", size=size) as terminal:
            terminal.wait_for_text("Spend days", repeat_keys=SKIP_KEY)
            measure_pages(terminal, FRONTIER_SCENARIOS, samples)
            memory.setdefault("Frontier", []).append(read_peak_megabytes(terminal))


def measure_screens(size, samples, memory, ruleset_ids):
    for rules in ruleset_ids:
        with TemporaryDirectory() as home:
            write_saved_fight(Path(home), rules)
            with PtyClient(Path(home), "continue") as terminal:
                terminal.wait_for_player_turn()
                terminal.resize_terminal(*size)
                terminal.read_until_idle(0.5)
                for name, (opening, keys) in FIGHT_SCENARIOS.items():
                    samples.setdefault(name, []).extend(measure_keys(terminal, opening, keys))
                samples.setdefault("Opening a screen in NPC turns", []).extend(
                    measure_keys_during_npc_turns(terminal)
                )
                memory.setdefault("a fight", []).append(read_peak_megabytes(terminal))
    with TemporaryDirectory() as home, PtyClient(Path(home)) as terminal:
        terminal.wait_for_text("Quick fight")
        terminal.resize_terminal(*size)
        for name, opening in TITLE_SCENARIOS.items():
            samples[name] = measure_keys(terminal, opening, (DOWN,) * 12)
        for key in (b"n", ENTER, ENTER, ENTER, ENTER):
            terminal.send_keys(key)
            terminal.read_until_idle(0.6)
        samples["Campaign page"] = measure_keys(terminal, b"", (DOWN, UP) * 6)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--brief", action="store_true", help="one start, size and ruleset, and no animation")
    is_brief = parser.parse_args().brief
    repeat_count, sizes_to_measure = (1, SIZES[:1]) if is_brief else (5, SIZES)
    empty = measure_startup("Ready", "-c", EMPTY_APP, program=sys.executable, repeat_count=repeat_count)
    for name, words, args in (("remnant", "Quick fight", ()), ("remnant skirmish", "Round 1", ("skirmish",))):
        seconds = measure_startup(words, *args, repeat_count=repeat_count)
        print_table_row(
            f"`{name}`", f"{seconds:.2f} s", f"{seconds / empty:.1f}× an empty Textual app ({empty:.2f} s)"
        )
    by_size, memory = [{} for _ in sizes_to_measure], {}
    for size, samples in zip(sizes_to_measure, by_size, strict=True):
        measure_screens(size, samples, memory, RULESET_IDS[:1] if is_brief else RULESET_IDS)
        measure_builder_and_frontier(size, samples, memory)
    for name in by_size[0]:
        cells = []
        for samples in by_size:
            times, sizes = zip(*samples[name], strict=True)
            slow = quantiles(times, n=20, method="inclusive")[-1]
            cells.append(f"{slow:.0f} ms, {median(sizes) / 1000:.1f} KB")
        print_table_row(name, *cells)
    if not is_brief:
        print_animation_rows()
    for name, peaks in memory.items():
        print_table_row(f"Peak memory in {name}", f"{max(peaks):.0f} MB")


if __name__ == "__main__":
    main()
