"""Measures the generated campaign: dead ends, finale wins, the value of choosing jobs, and variety.

Run `python -m tests.bench.frontier`. docs/frontier.md has the results.
"""

import gc
from argparse import ArgumentParser
from functools import partial
from itertools import combinations
from statistics import fmean
from time import process_time

from ai.playtest.campaign_simulation import CampaignSimulationConfig, simulate_campaign
from ai.playtest.fight_simulation import count_available_cpus
from ai.playtest.process_pool import map_in_processes
from ai.playtest.statistics import compute_wilson_interval
from content.factories.campaigns import build_campaign_content
from content.library import load_builtin_library
from engine.campaign.frontier.generation import generate_region
from engine.campaign.frontier.nemesis import compute_finale_strength_percent
from engine.definitions.challenge import CHALLENGE_NAMES
from engine.definitions.frontier_schema import RUN_LENGTH_NAMES
from tui import gc_tuning

MAX_SHARED_FRACTION = 1 / 3
GENERATION_SEED_COUNT = 200


def play_run(config, run_index):
    """Return the run's statistics and its finale's strength."""
    strengths = []

    def record_strength(runner):
        if runner.campaign.frontier and runner.is_fighting:
            strengths.append(compute_finale_strength_percent(runner.campaign))
        return False

    return simulate_campaign(config, run_index, record_strength), strengths[-1]


def format_overlap(label, id_sets):
    """Describe, over all pairs of runs, the fraction of the smaller set that both runs share."""
    fractions = [
        len(first & second) / max(1, min(len(first), len(second)))
        for first, second in combinations(id_sets, 2)
    ]
    excess_count = sum(fraction > MAX_SHARED_FRACTION for fraction in fractions)
    return (
        f"  {label} shared by two seeds: mean {fmean(fractions):.0%}, at most {max(fractions):.0%}; "
        f"{excess_count} of {len(fractions)} pairs above a third"
    )


def measure_generation_milliseconds(content):
    """Return the longest time to generate a region."""
    durations = []
    for seed in range(GENERATION_SEED_COUNT):
        start = process_time()
        generate_region(content.frontier, seed, "short")
        durations.append(process_time() - start)
    return 1000 * max(durations)


def report_ruleset(args, rules_id):
    content, win_rates = build_campaign_content(load_builtin_library(), rules_id, "frontier"), {}
    print(f"{rules_id}, {args.length}, {args.challenge}:")
    for job_policy in ("sensible", "random"):
        config = CampaignSimulationConfig(
            content, args.seed, challenge=args.challenge, length=args.length, job_policy=job_policy
        )
        runs, strengths = zip(
            *map_in_processes(partial(play_run, config), range(args.runs), args.jobs), strict=True
        )
        win_count = sum(run.counts["wins"] for run in runs)
        low, high = compute_wilson_interval(win_count, len(runs))
        win_rates[job_policy] = win_count / len(runs)
        print(
            f"  {job_policy} jobs: {sum(run.counts['finished'] for run in runs)} of {len(runs)} finished, "
            f"{win_rates[job_policy]:.0%} won the finale ({low:.0%} to {high:.0%}), mean strength "
            f"{fmean(strengths):.0f}%, {fmean(run.fought.total() for run in runs):.1f} fights",
            flush=True,
        )
        if job_policy == "sensible":
            fight_sets = [{key for key in run.fought if "/" in key} for run in runs]
            event_sets = [run.scenes.keys() & content.frontier.events.keys() for run in runs]
            print(format_overlap("fights", fight_sets))
            print(format_overlap("events", event_sets))
            print(
                format_overlap("fights and events", list(map(set.union, fight_sets, event_sets, strict=True)))
            )
    print(f"  sensible minus random: {100 * (win_rates['sensible'] - win_rates['random']):+.0f} points")
    print(f"  slowest of {GENERATION_SEED_COUNT} regions: {measure_generation_milliseconds(content):.1f} ms")


def main():
    gc.set_threshold(gc_tuning.GC_THRESHOLD)
    library, parser = load_builtin_library(), ArgumentParser(description=__doc__)
    parser.add_argument("--rules", action="append", choices=list(library.rules))
    parser.add_argument("--length", choices=RUN_LENGTH_NAMES, default="short")
    parser.add_argument("--challenge", choices=CHALLENGE_NAMES, default="standard")
    parser.add_argument("--runs", type=int, default=100, help="for each ruleset and job policy")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=count_available_cpus())
    args = parser.parse_args()
    if args.runs < 2:
        parser.error("--runs must be at least 2")
    for rules_id in args.rules or library.rules:
        report_ruleset(args, rules_id)


if __name__ == "__main__":
    main()
