"""Fits each ruleset's `grades` to the published win rates, edits them in place and prints the results.

Run `python -m tests.bench.calibrate`. docs/balance.md describes the method.
"""

import gc
from argparse import ArgumentParser
from functools import cache, partial
from math import exp, log
from pathlib import Path
from random import Random
from statistics import fmean

import tomlkit
from attrs import asdict, evolve

from ai.playtest.autoplay import assign_policies, play_automated_fight
from ai.playtest.fight_simulation import count_available_cpus
from ai.playtest.process_pool import map_in_processes
from ai.playtest.statistics import compute_wilson_interval
from content.factories.campaigns import build_campaign_content
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from content.schema import HeroEntry
from engine.campaign.builder.hero_generator import generate_hero_draft
from engine.campaign.content import TEAM_SIZE
from engine.model.entities import PLAYER_FACTION
from engine.registry import DEFINITIONS
from engine.setup.scenario_builder import TeamSpec
from engine.setup.skirmish_config import SkirmishConfig
from tests.bench.balance import WIN_RATE_BANDS, print_table_row
from tui import gc_tuning

PACK_DIRECTORY = Path(__file__).parents[2] / "content" / "pack"
FIRST_UNSEEN_SEED = 1_000_000
BATCH_SIZE = 10
STANDARD_WIN_RATE = 0.9  # in the lower half of its band, where one member's play changes more results
EASY_POLICY, EASY_WIN_RATE, EASY_BAND = "brawler", 0.85, (0.7, 1)  # easy fights are for a newcomer
MAX_SAMPLED_WIN_RATE = 0.9  # a fight that is nearly always won says little about the curve
TARGET_ROUNDS, ROUND_RANGE, ROUNDS_EXPONENT = 4, (3.3, 4.7), 0.7  # rounds grow as health ** ROUNDS_EXPONENT
STRENGTH_PER_AIM, MAX_AIM_CHANGE, MAX_STRENGTH_STEP = 0.15, 3, 0.3
# Under a fixed damage budget, aim may exceed the typical hero's gain in agility by at most MAX_AIM_LEAD.
# Beyond that nearly every attack hits, so more aim would change nothing.
MAX_AIM_LEAD, AGILITY_GAIN_PER_LEVEL, MAX_AGILITY_GAIN = 3, 0.75, 5
PRIOR_SLOPE, SLOPE_PRECISION, INTERCEPT_PRECISION = 4.5, 1.0, 0.15
# The damage multipliers that keep each difficulty on its side of a written damage budget.
DAMAGE_RANGES = {"easy": (0.3, 0.85), "standard": (1, 1), "hard": (1.15, 10), "deadly": (1.3, 10)}


def compute_logit(probability):
    return log(probability / (1 - probability))


def fit_logistic(samples, prior_intercept):
    """Return the maximum a posteriori `(a, b)` of `logit(win) = a - b * strength`, by Newton's method.

    `samples` are `(strength, won)` pairs. Gaussian priors keep the fit finite if every fight was won.
    """
    intercept, slope = prior_intercept, PRIOR_SLOPE
    for _ in range(40):
        gradient_a = INTERCEPT_PRECISION * (prior_intercept - intercept)
        gradient_b = SLOPE_PRECISION * (PRIOR_SLOPE - slope)
        hessian_aa, hessian_ab, hessian_bb = INTERCEPT_PRECISION, 0, SLOPE_PRECISION
        for strength, won in samples:
            chance = 1 / (1 + exp(slope * strength - intercept))
            residual, variance = won - chance, chance * (1 - chance)
            gradient_a += residual
            gradient_b -= residual * strength
            hessian_aa += variance
            hessian_ab -= variance * strength
            hessian_bb += variance * strength**2
        determinant = hessian_aa * hessian_bb - hessian_ab**2
        intercept += clamp_value((hessian_bb * gradient_a - hessian_ab * gradient_b) / determinant, -0.5, 0.5)
        slope += clamp_value((hessian_aa * gradient_b - hessian_ab * gradient_a) / determinant, -0.5, 0.5)
    return intercept, slope


def clamp_value(value, low, high):
    return max(low, min(high, value))


def measure_strength(row, base_row):
    """Return the log of health times damage, with a term for aim, relative to `base_row`."""
    ratio = row.health * row.damage / (base_row.health * base_row.damage)
    return log(ratio) + STRENGTH_PER_AIM * (row.aim - base_row.aim)


def build_row(base_row, strength, damage_range, rounds_at_unit_health=None):
    """Return a row of `strength`. With `rounds_at_unit_health`, health first aims for `TARGET_ROUNDS`.

    Damage supplies the rest within `damage_range`, or aim if damage is fixed; health takes any remainder.
    """

    def solve_health(rounds):
        return (rounds / rounds_at_unit_health) ** (1 / ROUNDS_EXPONENT)

    health = solve_health(TARGET_ROUNDS) if rounds_at_unit_health else base_row.health * exp(strength / 3)
    row = evolve(base_row, health=health)
    damage = row.damage * exp(strength - measure_strength(row, base_row))
    row = evolve(row, damage=round(clamp_value(damage, *damage_range), 2))
    if damage_range[0] == damage_range[1]:
        aim_change = round((strength - measure_strength(row, base_row)) / STRENGTH_PER_AIM)
        max_aim = MAX_AIM_LEAD + min(MAX_AGILITY_GAIN, round(AGILITY_GAIN_PER_LEVEL * (row.level - 1)))
        row = evolve(
            row, aim=min(max_aim, row.aim + clamp_value(aim_change, -MAX_AIM_CHANGE, MAX_AIM_CHANGE))
        )
    health *= exp(strength - measure_strength(row, base_row))
    health_range = map(solve_health, ROUND_RANGE) if rounds_at_unit_health else (0.1, 20)
    return evolve(row, health=round(clamp_value(health, *health_range), 2))


@cache
def get_scratch_library():
    """Return this process's copy of the built-in library, which receives trial rows and generated teams."""
    return load_builtin_library().copy_library()


def add_generated_team(library, rules_id, seed, level):
    """Add a team from the builder's generator and return its id.

    As in a campaign, weapons improve: each has a chance of +1 aim and of +1 damage that grows with `level`.
    """
    content, rng, drafts = build_campaign_content(load_builtin_library(), rules_id), Random(seed), []
    team_id = f"generated-{rules_id}-{level}-{seed}"
    member_ids = tuple(f"{team_id}-{index}" for index in range(TEAM_SIZE))
    for member_id in member_ids:
        drafts.append(draft := generate_hero_draft(content, rng, drafts))
        aim, bite = (int(rng.random() < (level - 1) / 12) for _ in range(2))
        spec = evolve(draft.spec, weapon=evolve(draft.spec.weapon, aim=aim, bite=bite))
        sheets = dict.fromkeys(library.rules) | draft.sheets
        library.heroes[member_id] = HeroEntry(**asdict(spec, recurse=False), **sheets)
    library.teams[team_id] = TeamSpec("TEST", member_ids)
    library.source_files["teams", team_id] = ""  # excludes it from the seeded choice of a ready team
    return team_id


def play_fights(rules_id, difficulty, row, seeds):
    """Return `(won, rounds)` for each of `seeds` with `row` in the table. Odd seeds generate their team."""
    library, rules = get_scratch_library(), load_builtin_library().rules[rules_id]
    rows = tuple(row if other.level == row.level else other for other in rules.config.grades[difficulty])
    config = evolve(rules.config, grades=rules.config.grades | {difficulty: rows})
    rules = library.rules[rules_id] = type(rules)(config)
    results = []
    for seed in seeds:
        team_id = add_generated_team(library, rules_id, seed, row.level) if seed % 2 else None
        scenario = build_skirmish_scenario(
            library, SkirmishConfig(rules_id, seed, level=row.level, difficulty=difficulty, team=team_id)
        )
        controllers = assign_policies(
            scenario, EASY_POLICY if difficulty == "easy" else "tactician", "tactician"
        )
        fight = play_automated_fight(rules, scenario, seed, controllers).fight
        results.append((fight.outcome.winner == PLAYER_FACTION, fight.round))
    return results


def fit_row(rules_id, difficulty, base_row, fight_count):
    """Play `fight_count` fights in batches, each at the current estimate, and return the final estimate."""
    fixed_targets = {"easy": EASY_WIN_RATE, "standard": STANDARD_WIN_RATE}
    target = fixed_targets.get(difficulty, fmean(WIN_RATE_BANDS[difficulty]))
    damage_range = DAMAGE_RANGES[difficulty] if DEFINITIONS[rules_id].get_dice_budget else (0.1, 20)
    row, samples, unit_rounds = base_row, [], []
    for first_seed in range(0, fight_count, BATCH_SIZE):
        seeds = range(first_seed, min(fight_count, first_seed + BATCH_SIZE))
        strength = measure_strength(row, base_row)
        for won, rounds in play_fights(rules_id, difficulty, row, seeds):
            samples.append((strength, won))
            unit_rounds.append(rounds / row.health**ROUNDS_EXPONENT)
        intercept, slope = fit_logistic(samples, compute_logit(target))
        win_rate = target if seeds.stop == fight_count else min(target, MAX_SAMPLED_WIN_RATE)
        step = (intercept - compute_logit(win_rate)) / max(1, slope) - strength
        if seeds.stop < fight_count:
            step = clamp_value(step, -MAX_STRENGTH_STEP, MAX_STRENGTH_STEP)
        row = build_row(
            base_row, strength + step, damage_range, fmean(unit_rounds) if difficulty == "standard" else None
        )
    return row


def calibrate_cell(fight_count, check_count, cell):
    rules_id, difficulty, row = cell
    row = fit_row(rules_id, difficulty, row, fight_count)
    seeds = range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + check_count)
    return rules_id, difficulty, row, play_fights(rules_id, difficulty, row, seeds)


def write_row(path, rules_id, difficulty, row):
    """Set the fitted values of `row` in the TOML file at `path`, preserving its comments and layout."""
    document = tomlkit.parse(path.read_text("utf-8"))
    for table in document["rules"][rules_id]["grades"][difficulty]:
        for key in ("damage", "health", "aim") if table["level"] == row.level else ():
            if table[key] != (value := getattr(row, key)):
                table[key] = int(value) if value == int(value) else value
    path.write_text(document.as_string(), "utf-8")


def print_result(rules_id, difficulty, row, results):
    wins = [won for won, _ in results]
    low, high = EASY_BAND if difficulty == "easy" else WIN_RATE_BANDS[difficulty]
    mean_rounds = fmean(rounds for _, rounds in results)
    is_met = low <= fmean(wins) <= high and (difficulty != "standard" or 3 <= mean_rounds <= 5)
    interval = "{:.0%} to {:.0%}".format(*compute_wilson_interval(sum(wins), len(wins)))
    print_table_row(
        f"`{rules_id}` {difficulty} {row.level}",
        f"{row.damage:g}, {row.health:g}, {row.aim:g}",
        f"{low:.0%} to {high:.0%}",
        f"{fmean(wins):.0%} ({interval}){'' if is_met else ' MISSED'}",
        f"{fmean(wins[::2]):.0%}, {fmean(wins[1::2]):.0%}",
        f"{mean_rounds:.1f}",
    )


def main():
    gc.set_threshold(gc_tuning.GC_THRESHOLD)
    rulesets = load_builtin_library().rules
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rules", action="append", choices=list(rulesets))
    parser.add_argument("--difficulty", action="append", choices=list(WIN_RATE_BANDS))
    parser.add_argument("--level", action="append", type=int, help="the level of a row of the table")
    parser.add_argument("--fights", type=int, default=130, help="fights to fit each row; 0 only measures")
    parser.add_argument("--check", type=int, default=50, help="fights on unseen seeds for each row")
    parser.add_argument("--jobs", type=int, default=count_available_cpus())
    parser.add_argument("--dry-run", action="store_true", help="do not edit the tables")
    args = parser.parse_args()
    cells = [
        (rules_id, difficulty, row)
        for rules_id in args.rules or rulesets
        for difficulty in args.difficulty or WIN_RATE_BANDS
        for row in rulesets[rules_id].config.grades[difficulty]
        if not args.level or row.level in args.level
    ]
    if not cells:
        parser.error(f"no table has a row for --level {args.level}")
    if not 0 <= args.fights <= FIRST_UNSEEN_SEED or args.check < 2:
        parser.error(f"--fights must be 0 to {FIRST_UNSEEN_SEED}, and --check at least 2")
    print_table_row("Row", "Damage, health, aim", "Target", "Unseen wins", "Ready, generated", "Rounds")
    print_table_row(*["---"] * 6)
    results = map_in_processes(partial(calibrate_cell, args.fights, args.check), cells, args.jobs)
    for rules_id, difficulty, row, fights in filter(None, results):
        if not args.dry_run:
            write_row(PACK_DIRECTORY / f"{rules_id}.toml", rules_id, difficulty, row)
        print_result(rules_id, difficulty, row, fights)


if __name__ == "__main__":
    main()
