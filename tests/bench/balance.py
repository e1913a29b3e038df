"""Prints the tables of docs/balance.md.

Run `python -m tests.bench.balance [PART ...]`. Measurement seeds start at 1,000,000;
pass a smaller `--seed` when tuning.
"""

import gc
import json
import subprocess
import sys
from argparse import ArgumentParser
from functools import partial

from ai.playtest.autoplay import assign_policies, play_automated_fight
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.setup.skirmish_config import SkirmishConfig
from tests.bench import ladder
from tests.bench.depth import build_depth_table
from tests.bench.semblances import measure_semblance_presets
from tui import gc_tuning

WIN_RATE_BANDS = {"easy": (0.97, 1), "standard": (0.85, 0.99), "hard": (0.55, 0.8), "deadly": (0.2, 0.5)}


def run_simulation(args, rules, default_fight_count, command=("sim",), **flags):
    flags |= {"rules": rules, "fights": args.fights or default_fight_count, "seed": args.seed}
    flags |= {"jobs": args.jobs} if args.jobs else {}
    arguments = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
    script = "import sys; from tui.cli.main import main; sys.exit(main())"
    return json.loads(subprocess.check_output([sys.executable, "-c", script, *command, "--json", *arguments]))


def print_table_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def format_win_rate(report):
    low, high = report["win_rate_ci"]
    return f"{report['win_rate']:.1%} ({low:.0%} to {high:.0%})"


def measure_difficulty_bands(args, rules):
    for difficulty, (low, high) in WIN_RATE_BANDS.items():
        cells = []
        for level in args.level or (1, 5, 10):
            report = run_simulation(args, rules, default_fight_count=1000, difficulty=difficulty, level=level)
            is_missed = not low <= report["win_rate"] <= high or report["draws"] * 100 >= report["fights"]
            suffix = " MISSED" if is_missed else ""
            cells.append(f"{report['win_rate']:.1%}, {report['mean_rounds']:.1f}, {report['draws']}{suffix}")
        print_table_row(f"`{rules}` {difficulty}", f"{low:.0%} to {high:.0%}", *cells)


def measure_depth(args, rules):
    for row in build_depth_table(args, rules):
        print_table_row(*row)
    print()


def measure_policy_ladder(args, rules):
    command = ("ladder", "random", "brawler", "tactician", "veteran")
    for report in run_simulation(args, rules, 400, command, difficulty="deadly")["policies"]:
        print_table_row(
            f"`{rules}`",
            f"`{report['name']}`",
            format_win_rate(report),
            f"{report['cpu_seconds'] / report['fights']:.2f} s",
        )


def measure_hero_impact(args, rules):
    command = ("ladder", "brawler", "veteran")
    reports = run_simulation(args, rules, 400, command, difficulty="hard", role="hero")["policies"]
    print_table_row(f"`{rules}`", *map(format_win_rate, reports))


def print_built_row(build_row, args, rules):
    print_table_row(*build_row(args, rules))


def measure_first_turn_advantage(args, rules):
    library, fight_count, first_side_wins = load_builtin_library(), args.fights or 400, 0
    for seed in range(args.seed, args.seed + fight_count):
        scenario = build_skirmish_scenario(library, SkirmishConfig(rules, seed, "mirror", team="sage"))
        fight = play_automated_fight(
            library.rules[rules],
            scenario,
            seed,
            controllers=assign_policies(scenario, "tactician", "tactician"),
        ).fight
        first_side_wins += fight.outcome.winner == fight.sides[fight.turn_order[0]].faction
    print_table_row(f"`{rules}`", f"{first_side_wins / fight_count:.1%}")


def measure_rule_usage(args, rules):
    used_rule_ids = set()
    for level, difficulty in zip((1, 1, 5, 10), WIN_RATE_BANDS, strict=True):
        used_rule_ids |= run_simulation(
            args, rules, default_fight_count=750, difficulty=difficulty, level=level
        )["usage"].keys()
    pages = load_builtin_library().rulebook
    expected = {
        name for name, page in pages.items() if page.scope == "fight" and name.startswith(f"{rules}.")
    }
    print_table_row(
        f"`{rules}`",
        f"{len(expected & used_rule_ids)} of {len(expected)}",
        ", ".join(sorted(expected - used_rule_ids)) or "none",
    )


def main():
    gc.set_threshold(gc_tuning.GC_THRESHOLD)
    parts = {
        "bands": measure_difficulty_bands,
        "depth": measure_depth,
        "ladder": measure_policy_ladder,
        "hero": measure_hero_impact,
        "learning": partial(print_built_row, ladder.build_learning_row),
        "held-out": partial(print_built_row, ladder.build_held_out_row),
        "search": partial(print_built_row, ladder.build_search_row),
        "stalls": partial(print_built_row, ladder.build_stall_row),
        "blunders": partial(print_built_row, ladder.build_blunder_row),
        "thinking": partial(print_built_row, ladder.build_thinking_row),
        "mirror": measure_first_turn_advantage,
        "semblances": measure_semblance_presets,
        "usage": measure_rule_usage,
    }
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--rules", action="append")
    parser.add_argument("--level", action="append", type=int, help="for the parts that play several levels")
    parser.add_argument("--seed", type=int, default=1_000_000)
    parser.add_argument("--fights", type=int)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    for name in args.parts:
        print(f"\n{name}")
        for rules in args.rules or load_builtin_library().rules:
            parts[name](args, rules)


if __name__ == "__main__":
    main()
