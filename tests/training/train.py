"""Trains the weights of `tactician` and `veteran` by self-play, and writes them to ai/ranking/weights.

Run `python -m tests.training.train`. docs/training.md describes the method.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads: each ruleset has one process

import gc
import json
from argparse import ArgumentParser
from functools import partial
from math import inf
from pathlib import Path
from statistics import fmean
from time import process_time

import numpy as np

from ai.playtest.fight_simulation import count_available_cpus
from ai.playtest.process_pool import map_in_processes
from ai.ranking.decision_context import CONTEXT_NAMES
from ai.ranking.model import UNTRAINED_MODEL, WEIGHTS_DIRECTORY, Model, load_ranking_model
from content.library import load_builtin_library
from tests.training.actor import PRIOR_WEIGHTS, Actor, get_prior_row
from tests.training.critic import Critic
from tests.training.episodes import play_episode
from tui import gc_tuning

BATCH_SIZE = 100
DEFAULT_MINUTES = 45
WARM_UP_FIGHTS = 300  # from scratch, the critic learns alone for this long
FULL_EFFORT_EPISODE_COUNT = 800
AVERAGING_RATE = 0.12


def format_model(model):
    """Return the JSON of `model`, with one line for each feature and each hidden unit."""

    def format_row(values):
        return json.dumps([round(value, 3) + 0.0 for value in values])

    ranker = ",\n".join(
        f"    {json.dumps(name)}: {format_row(row)}" for name, row in sorted(model.ranker.items())
    )
    hidden = ",\n".join(f"      {format_row(row)}" for row in model.value.hidden)
    return (
        f'{{\n  "fights": {model.fight_count},\n  "context": {json.dumps(CONTEXT_NAMES)},\n'
        f'  "ranker": {{\n{ranker}\n  }},\n  "value": {{\n    "inputs": {json.dumps(model.value.inputs)},\n'
        f'    "hidden": [\n{hidden}\n    ],\n    "win": {format_row(model.value.win)},\n'
        f'    "cost": {format_row(model.value.cost)}\n  }}\n}}\n'
    )


def write_model(path, model):
    temporary_path = path.with_suffix(".tmp")
    temporary_path.write_text(format_model(model), "utf-8")
    temporary_path.replace(path)


def train_ruleset(args, rules_id):
    """Train until either limit of `args`. The file is written after each batch, so Ctrl+C loses little."""
    model = load_ranking_model(rules_id)
    if args.from_scratch or not model.fight_count:
        model = Model({name: get_prior_row(name) for name in PRIOR_WEIGHTS}, UNTRAINED_MODEL.value)
    actor, critic = Actor(model.ranker), Critic(model.value, np.random.default_rng(model.fight_count))
    fight_count, last_fight, deadline = (
        model.fight_count,
        model.fight_count + args.fights,
        process_time() + 60 * args.minutes,
    )
    while fight_count < last_fight and process_time() < deadline:
        model = Model(actor.build_ranker(), model.value)
        indexes = range(fight_count, min(last_fight, fight_count + BATCH_SIZE))
        episodes = [
            episode for index in indexes if (episode := play_episode(rules_id, model, index)).segments
        ]
        fight_count, is_warming_up = indexes.stop, indexes.stop <= WARM_UP_FIGHTS
        samples = [
            (decision, advantage)
            for episode, advantages in zip(episodes, critic.compute_advantages(episodes), strict=True)
            for segment, advantage in zip(episode.segments, advantages, strict=True)
            for decision in segment.decisions
        ]
        # A trained critic would overfit the first few episodes of a new run.
        effort = 2 if is_warming_up else min(1, (len(critic.replay) / FULL_EFFORT_EPISODE_COUNT) ** 2)
        critic.fit_replay(round(len(episodes) * effort))
        decisions, advantages = [sample[0] for sample in samples], np.array([sample[1] for sample in samples])
        divergence = (
            0 if is_warming_up else actor.update_weights(decisions, advantages, len(episodes), AVERAGING_RATE)
        )
        trained = Model(actor.build_ranker(is_averaged=True), critic.build_network(), fight_count)
        write_model(args.output_directory / f"{rules_id}.json", trained)
        print(
            f"{rules_id}: {fight_count} fights, {fmean(episode.is_won for episode in episodes):.0%} won, "
            f"{fmean(episode.round_count for episode in episodes):.1f} rounds, advantage spread "
            f"{advantages.std():.3f}, top choice {fmean(decision[1][0] for decision in decisions):.2f}, "
            f"step {divergence:.4f}, {process_time():.0f} CPU s",
            flush=True,
        )
    return rules_id


def main(arguments=None):
    gc.set_threshold(gc_tuning.GC_THRESHOLD)
    rulesets = list(load_builtin_library().rules)
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rules", action="append", choices=rulesets)
    parser.add_argument("--minutes", type=float, help=f"CPU minutes for each ruleset ({DEFAULT_MINUTES})")
    parser.add_argument(
        "--fights", type=int, default=inf, help="fights for each ruleset; the result then repeats"
    )
    parser.add_argument("--from-scratch", action="store_true", help="ignore the shipped weights")
    parser.add_argument("--output-directory", type=Path, default=WEIGHTS_DIRECTORY)
    parser.add_argument("--jobs", type=int, default=count_available_cpus(), help="rulesets to train at once")
    args = parser.parse_args(arguments)
    if args.minutes is None:
        args.minutes = DEFAULT_MINUTES if args.fights == inf else inf
    if args.minutes <= 0 or args.fights <= 0:
        parser.error("--minutes and --fights must be above 0")
    args.output_directory.mkdir(parents=True, exist_ok=True)
    for rules_id in filter(
        None, map_in_processes(partial(train_ruleset, args), args.rules or rulesets, args.jobs)
    ):
        print(f"wrote {args.output_directory / rules_id}.json")


if __name__ == "__main__":
    main()
