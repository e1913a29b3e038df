"""Converts simulation statistics to the plain data behind every report format."""

from typing import Any

from ai.playtest.result_explanation import format_main_cause_of_results
from ai.playtest.statistics import (
    NONFATAL_DEFEAT_STATES,
    RESULTS,
    PairedComparison,
    SimulationStatistics,
    compute_wilson_interval,
)

type Report = dict[str, Any]
# The minimum win rate of each difficulty class.
MIN_WIN_RATES = {"easy": 0.97, "standard": 0.83, "hard": 0.53, "deadly": 0.15, "hopeless": 0.0}
DIFFICULTY_DESCRIPTIONS = {
    "easy": "the team is hardly in danger",
    "standard": "a fair fight that the team should win",
    "hard": "the team wins more often than not",
    "deadly": "the team loses at least as often as it wins",
    "hopeless": "the team hardly ever wins",
}
DRAW_RATE_WARNING_THRESHOLD = 0.1


def classify_difficulty(win_rate: float) -> str:
    return next(name for name, min_win_rate in MIN_WIN_RATES.items() if win_rate >= min_win_rate)


def format_difficulty_verdict(statistics: SimulationStatistics) -> str:
    if not statistics.fight_count:
        return "No fight was finished."
    name = classify_difficulty(statistics.win_rate)
    harder, easier = map(classify_difficulty, statistics.win_rate_ci)
    text = f"{name.capitalize()}: {DIFFICULTY_DESCRIPTIONS[name]}."
    if harder != easier:
        text += f" With this few fights it could be {easier} to {harder}."
    if statistics.results["Draw"] >= DRAW_RATE_WARNING_THRESHOLD * statistics.fight_count:
        text += " Many fights stall: check that the sides can reach and hurt each other."
    is_team_favoured = statistics.win_rate >= MIN_WIN_RATES["standard"]
    text += f" {format_main_cause_of_results(statistics, is_team_favoured=is_team_favoured)}"
    teams = sorted(_build_per_team_reports(statistics), key=lambda team: team["win_rate"])
    if teams[0]["win_rate_ci"][1] < teams[-1]["win_rate_ci"][0]:
        rates = (f"{team['name']} wins {team['win_rate']:.0%}" for team in (teams[0], teams[-1]))
        text += f" It depends on the team: {' and '.join(rates)}."
    return text


def _build_per_team_reports(statistics: SimulationStatistics) -> list[Report]:
    counts = statistics.team_metrics
    return [
        {
            "name": name,
            "fights": (fight_count := counts[name, "fights"]),
            "wins": counts[name, "wins"],
            "win_rate": counts[name, "wins"] / fight_count,
            "win_rate_ci": list(compute_wilson_interval(counts[name, "wins"], fight_count)),
            "mean_rounds": counts[name, "rounds"] / fight_count,
            "mean_falls": counts[name, "falls"] / fight_count,
        }
        for name in sorted({name for name, _ in counts})
    ]


def _build_ability_reports(statistics: SimulationStatistics) -> list[Report]:
    """Return totals over all fights."""
    counts = statistics.abilities.metrics
    return [
        {
            "name": key[1],
            "user": key[0][1],
            "side": "foes" if key[0][0] else "team",
            "declared": counts[key, "declared"],
            "spoiled": sum((causes := statistics.abilities.count_spoiled_intent_causes(key)).values()),
            "spoiled_by": causes,
            "used": counts[key, "used"],
            "landed": counts[key, "landed"],
            "damage": counts[key, "damage"],
        }
        for key in statistics.abilities.list_ability_keys()
    ]


def _build_combatant_reports(statistics: SimulationStatistics) -> list[Report]:
    """Return means per appearance: three Beowolves in one fight are three appearances."""
    counts = statistics.combatant_metrics
    return [
        {
            "name": combatant_key[1],
            "side": "foes" if combatant_key[0] else "team",
            "appearances": (appearances := counts[combatant_key, "appearances"]),
            "damage_dealt": counts[combatant_key, "dealt"] / appearances,
            "damage_taken": counts[combatant_key, "taken"] / appearances,
            "aura_breaks": counts[combatant_key, "breaks"] / appearances,
            "falls": sum(counts[combatant_key, defeat_state] for defeat_state in NONFATAL_DEFEAT_STATES)
            / appearances,
            "deaths": counts[combatant_key, "dead"] / appearances,
        }
        for combatant_key in sorted({combatant_key for combatant_key, _ in counts})
    ]


def build_summary_report(statistics: SimulationStatistics) -> Report:
    fight_count, abilities = statistics.fight_count or 1, _build_ability_reports(statistics)

    def compute_team_mean(*metrics: str) -> float:
        return (
            sum(
                count
                for ((faction, _), metric), count in statistics.combatant_metrics.items()
                if not faction and metric in metrics
            )
            / fight_count
        )

    return {
        "fights": statistics.fight_count,
        "wins": statistics.results["Victory"],
        "wins_by_elimination": statistics.wins_by_elimination,
        "losses": statistics.results["Defeat"],
        "draws": statistics.results["Draw"],
        "win_rate": statistics.win_rate,
        "win_rate_ci": list(statistics.win_rate_ci),
        "difficulty": classify_difficulty(statistics.win_rate) if statistics.fight_count else None,
        "verdict": format_difficulty_verdict(statistics),
        "mean_rounds": statistics.mean_rounds,
        "rounds": {str(rounds): count for rounds, count in sorted(statistics.rounds.items())},
        "mean_aura_breaks": compute_team_mean("breaks"),
        "mean_falls": compute_team_mean(*NONFATAL_DEFEAT_STATES),
        "mean_deaths": compute_team_mean("dead"),
        "combatants": _build_combatant_reports(statistics),
        "dust_spent": {name: count / fight_count for name, count in sorted(statistics.dust.items())},
        "teams": _build_per_team_reports(statistics),
        "abilities": abilities,
        "never_used": [
            {"name": ability["user"], "ability": ability["name"]}
            for ability in abilities
            if not ability["used"] and not ability["declared"]
        ],
        "seeds": {
            name: {
                "seed": statistics.first_seeds[score],
                "result": RESULTS[score.result],
                "margin": score.margin,
            }
            for name, score in statistics.worst_median_best_scores.items()
        },
        "actions": statistics.actions,
        "cpu_seconds": statistics.cpu_seconds,
        "usage": dict(sorted(statistics.usage.items())),
    }


def build_comparison_report(comparison: PairedComparison, config_index: int = 1) -> Report:
    """Report the difference of the config at `config_index` (B) from the previous one (A)."""
    first, second = comparison.statistics[config_index - 1 : config_index + 1]
    low, high = comparison.compute_win_rate_difference_interval(config_index)
    change_text = "wins more often" if low > 0 else "wins less often" if high < 0 else ""
    return {
        "win_rate": second.win_rate - first.win_rate,
        "win_rate_ci": [low, high],
        "seeds_gained": comparison.flipped_seed_counts[config_index, True],
        "seeds_lost": comparison.flipped_seed_counts[config_index, False],
        "mean_rounds": second.mean_rounds - first.mean_rounds,
        "verdict": f"The team {change_text} in B."
        if change_text
        else "No clear difference: it may be chance.",
    }
