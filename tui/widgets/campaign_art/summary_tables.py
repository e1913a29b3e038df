"""The statistics of a finished campaign, as tables."""

from itertools import batched

from rich.text import Text

from engine.campaign.presentation import campaign_summary
from engine.campaign.state import CampaignState
from engine.model.hero_identity import prefix_name_with_emblem
from tui.widgets.campaign_art.team_picture import get_hero_style_role
from tui.widgets.line_layout import fit_to_width, justify_left_right
from tui.widgets.text_layout import TextBlock, build_text_blocks
from tui.widgets.text_styler import TextStyler

TEAM_COLUMN_COUNT = 3
NAME_COLUMN_WIDTH = 33  # an emblem, a name of 24 cells and a mark for the dead


def _render_team_statistics_rows(campaign: CampaignState, width: int) -> list[Text]:
    cell_width = (width + 1) // TEAM_COLUMN_COUNT - 3
    return [
        Text(" ")
        + Text("   ").join(
            justify_left_right(Text(label, "dim"), Text(value, "title"), cell_width) for label, value in row
        )
        for row in batched(campaign_summary.list_team_statistics(campaign), TEAM_COLUMN_COUNT, strict=False)
    ]


def _render_hero_statistics_rows(campaign: CampaignState, width: int) -> list[Text]:
    """The highest value of each column is highlighted, unless all are equal."""
    heroes = campaign_summary.list_all_heroes(campaign)
    rows = [campaign_summary.list_hero_statistics(campaign, hero) for hero in heroes]
    labels = [label for label, _ in rows[0]]
    columns = [{int(value) for _, value in column} for column in zip(*rows, strict=True)]
    maximums = [max(values) if len(values) > 1 else None for values in columns]
    gap = max(1, (width - 2 - NAME_COLUMN_WIDTH - sum(map(len, labels))) // len(labels))
    lines = [Text(" " * (1 + NAME_COLUMN_WIDTH) + "".join(" " * gap + label for label in labels), "dim")]
    for hero, row in zip(heroes, rows, strict=True):
        name = Text.assemble(
            (prefix_name_with_emblem(hero.spec.emblem, hero.name), get_hero_style_role(hero)),
            (" fallen" if hero.history.is_dead else "", "dim"),
        )
        cells = [
            (value.rjust(gap + len(label)), "loud" if int(value) == maximum else "plain")
            for (label, value), maximum in zip(row, maximums, strict=True)
        ]
        lines.append(Text.assemble(" ", fit_to_width(name, NAME_COLUMN_WIDTH), *cells))
    return lines


def build_campaign_summary_blocks(styler: TextStyler, campaign: CampaignState, width: int) -> list[TextBlock]:
    return [
        _render_team_statistics_rows(campaign, width),
        [Text()],
        _render_hero_statistics_rows(campaign, width),
        [Text()],
        *build_text_blocks(styler, campaign_summary.format_bond_and_project_lines(campaign), width),
    ]
