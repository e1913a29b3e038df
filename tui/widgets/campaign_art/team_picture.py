"""The picture of a campaign's team for a page, and the captions under its figures."""

from collections.abc import Sequence

from rich.text import Text

from engine.campaign.decisions import Illustration
from engine.campaign.heroes import Hero
from engine.campaign.presentation.campaign_summary import list_all_heroes
from engine.campaign.presentation.team_report import get_arc_progress, is_badly_hurt, list_bonds_by_strength
from engine.campaign.runner import HeroStatus
from engine.campaign.state import CampaignState
from engine.model.hero_identity import EMBLEM_GLYPHS
from tui.widgets import team_summary
from tui.widgets.campaign_art.pixel_team_picture import draw_team_picture_as_pixels
from tui.widgets.campaign_art.team_picture_layout import Figure, Mood, Tableau, get_figure_spacing
from tui.widgets.campaign_art.text_team_picture import draw_team_picture_as_text
from tui.widgets.line_layout import center_in_width, shorten_hero_name
from tui.widgets.text_styler import TextStyler

MIN_CAPTION_HEIGHT = 2
_ACT_MOODS: tuple[Mood, ...] = ("dusk", "night", "storm")


def get_hero_style_role(hero: Hero) -> str:
    return team_summary.get_colour_style_role(hero.spec.colour)


def _build_hero_figure(hero: Hero, *, is_hurt: bool = False) -> Figure:
    glyph = EMBLEM_GLYPHS[hero.spec.emblem] if hero.spec.emblem else "|"
    return Figure(get_hero_style_role(hero), glyph, bool(hero.spec.faunus), is_hurt, hero.history.is_dead)


def build_team_picture(campaign: CampaignState, illustration: Illustration, hero_name: str = "") -> Tableau:
    """`hero_name` selects the only figure of an epilogue."""
    seed, ending_mood = campaign.story_seed + campaign.missions_done, _get_ending_sky_mood(campaign)
    if illustration in ("act", "route"):
        return Tableau(_ACT_MOODS[campaign.act_index % len(_ACT_MOODS)], seed=seed)
    if illustration == "epilogue":
        figures = [_build_hero_figure(hero) for hero in list_all_heroes(campaign) if hero.name == hero_name][
            :1
        ]
        mood = "dusk" if any(figure.is_dead for figure in figures) else ending_mood
        return Tableau(mood, tuple(figures), seed=seed + sum(map(ord, hero_name)))
    is_camp, team_names = illustration == "campfire", {hero.name for hero in campaign.heroes}
    return Tableau(
        "night" if is_camp else ending_mood,
        tuple(
            _build_hero_figure(hero, is_hurt=is_camp and is_badly_hurt(campaign.build_hero_gauges(index)))
            for index, hero in enumerate(campaign.heroes)
        ),
        tuple(get_hero_style_role(hero) for hero in campaign.fallen_heroes if hero.name not in team_names),
        seed,
    )


def _get_ending_sky_mood(campaign: CampaignState) -> Mood:
    return "dawn" if campaign.won else "storm"


def draw_team_picture(styler: TextStyler, tableau: Tableau, width: int, height: int) -> list[Text]:
    if styler.palette.is_rgb_theme and not styler.ascii_only:
        return draw_team_picture_as_pixels(tableau, styler.palette, width, height)
    return draw_team_picture_as_text(tableau, width, height)


def _render_arc_caption(campaign: CampaignState, hero: Hero, width: int) -> Text:
    progress = get_arc_progress(campaign, hero)
    if progress is None:
        return Text()
    pips = Text.assemble(
        " ",
        ("●" * progress.started_count, "loud"),
        ("○" * (progress.chapter_count - progress.started_count), "dim"),
    )
    name = Text(progress.name, "speech")
    name.truncate(max(1, width - pips.cell_len), overflow="ellipsis")
    return Text.assemble(name, pips)


def _render_bond_caption(campaign: CampaignState, hero_index: int, width: int) -> Text:
    for bond in list_bonds_by_strength(campaign):
        if hero_index in (bond.first, bond.second):
            partner = campaign.heroes[bond.first + bond.second - hero_index]
            name = Text(shorten_hero_name(partner.name, width - 8), get_hero_style_role(partner))
            name.truncate(width - 8, overflow="ellipsis")
            return Text.assemble(("bond ", "dim"), name, f" {bond.strength}")
    return Text()


def _render_dust_caption(
    styler: TextStyler, campaign: CampaignState, hero: Hero, text: str, width: int
) -> Text:
    """Render `text`, which lists the hero's Dust, or only a count if it does not fit in `width`."""
    if len(text) > width:
        text = f"{len(hero.dust)} {campaign.campaign_rules.dust_unit_name}{'s' * (len(hero.dust) != 1)}"
    return styler.style_game_text(text, "dim")


def render_hero_captions(
    styler: TextStyler, campaign: CampaignState, team: Sequence[HeroStatus], tableau: Tableau, width: int
) -> list[Text]:
    """Render the lines under the figures, the most important first. Lines that no hero fills are omitted."""
    column_width, columns = get_figure_spacing(width) - 1, []
    for hero_index, (hero, status) in enumerate(zip(campaign.heroes, team, strict=True)):
        gauges = team_summary.render_hero_gauges(status, 0, show_all=False)
        bar_width = max(0, min(team_summary.FULL_BAR_WIDTH, column_width - gauges.cell_len - 2))
        columns.append(
            (
                team_summary.render_hero_name(status, column_width - 2),
                team_summary.render_hero_gauges(status, bar_width, show_all=False),
                _render_arc_caption(campaign, hero, column_width),
                _render_bond_caption(campaign, hero_index, column_width),
                _render_dust_caption(styler, campaign, hero, status.dust, column_width),
                Text(hero.scars[-1] if hero.scars else "", "bad"),
            )
        )
    lines = []
    for cells in filter(any, zip(*columns, strict=True)):
        line = Text()
        for cell, x in zip(cells, tableau.list_hero_figure_columns(width), strict=True):
            line.append(" " * (x - column_width // 2 - line.cell_len))
            line.append_text(center_in_width(cell, column_width))
        lines.append(line)
    return lines
