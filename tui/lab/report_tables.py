"""The headings and tables that the text and HTML reports share."""

from collections.abc import Sequence
from typing import Literal

from attrs import frozen

from ai.playtest.report import Report

type ReportKind = Literal["run", "comparison", "sweep", "grid", "ladder", "tuning"]
MAX_HISTOGRAM_BINS = 12
MIN_TICK_DISTANCE = 0.06


@frozen
class Table:
    """`roles` has a palette role for the first cell of each row, or is empty."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    roles: Sequence[str] = ()


def get_report_kind(report: Report) -> ReportKind:
    if "levers" in report:
        return "tuning"
    if "points" in report:
        return "grid" if len(report["keys"]) > 1 else "sweep"
    if "difference" in report:
        return "comparison"
    return "ladder" if isinstance(report.get("policies"), list) else "run"


def format_simulation_title(run: Report, count_suffix: str = "") -> str:
    description = f"{run['encounter'] or 'Generated fights'}, {run['rules']}, level {run['level']}"
    if run["grade"] != "standard":
        description += f", set to {run['grade']}"
    return f"{description}: {run['fights']:,} fights{count_suffix} from seed {run['seed']}"


def format_tuning_title(report: Report) -> str:
    setup = f"{report['encounter']}, {report['rules']}, level {report['before']['level']}"
    return f"Tuning {setup}, to {report['target']:.0%} wins"


def format_policy_names(run: Report) -> str:
    policies = run["policies"]
    hero = f" (the hero: {policies['hero']})" if policies["hero"] != policies["team"] else ""
    return f"Team played by {policies['team']}{hero}, foes by {policies['foes']}"


def format_win_loss_counts(run: Report) -> str:
    low, high = run["win_rate_ci"]
    counts = f"{run['wins']:,} won, {run['losses']:,} lost, {run['draws']:,} drawn"
    return f"95% interval {low:.1%} to {high:.1%}; {counts}"


def list_simulation_summary_lines(run: Report) -> list[str]:
    dust = ", ".join(f"{name} {count:.2f}" for name, count in run["dust_spent"].items())
    unused = ", ".join(f"{entry['name']}'s {entry['ability']}" for entry in run["never_used"])
    return [
        f"The team, a fight: {run['mean_aura_breaks']:.2f} Aura breaks, "
        f"{run['mean_falls']:.2f} falls, {run['mean_deaths']:.2f} deaths",
        f"Dust spent, a fight: {dust or 'none'}",
        f"Abilities never used: {unused or 'none'}",
    ]


def format_win_rate_difference(difference: Report) -> str:
    low, high = (100 * end for end in difference["win_rate_ci"])
    return f"{100 * difference['win_rate']:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"


def list_comparison_lines(report: Report) -> list[str]:
    difference = report["difference"]
    return [
        f"Difference: {format_win_rate_difference(difference)}",
        f"Seeds won only in A: {difference['seeds_lost']:,}; only in B: {difference['seeds_gained']:,}",
    ]


def list_policy_ladder_lines(report: Report) -> list[str]:
    return [
        f"{entry['name']} against {previous['name']}: {format_win_rate_difference(entry['difference'])}"
        for previous, entry in zip(report["policies"], report["policies"][1:], strict=False)
    ]


def format_value_search_result(report: Report) -> str:
    nearest = report["nearest"]
    text = f"{report['key']}={nearest['value']} wins {nearest['win_rate']:.1%}"
    if not nearest["confirmed"]:
        return f"Nearest to {report['target']:.0%} so far, unconfirmed: {text}."
    prefix = "Nearest to" if nearest["reached"] else "Nothing tried gives"
    return f"{prefix} {report['target']:.0%}: {text} of {nearest['fights']:,} fights on fresh seeds."


def count_fights_by_round_bin(run: Report) -> dict[str, int]:
    counts = {int(rounds): count for rounds, count in run["rounds"].items()}
    step = (max(counts) - min(counts)) // MAX_HISTOGRAM_BINS + 1
    return {
        (f"{low}-{low + step - 1}" if step > 1 else str(low)): sum(
            counts.get(low + offset, 0) for offset in range(step)
        )
        for low in range(min(counts), max(counts) + 1, step)
    }


def list_labeled_simulation_runs(report: Report) -> list[tuple[str, Report]]:
    """Return each simulated setup of `report` with its label."""
    match get_report_kind(report):
        case "sweep" | "grid":
            return [(", ".join(map(str, point["values"])), point) for point in report["points"]]
        case "comparison":
            return [("A", report["a"]), ("B", report["b"])]
        case "ladder":
            return [(entry["name"], entry) for entry in report["policies"]]
        case "tuning":
            return [(label, report[label]) for label in ("before", "after") if report[label]]
        case "run":
            return [("", report)]


def list_labeled_team_results(run: Report) -> list[tuple[str, Report]]:
    return [(team["name"], team) for team in run["teams"]]


def build_win_rate_table(labeled_runs: Sequence[tuple[str, Report]], heading: str = "") -> Table:
    """A run here may also be a row of a report's `teams`."""
    rows = [
        (
            label,
            f"{run['fights']:,}",
            f"{run['win_rate']:.1%}",
            "{:.0%} to {:.0%}".format(*run["win_rate_ci"]),
            f"{run['mean_rounds']:.1f}",
            f"{run['mean_falls']:.2f}",
        )
        for label, run in labeled_runs
    ]
    return Table((heading, "Fights", "Won", "95% interval", "Rounds", "Falls"), rows)


def list_axis_ticks(report: Report) -> list[tuple[float, str]]:
    """Return the position, from 0 to 1, and the label of each point of a one-axis sweep.

    Integers are to scale and other values evenly spaced. A label too near the previous one is empty.
    """
    values = [point["value"] for point in report["points"]]
    numbers = values if all(isinstance(value, int) for value in values) else range(len(values))
    ticks, labeled_positions = [], list[float]()
    for number, value in zip(numbers, values, strict=True):
        position = (number - min(numbers)) / (max(numbers) - min(numbers) or 1)
        has_room = all(abs(position - other) >= MIN_TICK_DISTANCE for other in labeled_positions)
        labeled_positions += [position] if has_room else []
        ticks.append((position, str(value) if has_room else ""))
    return ticks


def group_sweep_points_by_row(report: Report) -> dict[str, list[Report]]:
    """Return the points of a two-axis sweep by the value of the first axis."""
    rows: dict[str, list[Report]] = {}
    for point in report["points"]:
        rows.setdefault(str(point["values"][0]), []).append(point)
    return rows


def _list_side_style_roles(entries: Sequence[Report]) -> list[str]:
    return ["ally" if entry["side"] == "team" else "foe" for entry in entries]


def build_combatant_table(run: Report) -> Table:
    rows = [
        (
            combatant["name"],
            f"{combatant['appearances']:,}",
            f"{combatant['damage_dealt']:.1f}",
            f"{combatant['damage_taken']:.1f}",
            f"{combatant['aura_breaks']:.0%}"
            if combatant["aura_breaks"] or combatant["side"] == "team"
            else "",
            f"{combatant['falls']:.0%}",
            f"{combatant['deaths']:.0%}" if combatant["deaths"] or combatant["side"] == "team" else "",
        )
        for combatant in run["combatants"]
    ]
    headings = ("Each, a fight", "Seen", "Dealt", "Taken", "Aura broke", "Fell", "Died")
    return Table(headings, rows, _list_side_style_roles(run["combatants"]))


def list_attempted_abilities(run: Report) -> list[Report]:
    """Return the abilities that were declared or used, those of the foes first."""
    abilities = (entry for entry in run["abilities"] if entry["declared"] or entry["used"])
    return sorted(abilities, key=lambda entry: entry["side"] == "team")


def build_ability_table(abilities: Sequence[Report]) -> Table:
    rows = [
        (
            f"{entry['user']}: {entry['name']}",
            *(f"{entry[key]:,}" if entry["declared"] else "" for key in ("declared", "spoiled")),
            *(f"{entry[key]:,}" for key in ("used", "landed", "damage")),
        )
        for entry in abilities
    ]
    headings = ("Abilities, in all fights", "Declared", "Spoiled", "Used", "Landed", "Damage")
    return Table(headings, rows, _list_side_style_roles(abilities))


def format_spoiled_intent_causes(ability: Report) -> str:
    causes = ", ".join(f"{cause} {count:,}" for cause, count in ability["spoiled_by"].items())
    return f"spoiled: {causes}" if causes else ""


def _format_tried_lever_change(changes: Sequence[Report]) -> str:
    return f"{changes[0]['from']} → {changes[0]['to']}" + (" etc." if len(changes) > 1 else "")


def build_tuning_lever_table(report: Report) -> Table:
    rows = [
        (
            lever["name"],
            _format_tried_lever_change(lever["changes"]),
            f"{lever['effect']:z.1f}",
            f"{100 * lever['win_rate_change']:+z.0f}",
            f"{lever['round_change']:+z.1f}",
            f"{lever['fights']:,}",
        )
        for lever in report["levers"]
    ]
    return Table(("Lever", "Tried", "Effect", "Wins", "Rounds", "Fights"), rows)


def list_tuning_change_lines(report: Report) -> list[str]:
    if report["closest"]:
        return [f"Closest try: {' '.join(report['closest'])}"]
    return [f"{change['key']}: {change['from']} → {change['to']}" for change in report["changes"]]
