"""The danger report in words."""

from collections import Counter
from collections.abc import Iterable

from engine.dice.rolls import format_percent
from engine.grid.bitboard import Square, format_coordinates
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.presentation.danger.enemy_turn import HeroForecast, IncomingAttack
from engine.presentation.danger.report import DangerReport, IntentOverlay, OptionForecast

MIN_SHOWN_DAMAGE_CHANGE = 0.05
_CONDITION_LABELS = frozendict({"success": "if it works", "kill": "on a kill", "break": "if it breaks"})


def _join_entity_names(fight: FightState, entity_ids: Iterable[EntityId]) -> str:
    return ", ".join(map(fight.get_name, entity_ids))


def format_hero_damage_forecast(forecast: HeroForecast) -> str:
    if not forecast.attacks:
        return "no attack expected"
    facts = [f"{forecast.mean_damage:.1f} damage expected", f"{forecast.worst_damage} if all hit"]
    if forecast.aura_break_chance:
        facts.append(f"Aura breaks {format_percent(forecast.aura_break_chance)}")
    if forecast.fall_chance:
        facts.append(f"falls {format_percent(forecast.fall_chance)}")
    return ", ".join(facts)


def _format_forecast_attack(fight: FightState, attack: IncomingAttack) -> str:
    damage = " and ".join(map(str, attack.damage))
    text = f"{attack.name} on {fight.get_name(attack.victim)} {format_percent(attack.odds)}"
    return f"{text} for {damage}" if damage else text


def format_intent_overlay(fight: FightState, overlay: IntentOverlay) -> str:
    """Return where the foe moves and what it probably does after its intent, or "" if neither applies."""
    facts = [f"moves to {format_coordinates(overlay.landing)}"] if overlay.landing != overlay.source else []
    if overlay.follow_ups:
        counts = Counter(_format_forecast_attack(fight, attack) for attack in overlay.follow_ups)
        attacks = (text if count == 1 else f"{count} times {text}" for text, count in counts.items())
        facts.append(f"probably {' and '.join(attacks)}")
    return ", then ".join(facts)


def format_danger_to_hero(report: DangerReport, hero: EntityId) -> str:
    """Return the forecast of `hero`, the predicted attackers, and the others that could attack."""
    fight, forecast = report.fight, report.forecast.heroes[hero]
    attackers = dict.fromkeys(attack.attacker for attack in forecast.attacks if attack.attacker is not None)
    text = format_hero_damage_forecast(forecast)
    if attackers:
        text += f"; from {_join_entity_names(fight, attackers)}"
    if others := [foe for foe in report.list_possible_attackers(hero) if foe not in attackers]:
        text += f"; {'also ' if attackers else ''}within reach of {_join_entity_names(fight, others)}"
    return text


def format_action_danger_forecast(option: OptionForecast, max_length: int | None = None) -> str:
    """Return the change in the team's expected damage with its condition, or "" if there is none.

    To fit `max_length`, it omits the word "damage" and then the odds.
    """
    if abs(option.prevented_damage) < MIN_SHOWN_DAMAGE_CHANGE:
        return ""
    verb = "prevents" if option.prevented_damage > 0 else "invites"
    change = f"{verb} {abs(option.prevented_damage):.1f}"
    if option.odds == 1:
        return f"{change} damage"
    condition, odds = _CONDITION_LABELS[option.condition], format_percent(option.odds)
    variants = (f"{change} damage {condition} ({odds})", f"{change} {condition} ({odds})")
    return next(
        (text for text in variants if max_length is None or len(text) <= max_length), f"{change} {condition}"
    )


def list_square_forecast_lines(report: DangerReport, hero: EntityId, square: Square) -> list[str]:
    """Return the path to `square`, the danger to `hero` there, and the hero's odds from there."""
    fight, square_forecast = report.fight, report.forecast_danger_on_square(hero, square)
    if square_forecast is None:
        return []
    lines = []
    if square_forecast.path:
        path_text = " to ".join(map(format_coordinates, _list_path_corners(square_forecast.path)))
        lines.append(f"Path: {path_text}; {square_forecast.cost}")
    lines.append(f"Within reach of: {_join_entity_names(fight, square_forecast.attackers) or 'no one'}")
    if forecast := square_forecast.forecast.heroes.get(hero):
        lines.append(f"{fight.get_name(hero)} there: {format_hero_damage_forecast(forecast)}")
    odds = (
        f"{fight.get_name(foe)} {format_percent(attack.odds)}"
        for foe, attack in square_forecast.attacks.items()
    )
    return [*lines, f"Odds from there: {', '.join(odds) or 'no foe in reach'}"]


def _list_path_corners(path: tuple[Square, ...]) -> list[Square]:
    """Return the ends of `path` and each square at which it changes direction."""
    triples = zip(path, path[1:], path[2:], strict=False)
    return [
        path[0],
        *(square for before, square, after in triples if square - before != after - square),
        path[-1],
    ]
