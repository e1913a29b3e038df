"""Compares the built-in policies with each other and with the hand-written utility, on paired seeds."""

from functools import partial
from random import Random
from statistics import fmean, quantiles
from time import process_time

from attrs import frozen

from ai.ideas import best
from ai.playtest.autoplay import assign_policies
from ai.playtest.fight_simulation import count_available_cpus
from ai.playtest.process_pool import map_in_processes
from ai.playtest.statistics import compute_wilson_interval
from ai.policies.search import STEP_BUDGET, evaluate_action_by_rollout
from ai.policies.veteran import VeteranPolicy
from ai.policy_dispatcher import PolicyDispatcher
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.model.entities import PLAYER_FACTION
from engine.runner import FightRunner
from engine.setup.skirmish_config import SkirmishConfig
from tests.bench.depth import format_paired_gap
from tests.training.held_out import build_held_out_scenario

LEVELS = (1, 5, 10)
LAST_TIMELY_ROUND = 12
BLUNDER_LOSS, BLUNDER_BUDGET_FACTOR, BLUNDER_SAMPLE_RATE, BLUNDER_CHECK_ROLLOUTS = 0.15, 10, 0.15, 24


@frozen
class UtilityPolicy:
    """The baseline: the highest hand-written utility, with no learned weight or added candidate."""

    tactics: object
    rng: object

    def choose(self, fight, question):
        return best(self.tactics.ideas(fight, question))


@frozen
class FightResult:
    is_won: bool
    round_count: int
    decision_seconds: list
    blunders: list


def _is_blunder(dispatcher, fight, question, action, seed):
    """Return whether a search with ten times the budget finds an action that wins 15 points more.

    The two actions are compared on fresh rollouts, because the search's own estimate of its winner is biased.
    """
    judge = VeteranPolicy(dispatcher.tactics, Random(seed), STEP_BUDGET * BLUNDER_BUDGET_FACTOR)
    better_action = judge.choose(fight, question).action
    if better_action == action:
        return False
    chances = [
        fmean(
            evaluate_action_by_rollout(judge.ranker, fight, candidate, candidate.actor, index)[1]
            for index in range(BLUNDER_CHECK_ROLLOUTS)
        )
        for candidate in (better_action, action)
    ]
    return chances[0] - chances[1] > BLUNDER_LOSS


def play_fight(policy_name, config, *, is_held_out=False, judges_decisions=False):
    library, rng = load_builtin_library(), Random(config.seed)
    scenario = build_held_out_scenario(config) if is_held_out else build_skirmish_scenario(library, config)
    controllers = assign_policies(scenario, "team", "tactician")
    runner = FightRunner.start_fight(
        library.rules[config.rules], scenario, config.seed, controllers, keeps_snapshots=False
    )[0]
    fight, durations, blunders = runner.fight, [], []
    dispatcher = PolicyDispatcher(fight, config.seed, {"utility": UtilityPolicy})
    policy = dispatcher.policy_types[policy_name](dispatcher.tactics, Random(f"team {config.seed}"))
    while pending := runner.get_pending_question():
        controller, question = pending
        if controller == "team":
            start_time = process_time()
            action = policy.choose(fight, question).action
            durations.append(process_time() - start_time)
            if judges_decisions and rng.random() < BLUNDER_SAMPLE_RATE:
                blunders.append(_is_blunder(dispatcher, fight, question, action, rng.random()))
        else:
            action = dispatcher.choose_idea(controller, fight, question).action
        runner.apply_action(action)
    return FightResult(fight.outcome.winner == PLAYER_FACTION, fight.round, durations, blunders)


def play_fights(args, rules, policy_name, default_count, *, levels, difficulty="deadly", **options):
    """Play `--fights` fights or `default_count`, taking `levels` in turn."""
    configs = [
        SkirmishConfig(rules, args.seed + index, level=levels[index % len(levels)], difficulty=difficulty)
        for index in range(args.fights or default_count)
    ]
    results = map_in_processes(
        partial(play_fight, policy_name, **options), configs, args.jobs or count_available_cpus()
    )
    return list(filter(None, results))


def format_rate(flags):
    low, high = compute_wilson_interval(sum(flags), len(flags))
    return f"{fmean(flags):.2%} ({low:.2%} to {high:.2%}) of {len(flags)}"


def format_win_gap(results, other_results):
    return format_paired_gap(
        [(one.is_won, other.is_won) for one, other in zip(results, other_results, strict=True)]
    )


def compare_policies(args, rules, policy_names, default_count, **options):
    """Return a row with the gap between two policies at each level, and over all levels."""
    cells, totals = [], ([], [])
    for level in args.level or LEVELS:
        pair = [
            play_fights(args, rules, name, default_count, levels=[level], **options) for name in policy_names
        ]
        cells.append(format_win_gap(*pair))
        for total, results in zip(totals, pair, strict=True):
            total.extend(results)
    overall = format_win_gap(*totals)
    rounds = ", ".join(f"{fmean(result.round_count for result in results):.1f}" for results in totals)
    times = ", ".join(f"{1000 * fmean(list_durations(results)):.2f} ms" for results in totals)
    return [f"`{rules}`", *cells, overall, f"{rounds} rounds", times]


def list_durations(results):
    return [duration for result in results for duration in result.decision_seconds]


def build_learning_row(args, rules):
    return compare_policies(args, rules, ("tactician", "utility"), 300)


def build_held_out_row(args, rules):
    return compare_policies(args, rules, ("tactician", "utility"), 300, is_held_out=True)


def build_search_row(args, rules):
    return compare_policies(args, rules, ("veteran", "tactician"), 60)


def build_stall_row(args, rules):
    results = play_fights(args, rules, "tactician", 2000, levels=args.level or LEVELS, difficulty="standard")
    rounds = [result.round_count for result in results]
    return [
        f"`{rules}`",
        format_rate([count > LAST_TIMELY_ROUND for count in rounds]),
        f"{fmean(rounds):.1f} rounds",
    ]


def build_blunder_row(args, rules):
    cells = []
    for policy_name in ("tactician", "veteran"):
        results = play_fights(
            args, rules, policy_name, 40, levels=args.level or LEVELS, judges_decisions=True
        )
        cells.append(
            f"`{policy_name}` " + format_rate([flag for result in results for flag in result.blunders])
        )
    return [f"`{rules}`", *cells]


def build_thinking_row(args, rules):
    """Return the mean, 99th percentile and maximum CPU time of `veteran` decisions, and their count."""
    durations = list_durations(play_fights(args, rules, "veteran", 12, levels=args.level or LEVELS))
    figures = fmean(durations), quantiles(durations, n=100)[-1], max(durations)
    return [f"`{rules}`", *(f"{1000 * seconds:.0f} ms" for seconds in figures), len(durations)]
