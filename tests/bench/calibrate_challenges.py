"""Fits the `finale` multiplier of each challenge of a campaign, and prints the TOML lines for it.

Run `python -m tests.bench.calibrate_challenges CAMPAIGN`. docs/balance.md describes the method.
"""

import gc
import json
from argparse import ArgumentParser
from functools import partial
from math import exp, log
from pathlib import Path
from statistics import fmean
from tempfile import gettempdir

from attrs import asdict, evolve

from ai.playtest.autoplay import assign_policies, play_automated_fight
from ai.playtest.campaign_simulation import CampaignSimulationConfig, simulate_campaign
from ai.playtest.fight_simulation import count_available_cpus
from ai.playtest.process_pool import map_in_processes
from ai.playtest.statistics import compute_wilson_interval
from content.factories.campaigns import build_campaign_content
from content.library import load_builtin_library
from engine.campaign.fights import FightPrompt
from engine.campaign.state import CampaignState
from engine.definitions.challenge import CHALLENGE_NAMES
from engine.model.entities import PLAYER_FACTION
from engine.serialization.converter import converter
from tests.bench.calibrate import (
    BATCH_SIZE,
    FIRST_UNSEEN_SEED,
    MAX_SAMPLED_WIN_RATE,
    MAX_STRENGTH_STEP,
    clamp_value,
    compute_logit,
    fit_logistic,
)
from tui import gc_tuning

WIN_RATE_BANDS = {"story": (0.9, 1), "standard": (0.6, 0.85), "hard": (0.25, 0.5)}
STRENGTH_PER_LOG_MULTIPLIER = 2  # `finale` multiplies both health and damage


def record_finale_state(content, challenge_name, seed):
    """Play one campaign up to its finale. Return the unstructured state, or None if it has no finale."""
    states = []

    def record_if_finale(runner):
        if runner.is_fighting and runner.campaign.get_prompt(FightPrompt).story_fight.finale:
            runner.campaign.checkpoint = None
            states.append(converter.unstructure(runner.campaign))
        return bool(states)

    simulate_campaign(CampaignSimulationConfig(content, seed, challenge=challenge_name), 0, record_if_finale)
    return states[0] if states else None


def load_finale_states(content, challenge_name, run_count, cache_path):
    """Return the states of the first `run_count` runs that reach a finale, playing only uncached runs."""
    states = json.loads(cache_path.read_text("utf-8")) if cache_path.exists() else []
    states += [record_finale_state(content, challenge_name, seed) for seed in range(len(states), run_count)]
    cache_path.write_text(json.dumps(states), "utf-8")
    return [converter.structure(state, CampaignState) for state in states[:run_count] if state]


def play_finales(content, states, challenge, seeds):
    """Return whether the team won, for each of `seeds`. The seeds cycle through `states`."""
    challenges = {content.rules_id: {states[0].challenge_name: challenge}}
    content, wins = evolve(content, spec=evolve(content.spec, challenges=challenges)), []
    for seed in seeds:
        campaign = states[seed % len(states)]
        campaign.content = content
        scenario = evolve(campaign.get_prompt(FightPrompt), seed=seed).build_scenario(campaign)
        controllers = assign_policies(scenario, "tactician", "tactician")
        fight = play_automated_fight(content.rules, scenario, seed, controllers).fight
        wins.append(fight.outcome.winner == PLAYER_FACTION)
    return wins


def fit_challenge(content, states, challenge_name, fight_count):
    """Play `fight_count` finales in batches, each at the current estimate, and return the final estimate."""
    target, challenge = fmean(WIN_RATE_BANDS[challenge_name]), content.get_challenge_settings(challenge_name)
    initial_multiplier, samples = challenge.finale, []
    for first_seed in range(0, fight_count, BATCH_SIZE):
        seeds = range(first_seed, min(fight_count, first_seed + BATCH_SIZE))
        strength = STRENGTH_PER_LOG_MULTIPLIER * log(challenge.finale / initial_multiplier)
        samples += [(strength, won) for won in play_finales(content, states, challenge, seeds)]
        intercept, slope = fit_logistic(samples, compute_logit(target))
        win_rate = target if seeds.stop == fight_count else min(target, MAX_SAMPLED_WIN_RATE)
        step = (intercept - compute_logit(win_rate)) / max(1, slope) - strength
        step = clamp_value(step, -MAX_STRENGTH_STEP, MAX_STRENGTH_STEP) / STRENGTH_PER_LOG_MULTIPLIER
        challenge = evolve(challenge, finale=round(clamp_value(challenge.finale * exp(step), 0.1, 10), 2))
    return challenge


def calibrate_challenge(args, cell):
    """Return the TOML line for `cell`, a (ruleset id, challenge name) pair, with its measurement."""
    rules_id, name = cell
    content = build_campaign_content(load_builtin_library(), rules_id, args.campaign)
    cache_path = args.cache / f"{args.campaign}-{rules_id}-{name}.json"
    if not (states := load_finale_states(content, name, args.runs, cache_path)):
        return f"# {rules_id} {name}: none of {args.runs} runs reached a finale"
    challenge = fit_challenge(content, states, name, args.fights)
    wins = play_finales(content, states, challenge, range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + args.check))
    low, high = WIN_RATE_BANDS[name]
    values = ", ".join(f"{key} = {value:g}" for key, value in asdict(challenge).items())
    interval = "{:.0%} to {:.0%}".format(*compute_wilson_interval(sum(wins), len(wins)))
    return (
        f"challenges.{rules_id}.{name} = {{ {values} }} # {fmean(wins):.0%} ({interval}), "
        f"{len(states)} of {args.runs} runs reached it{'' if low <= fmean(wins) <= high else ', MISSED'}"
    )


def main():
    gc.set_threshold(gc_tuning.GC_THRESHOLD)
    library = load_builtin_library()
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("campaign", choices=list(library.campaigns))
    parser.add_argument("--rules", action="append", choices=list(library.rules))
    parser.add_argument("--challenge", action="append", choices=CHALLENGE_NAMES)
    parser.add_argument("--runs", type=int, default=8, help="campaigns to play up to the finale")
    parser.add_argument("--fights", type=int, default=80, help="finales for each fit; 0 only measures")
    parser.add_argument("--check", type=int, default=40, help="finales on unseen seeds")
    parser.add_argument("--cache", type=Path, default=Path(gettempdir()) / "remnant-finale-states")
    parser.add_argument("--jobs", type=int, default=count_available_cpus())
    args = parser.parse_args()
    if not 0 <= args.fights <= FIRST_UNSEEN_SEED or args.check < 2 or args.runs < 1:
        parser.error(f"--fights must be 0 to {FIRST_UNSEEN_SEED}, --check at least 2 and --runs at least 1")
    args.cache.mkdir(parents=True, exist_ok=True)
    cells = [
        (rules_id, name)
        for rules_id in args.rules or library.rules
        for name in args.challenge or CHALLENGE_NAMES
    ]
    for line in filter(None, map_in_processes(partial(calibrate_challenge, args), cells, args.jobs)):
        print(line, flush=True)


if __name__ == "__main__":
    main()
