"""The description of one entity, for the sidebar and for Examine."""

from rich.text import Text

from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.presentation.entity_text import format_entity_details
from engine.presentation.presenter import get_presenter
from tui.theme.map_cells import get_entity_style_role
from tui.widgets.gauges import combine_vital_gauges, render_gauge_bar
from tui.widgets.line_layout import render_divider
from tui.widgets.text_styler import TextStyler

LABEL_PATTERN = r"^ *(?P<title>[^:.·]{1,24}:)"
MIN_CARD_HEIGHT = 6


def style_entity_details(styler: TextStyler, fight: FightState, entity_id: EntityId) -> list[Text]:
    details = [styler.style_game_text(line) for line in format_entity_details(fight, entity_id)]
    for line in details:
        line.highlight_regex(LABEL_PATTERN)
    return details


def render_target_card(
    styler: TextStyler, fight: FightState, entity_id: EntityId, *, width: int, height: int
) -> list[Text]:
    """Return at most `height` lines, or none if that is below `MIN_CARD_HEIGHT`."""
    if height < MIN_CARD_HEIGHT:
        return []
    gauge = combine_vital_gauges(get_presenter(fight).build_status_panel(fight, entity_id).gauges)
    heading = [
        render_divider(Text(fight.get_name(entity_id), get_entity_style_role(fight, entity_id)), width),
        Text(" ") + render_gauge_bar(gauge, width - 2),
    ]
    details = style_entity_details(styler, fight, entity_id)
    about = [Text(details.pop(0).plain, "speech")] if fight.profiles[entity_id].about else []
    lines = heading + styler.wrap_paragraphs(details + about, width, hanging_indent=2)
    if len(lines) > height:
        lines[height - 1 :] = [
            Text.assemble(
                " … ", (styler.settings.get_key_for_command("examine"), "key"), (" for more", "dim")
            )
        ]
    return lines
