"""The `--plain` lines for threats, forecasts and teammates' plans."""

from itertools import groupby

from engine.grid.bitboard import SquareMask, decode_square, format_coordinates, iterate_squares
from engine.model.entities import EntityId
from engine.presentation.danger.report import DangerReport
from engine.presentation.danger.text import (
    format_action_danger_forecast,
    format_danger_to_hero,
    format_intent_overlay,
)
from engine.presentation.menus import MenuItem
from tui.session.fight import FightSession


def format_square_ranges(squares: SquareMask) -> str:
    """Return `squares` as 1-based column ranges. Consecutive rows with equal columns share one entry."""
    columns_by_row: dict[int, list[int]] = {}
    for x, y in map(decode_square, sorted(iterate_squares(squares))):
        columns_by_row.setdefault(y + 1, []).append(x + 1)
    rows_by_columns: dict[str, list[int]] = {}
    for row, columns in columns_by_row.items():
        rows_by_columns.setdefault(_format_number_ranges(columns), []).append(row)
    return "; ".join(
        f"row {_format_number_ranges(rows)}: column {columns}" for columns, rows in rows_by_columns.items()
    )


def _format_number_ranges(numbers: list[int]) -> str:
    runs = (
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    )
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def list_hero_forecast_lines(report: DangerReport) -> list[str]:
    """Return a line for each hero that an enemy could attack if the team did nothing more."""
    lines = [
        f"  {report.fight.get_name(hero)}: {format_danger_to_hero(report, hero)}"
        for hero, forecast in report.forecast.heroes.items()
        if forecast.attacks or report.list_possible_attackers(hero)
    ]
    return ["Forecast:", *lines] if lines else ["Forecast: no foe can reach anyone."]


def list_enemy_threat_lines(report: DangerReport, foe: EntityId | None = None) -> list[str]:
    """Return the coming turn and the threatened squares of `foe`, or of every enemy if it is None."""
    fight, lines = report.fight, []
    for overlay in report.intents:
        if foe in (None, overlay.foe):
            area = format_square_ranges(overlay.preview.squares)
            facts = filter(None, (format_intent_overlay(fight, overlay), area and f"its area is {area}"))
            if text := "; ".join(facts):
                lines.append(f"{fight.get_name(overlay.foe)}: {text}")
    subject = "The foes" if foe is None else fight.get_name(foe)
    return [
        *lines,
        f"{subject} can hit next turn: {format_square_ranges(report.get_threat_mask(foe)) or 'nothing'}",
    ]


def format_menu_item_danger_forecast(report: DangerReport, item: MenuItem) -> str:
    option = report.forecast_danger_after_action(item.action) if item.action else None
    return format_action_danger_forecast(option) if option else ""


def list_teammate_plan_lines(session: FightSession) -> list[str]:
    lines = []
    for plan in session.get_teammate_plans():
        square = plan.preview.approach_square
        destination = "" if square is None else f", at {format_coordinates(square)}"
        lines.append(f"  {session.fight.get_name(plan.actor)}. {plan.format_summary()}{destination}")
    return ["If you end your turn now:", *lines] if lines else []
