"""The forecast of the enemies' turn for the highlighted option, and the teammates' plans."""

from collections.abc import Iterable

from rich.text import Text

from engine.dice.rolls import format_percent
from engine.model.entities import EntityId
from engine.model.state import FightState
from tui.session.fight import FightSession
from tui.theme.map_cells import fit_map_symbol_width, get_entity_style_role
from tui.widgets.canvas import Canvas
from tui.widgets.gauges import render_odds
from tui.widgets.line_layout import fit_to_width, justify_left_right, render_divider
from tui.widgets.text_styler import TextStyler
lazy from engine.presentation.danger.enemy_turn import HeroForecast
lazy from engine.presentation.danger.report import SquareForecast
lazy from engine.presentation.danger.text import MIN_SHOWN_DAMAGE_CHANGE, format_action_danger_forecast
lazy from tui.menus.danger_view import DangerView

MIN_WIDTH_FOR_NAMES = 46
NAME_WIDTH = 8


def _render_entity_map_symbols(fight: FightState, entity_ids: Iterable[EntityId]) -> Text:
    return Text(" ").join(
        Text(fit_map_symbol_width(fight.profiles[entity_id].mark), get_entity_style_role(fight, entity_id))
        for entity_id in entity_ids
    )


def _render_hero_name_label(fight: FightState, entity_id: EntityId, width: int) -> Text:
    role = get_entity_style_role(fight, entity_id)
    if width < MIN_WIDTH_FOR_NAMES:
        return Text.assemble(" ", _render_entity_map_symbols(fight, [entity_id]), " ")
    return Text.assemble(" ", fit_to_width(fight.get_name(entity_id), NAME_WIDTH, role), " ")


def _render_forecast_damage(forecast: HeroForecast, baseline: HeroForecast) -> Text:
    """Render the mean damage, after that of `baseline` if it differs, and the chances of the worst cases."""
    change = forecast.mean_damage - baseline.mean_damage
    if abs(change) >= MIN_SHOWN_DAMAGE_CHANGE:
        line = Text.assemble(
            (f"{baseline.mean_damage:.1f}→", "dim"),
            (f"{forecast.mean_damage:.1f}", "bad" if change > 0 else "good"),
        )
    elif forecast.attacks:
        line = Text(f"{forecast.mean_damage:.1f}")
    else:
        return Text("no attack", "dim")
    if forecast.fall_chance:
        line.append(f" fall {format_percent(forecast.fall_chance)}", "foe")
    if forecast.aura_break_chance:
        line.append(f" break {format_percent(forecast.aura_break_chance)}", "fair")
    return line


def _render_hero_forecast(view: DangerView, hero: EntityId, width: int) -> Text:
    fight, forecast = view.report.fight, view.forecast.heroes.get(hero, HeroForecast())
    line = _render_hero_name_label(fight, hero, width) + _render_forecast_damage(
        forecast, view.report.forecast.heroes[hero]
    )
    attackers = dict.fromkeys(attack.attacker for attack in forecast.attacks if attack.attacker is not None)
    source = (
        Text.assemble((" from ", "dim"), _render_entity_map_symbols(fight, attackers))
        if attackers
        else Text()
    )
    if forecast.attacks and not attackers:
        source = Text(" from terrain", "dim")
    return line + source if line.cell_len + source.cell_len <= width else line


def _render_square_forecast(view: DangerView, square: SquareForecast) -> list[Text]:
    fight = view.report.fight
    odds = [
        Text.assemble(_render_entity_map_symbols(fight, [foe]), " ", render_odds(attack.odds))
        for foe, attack in sorted(square.attacks.items(), key=lambda entry: -entry[1].odds)
    ]
    return [
        Text.assemble(
            (" In reach of ", "dim"),
            _render_entity_map_symbols(fight, square.attackers) or ("no one", "good"),
        ),
        Text.assemble((" Your odds ", "dim"), Text("  ").join(odds) or ("none in reach", "dim")),
    ]


def _select_forecast_heroes(view: DangerView, max_count: int) -> list[EntityId]:
    """Return at most `max_count` characters and attacked allies, omitting the least endangered.

    For a move, the actor is always included and comes first.
    """
    fight, baselines = view.report.fight, view.report.forecast.heroes
    mover = view.actor if view.square else None

    def get_priority(hero: EntityId) -> tuple[bool, float, float]:
        before, after = baselines[hero], view.forecast.heroes.get(hero, HeroForecast())
        return (
            hero == mover,
            max(before.fall_chance, after.fall_chance),
            max(before.mean_damage, after.mean_damage),
        )

    heroes = [hero for hero in baselines if fight.is_character(hero) or any(get_priority(hero))]
    selected = sorted(heroes, key=get_priority, reverse=True)[: max(0, max_count)]
    return sorted(selected, key=lambda hero: (hero != mover, heroes.index(hero)))


class ForecastPanel(Canvas):
    """Shows `view`. If lines are short, the plans replace the forecast while End turn is highlighted."""

    def __init__(self, styler: TextStyler, session: FightSession) -> None:
        super().__init__(styler)
        self._session = session
        self.view: DangerView | None = None

    def render_content(self, width: int, height: int) -> list[Text]:
        if self.view is None:
            return []
        lines = self._render_danger_forecast(self.view, width, height)
        teammate_count = len(self.view.report.fight.ready_entities) - 1
        if len(lines) + teammate_count < height:
            lines += self._render_teammate_plans(width, height - len(lines))
        elif self.view.is_ending_turn:
            lines = self._render_teammate_plans(width, height) or lines
        return lines

    def _render_danger_forecast(self, view: DangerView, width: int, height: int) -> list[Text]:
        title = Text("Damage to come", "title")
        if view.square:
            title = Text("If you stand there", "title")
        elif view.option and (summary := format_action_danger_forecast(view.option, width - 3)):
            title = Text(summary.capitalize(), "good" if view.option.prevented_damage > 0 else "bad")
        heading, key = render_divider(title, width), self.styler.settings.get_key_for_command("danger")
        if key and title.cell_len + 14 <= width:
            heading = Text.assemble(heading[: width - 11], " ", (key, "key"), (" threats ", "dim"))
        lines = [heading, *(_render_square_forecast(view, view.square) if view.square else ())]
        return lines + [
            _render_hero_forecast(view, hero, width)
            for hero in _select_forecast_heroes(view, height - len(lines))
        ]

    def _render_teammate_plans(self, width: int, height: int) -> list[Text]:
        fight, plans = self._session.fight, self._session.get_teammate_plans()
        lines = [render_divider(Text("Teammates mean to", "title"), width)] if plans else []
        for plan in plans:
            label = _render_hero_name_label(fight, plan.actor, width) + self.styler.style_game_text(
                plan.preview.label
            )
            suffix = Text.assemble(
                " ", render_odds(plan.preview.odds), (" " if plan.is_certain else "?", "dim")
            )
            lines.append(justify_left_right(label, suffix, width))
            if plan.reason and height > 2 * len(plans):
                lines.append(self.styler.style_game_text(f"   {plan.reason}", "speech"))
        return lines
