"""The cost of a round on the fight screen, by the number of combatants: python -m tests.bench.large_fights"""

import asyncio
import gc
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from content.library import load_builtin_library
from content.loading import packs
from engine.setup.skirmish_config import SkirmishConfig
from saves import store
from tests.bench.balance import print_table_row
from tests.support.app_fixture import RULESET_IDS, run_headless_app
from tui import gc_tuning
from tui.session.services import GameServices, PlayOptions
from tui.session.skirmish_launcher import start_skirmish

MEASURED_ROUNDS = 2


def build_crowd_library(combatant_count):
    """A third are heroes and the rest Beowolves, on a map whose height grows with their number."""
    rows = "@@...T...xx.xx......\n@@.......xx.xx..T...\n" * (combatant_count // 12 + 2)
    tables = {
        "maps": {"field": {"name": "Field", "rows": rows}},
        "encounters": {
            "crowd": {
                "name": "Crowd",
                "map": "field",
                "foes": [{"id": "beowolf", "count": combatant_count * 2 // 3}],
            }
        },
    }
    return packs.apply_pack_tables(load_builtin_library(), Path("crowd.toml"), tables).library


def count_written_bytes():
    """Return the bytes that this process has written. Only Linux reports them."""
    return int(Path("/proc/self/io").read_text().split("wchar:")[1].split()[0])


async def measure_round(rules, combatant_count, seed):
    """Return the CPU seconds, answers and bytes written per round. The hero takes every suggestion."""
    with TemporaryDirectory() as directory:
        options = PlayOptions(build_crowd_library(combatant_count))
        services = GameServices(options, store.SaveStore(Path(directory)))
        session = start_skirmish(services, SkirmishConfig(rules, seed, "crowd", size=combatant_count // 3))
        async with run_headless_app(services, size=(120, 36)) as tester:
            start_time, start_bytes, start_answers = (
                process_time(),
                count_written_bytes(),
                len(session.runner.action_history),
            )
            tester.app.screen.open_game(lambda: session)
            while session.fight.round <= MEASURED_ROUNDS and not session.fight.outcome:
                if getattr(tester.app.screen, "menu_controller", None):
                    tester.app.input_queue.reset_key_repeat()
                    tester.queue_keys("enter")
                await asyncio.sleep(0.05)
            totals = (
                process_time() - start_time,
                len(session.runner.action_history) - start_answers,
                count_written_bytes() - start_bytes,
            )
    return [total / min(session.fight.round, MEASURED_ROUNDS) for total in totals]


def main():
    gc.set_threshold(gc_tuning.GC_THRESHOLD)
    print("| Rules | Combatants | CPU seconds | Ratio | Answers | KB written per answer |")
    for rules in sys.argv[1:] or RULESET_IDS:
        asyncio.run(measure_round(rules, 12, seed=0))  # warms the caches
        baseline_seconds = None
        for combatant_count, seeds in ((12, (1, 2, 3)), (120, (1,))):
            samples = [asyncio.run(measure_round(rules, combatant_count, seed)) for seed in seeds]
            seconds, answers, byte_count = (sum(column) / len(seeds) for column in zip(*samples, strict=True))
            baseline_seconds = baseline_seconds or seconds
            cells = f"{seconds:.2f}", f"{seconds / baseline_seconds:.1f}×", f"{answers:.0f}"
            print_table_row(rules, combatant_count, *cells, f"{byte_count / answers / 1000:.1f}")


if __name__ == "__main__":
    main()
