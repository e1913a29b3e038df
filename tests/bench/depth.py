"""The `depth` part of `tests.bench.balance`: how much the player's choices decide. See docs/balance.md."""

from collections import Counter, defaultdict
from functools import partial
from statistics import fmean
from typing import get_args

from attrs import frozen

from ai.playtest.autoplay import assign_policies, play_automated_fight
from ai.playtest.fight_simulation import count_available_cpus
from ai.playtest.process_pool import map_in_processes
from ai.playtest.statistics import compute_paired_confidence_interval
from ai.ranking.ranker import Ranker
from content.factories.skirmish import build_skirmish_scenario
from content.library import load_builtin_library
from engine.model.actions import TURN_QUESTION
from engine.model.entities import PLAYER_FACTION
from engine.model.events import RollEvent
from engine.model.scenario import ObjectiveKind
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.objectives import has_remaining_enemies

DEFAULT_FIGHT_COUNT = 200
OBJECTIVES = [kind for kind in get_args(ObjectiveKind) if kind not in ("defeat", "bout")]
MOVE_NAMES = ("move", "vault", "end-turn", "retreat", "give-order", "let-go")
KINDS_BY_ACTION_NAME = {"join": "combo", "dust": "Dust", "semblance": "Semblance", "smash": "attack"}


@frozen
class BlindTactician:
    """`tactician`, which sees no windups on its turn and attacks a part only if it shields its body."""

    tactics: object
    rng: object

    def choose(self, fight, question):
        self.tactics.estimates.ignores_parts = True
        if question.kind == TURN_QUESTION:
            hide_windups(fight)
        return Ranker(self.tactics).choose_idea(fight, question)


def hide_windups(fight):
    """Mutate `fight`, which is the clone that a plug-in policy receives."""
    fight.intents = {
        foe: intent
        for foe, intent in fight.intents.items()
        if intent.ability is None or not fight.monsters[foe].abilities[intent.ability].windup
    }


def list_action_kinds(action):
    """Return a kind for each action that the decision `action` spends. Moves and reactions have none."""
    name = action.tag.rpartition(".")[2]
    if name in MOVE_NAMES or (action.question_kind != TURN_QUESTION and name != "join"):
        return []
    kinds = ["transform", "attack"] if name == "transform-attack" else [KINDS_BY_ACTION_NAME.get(name, name)]
    if getattr(action, "attack_type", None) == "semblance":
        return ["Semblance"]
    if kinds[-1] in ("attack", "combo") and (getattr(action, "dust", ()) or getattr(action, "element", None)):
        kinds[-1] = "Dust"
    return kinds


def play_fight(config, team_ai="tactician", hero_ai=None, events=None):
    library = load_builtin_library()
    scenario = build_skirmish_scenario(library, config)
    controllers = assign_policies(scenario, team_ai, "tactician", hero_ai=hero_ai)
    return play_automated_fight(
        library.rules[config.rules], scenario, config.seed, controllers, events, {"blind": BlindTactician}
    )


def is_victory(runner):
    return runner.fight.outcome.winner == PLAYER_FACTION


def list_boss_encounters():
    library = load_builtin_library()
    return [
        name
        for name, encounter in library.encounters.items()
        if any(library.foes[wave.id].rank == "boss" for wave in encounter.foes)
    ]


def sample_seed(rules, level, seed):
    """Play the seven fights of `seed`, and return the observations of each measure."""
    build_config, events = partial(SkirmishConfig, rules, seed, level=level), []
    standard = play_fight(build_config(), events=events)
    kinds = [
        kind
        for action in standard.action_history
        if standard.fight.get_faction(action.actor) == PLAYER_FACTION
        for kind in list_action_kinds(action)
    ]
    hard, bosses = build_config(difficulty="hard"), list_boss_encounters()
    boss = build_config(encounter=bosses[seed % len(bosses)])
    objective = play_fight(build_config(objective=OBJECTIVES[seed % len(OBJECTIVES)]))
    return {
        "idle": [(is_victory(standard), is_victory(play_fight(build_config(), hero_ai="idle")))],
        "brawler": [(is_victory(play_fight(hard)), is_victory(play_fight(hard, hero_ai="brawler")))],
        "boss": [(is_victory(play_fight(boss)), is_victory(play_fight(boss, team_ai="blind")))],
        "eliminations": [not has_remaining_enemies(objective.fight, 0)] if is_victory(objective) else [],
        "transformations": [kinds.count("transform")],
        "kinds": kinds,
        "defenses": [
            (min(2, event.cool or 0), event.chance)
            for event in events
            if isinstance(event, RollEvent) and event.kind == "defense"
        ],
    }


def format_paired_gap(pairs):
    counts = Counter(pairs)
    low, high = compute_paired_confidence_interval(counts[True, False], counts[False, True], len(pairs))
    first, second = map(fmean, zip(*pairs, strict=True))
    return f"{100 * (first - second):.0f} ({100 * low:.0f} to {100 * high:.0f}; {first:.0%}, {second:.0%})"


def format_share(flags):
    return f"{fmean(flags):.0%} of {len(flags)}" if flags else "no wins"


def format_commonest_kinds(kinds):
    return ", ".join(f"{kind} {count / len(kinds):.0%}" for kind, count in Counter(kinds).most_common(3))


def format_defense_chances(defenses):
    chances = {cool: [chance for value, chance in defenses if value == cool] for cool in (0, 1, 2)}
    means = ", ".join(f"{fmean(values):.0%}" if values else "none" for values in chances.values())
    gap = f"{100 * (fmean(chances[2]) - fmean(chances[0])):.0f}" if chances[0] and chances[2] else "unknown"
    return f"{gap} ({means})"


# Each row is (key of the observations, measure, target, formatter, the only ruleset that it applies to).
ROWS = (
    ("idle", "Standard wins, `tactician` minus `idle` as the hero", "45", format_paired_gap, None),
    ("brawler", "Hard wins, `tactician` minus `brawler` as the hero", "30", format_paired_gap, None),
    ("eliminations", "Objective wins with no foe left", "25% at most", format_share, None),
    ("transformations", "Transformations a fight", "2", lambda counts: f"{fmean(counts):.2f}", "d6"),
    ("kinds", "Commonest kinds of action", "40% at most", format_commonest_kinds, None),
    ("defenses", "Defense chance, Cool 2+ over Cool 0 (at 0, 1, 2+)", "25", format_defense_chances, "roc"),
    ("boss", "Boss wins, answering minus ignoring parts and windups", "25", format_paired_gap, None),
)


def collect_observations(args, rules, level):
    seeds, observations = (
        range(args.seed, args.seed + (args.fights or DEFAULT_FIGHT_COUNT)),
        defaultdict(list),
    )
    samples = map_in_processes(partial(sample_seed, rules, level), seeds, args.jobs or count_available_cpus())
    for sample in filter(None, samples):
        for key, values in sample.items():
            observations[key] += values
    return observations


def build_depth_table(args, rules):
    """Return the rows of the table for `rules`, including its header."""
    levels = args.level or (1, 5, 10)
    columns = [collect_observations(args, rules, level) for level in levels]
    header = [f"`{rules}`", "Target", *(f"Level {level}" for level in levels)]
    return [header, ["---"] * len(header)] + [
        [measure, target, *(format_cell(observations[key]) for observations in columns)]
        for key, measure, target, format_cell, only_rules in ROWS
        if only_rules in (None, rules)
    ]
