"""A campaign team's gauges and Dust, as one line, a table or a column."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from engine.campaign.runner import HeroStatus
from engine.model.hero_identity import HeroColour, prefix_name_with_emblem
from tui.widgets.gauges import get_gauge_style_role, render_gauge_bar, render_gauge_value
from tui.widgets.line_layout import fit_to_width, render_divider, shorten_hero_name
from tui.widgets.text_styler import TextStyler

FULL_BAR_WIDTH = 10
MAX_TABLE_NAME_WIDTH = 14


def get_colour_style_role(colour: HeroColour | None, default_role: str = "ally") -> str:
    return f"hero.{colour}" if colour else default_role


def render_hero_name(hero: HeroStatus, max_width: int) -> Text:
    """Render the emblem of `hero`, if any, and their name in at most `max_width` further cells."""
    name = shorten_hero_name(hero.name, max_width)
    name = fit_to_width(name, min(cell_len(name), max_width)).plain
    return Text(prefix_name_with_emblem(hero.emblem, name), get_colour_style_role(hero.colour))


def render_hero_gauges(hero: HeroStatus, bar_width: int, *, show_all: bool) -> Text:
    """Gauges after the first are shown if `show_all`, or if they are below their maximum."""
    main_gauge, *other_gauges = hero.gauges
    parts = [render_gauge_bar(main_gauge, bar_width), render_gauge_value(main_gauge)]
    for gauge in other_gauges:
        if show_all or gauge.value < gauge.maximum:
            label = f"{gauge.name} {gauge.value}/{gauge.maximum}" if show_all else f"HP{gauge.value}"
            parts.append(Text(label, "dim" if gauge.value == gauge.maximum else get_gauge_style_role(gauge)))
    return Text(" ").join(filter(None, parts))


def render_team_line(team: Sequence[HeroStatus], width: int) -> Text:
    """Render `team` on one line, shortening bars and names until it fits `width`."""
    for bar_width, name_width in ((6, 12), (4, 8), (0, 8), (0, 4)):
        cells = [
            Text.assemble(
                render_hero_name(hero, name_width),
                " ",
                render_hero_gauges(hero, bar_width, show_all=False),
            )
            for hero in team
        ]
        line = Text(" ") + Text("  ").join(cells)
        if line.cell_len < width:
            break
    return line


def render_team_table(styler: TextStyler, team: Sequence[HeroStatus]) -> list[Text]:
    gauge_texts = [render_hero_gauges(hero, FULL_BAR_WIDTH, show_all=True) for hero in team]
    name_width = max(render_hero_name(hero, MAX_TABLE_NAME_WIDTH).cell_len for hero in team)
    gauge_width = max(text.cell_len for text in gauge_texts)
    return [
        Text.assemble(
            " ",
            fit_to_width(render_hero_name(hero, MAX_TABLE_NAME_WIDTH), name_width),
            " ",
            fit_to_width(gauge_text, gauge_width),
            "  ",
            styler.style_game_text(hero.dust, "dim"),
        )
        for hero, gauge_text in zip(team, gauge_texts, strict=True)
    ]


def render_team_column(styler: TextStyler, team: Sequence[HeroStatus], width: int) -> list[Text]:
    lines = [Text(), render_divider(Text("The team", "title"), width)]
    for hero in team:
        hero_lines = [
            render_hero_name(hero, width - 4),
            render_hero_gauges(hero, FULL_BAR_WIDTH, show_all=True),
        ]
        if hero.dust:
            hero_lines += styler.wrap_text(styler.style_game_text(hero.dust, "dim"), width - 2)
        lines += [*(Text(" ") + line for line in hero_lines), Text()]
    return lines
