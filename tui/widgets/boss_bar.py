"""The line above the map that shows a boss's health, phases and parts."""

from rich.text import Text

from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.state import FightState
from engine.presentation.presenter import get_presenter
from engine.systems.body_parts import get_body_part, list_body_parts
from tui.widgets.gauges import count_filled_gauge_cells, render_gauge_value

MIN_BAR_WIDTH = 20


def list_bosses(fight: FightState) -> list[EntityId]:
    """Return the enemies that have phases or parts, including those that are defeated or yet to arrive."""
    return [
        entity_id
        for entity_id, monster in fight.monsters.items()
        if (monster.phases or monster.parts) and fight.get_faction(entity_id) != PLAYER_FACTION
    ]


def _render_boss_part_health(fight: FightState, part_id: EntityId) -> Text:
    name, health = get_body_part(fight, part_id).name, fight.health[part_id]
    if not health:
        return Text(f"  ×{name}", "dim")
    return Text.assemble("  ", (fight.profiles[part_id].mark, "foe"), f" {name} ", (str(health), "title"))


def render_boss_bar(fight: FightState, width: int) -> list[Text]:
    """Render the first active boss. A tick on the bar marks each phase to come."""
    boss_id = next(filter(fight.is_active, list_bosses(fight)), None)
    if boss_id is None:
        return []
    gauge = get_presenter(fight).build_status_panel(fight, boss_id).gauges[0]
    name = Text(f" {fight.get_name(boss_id).upper()} ", "foe")
    suffix = Text.assemble(" ", render_gauge_value(gauge))
    parts = Text().join(
        _render_boss_part_health(fight, part_id) for part_id in list_body_parts(fight, boss_id)
    )
    if name.cell_len + MIN_BAR_WIDTH + suffix.cell_len + parts.cell_len < width:
        suffix += parts
    bar_width = max(2, width - name.cell_len - suffix.cell_len - 1)
    filled_count = count_filled_gauge_cells(gauge, bar_width)
    glyphs = ["■"] * filled_count + ["·"] * (bar_width - filled_count)
    for phase in fight.monsters[boss_id].phases[fight.phases[boss_id] :]:
        glyphs[min(bar_width - 1, bar_width * phase.below // 100)] = "│"
    bar = Text.assemble(("".join(glyphs[:filled_count]), "bad"), ("".join(glyphs[filled_count:]), "line"))
    return [Text.assemble(name, bar, suffix)]
