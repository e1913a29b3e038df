"""The list of combatants, grouped by side and scrolled to the actor or the target."""

from collections.abc import Sequence

from rich.text import Text
from textual import events

from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.presentation.objective_text import (
    format_bonus_goal_status,
    list_reinforcement_previews,
    list_upcoming_event_lines,
)
from engine.presentation.presenter import get_presenter
from engine.systems.body_parts import get_map_symbol_square
from tui.theme.map_cells import get_faction_style_role
from tui.widgets.canvas import Canvas
from tui.widgets.line_layout import compute_scroll_offset, justify_left_right
from tui.widgets.map_view import MapView
from tui.widgets.roster_rows import RosterRow, RosterRowRenderer, RosterState
from tui.widgets.target_card import render_target_card


def _render_side_heading(fight: FightState, side_index: int, member_ids: list[EntityId], width: int) -> Text:
    side = fight.sides[side_index]
    heading = Text.assemble(" ", (side.name.upper(), get_faction_style_role(side.faction)))
    rounds = [
        arrival.round
        for arrival in list_reinforcement_previews(fight)
        if fight.entity_sides[arrival.entity_id] == side_index and arrival.round
    ]
    if rounds:
        heading.append(f" +{rounds.count(min(rounds))} in round {min(rounds)}", "loud")
    if not member_ids:
        return heading
    gauge = get_presenter(fight).build_status_panel(fight, member_ids[0]).gauges[0]
    last_column = "intent" if fight.is_monster(member_ids[0]) else "actions"
    legend = Text(f" {gauge.name} · {last_column} ", "dim")
    return (
        justify_left_right(heading, legend, width) if heading.cell_len + legend.cell_len <= width else heading
    )


def _expand_roster_rows(rows: list[RosterRow], spare_line_count: int) -> list[RosterRow]:
    """Return one row for each line, using each row's `full_lines` while `spare_line_count` lasts."""
    expanded_rows = []
    for row in rows:
        lines = row.full_lines if 0 < len(row.full_lines) <= spare_line_count + 1 else (row.line,)
        expanded_rows += [RosterRow(row.entity_ids, line) for line in lines]
        spare_line_count -= len(lines) - 1
    return expanded_rows


class RosterPanel(Canvas):
    """Shows `roster_state`. When lines are short, headings are omitted or monsters use two columns."""

    roster_state: RosterState | None = None
    shows_bonus_goal = False  # whether the last render had a line for it
    _top_row_index = 0
    _visible_rows: Sequence[RosterRow] = ()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset, state = event.get_content_offset(self), self.roster_state
        if state and offset is not None and offset.y < len(self._visible_rows):
            fight, entity_ids = state.runner.fight, self._visible_rows[offset.y].entity_ids
            entity_id = entity_ids[offset.x * len(entity_ids) // self.size.width] if entity_ids else None
            if entity_id is not None and entity_id in fight.at:
                self.post_message(MapView.SquareClicked(get_map_symbol_square(fight, entity_id)))

    def render_content(self, width: int, height: int) -> list[Text]:
        state = self.roster_state
        if state is None:
            return []
        fight = state.runner.fight
        entity_ids = sorted(fight.at, key=lambda entity_id: (fight.get_body_entity_id(entity_id), entity_id))
        members_by_side = [
            [entity_id for entity_id in entity_ids if fight.entity_sides[entity_id] == side_index]
            for side_index in range(len(fight.sides))
        ]
        spare_line_count = height - len(fight.at) - len(fight.sides)
        two_column_sides = [
            side_index
            for side_index, member_ids in enumerate(members_by_side)
            if side_index and -spare_line_count > len(fight.sides) and all(map(fight.is_monster, member_ids))
        ]
        spare_line_count += sum(len(members_by_side[side_index]) // 2 for side_index in two_column_sides)
        omitted_heading_count = -spare_line_count if -spare_line_count <= len(fight.sides) else 0
        renderer = RosterRowRenderer(
            self.styler, state, width, shows_outcomes=height > 2 * len(fight.at) + len(fight.sides)
        )
        focus_id = state.actor if state.target is None else state.target
        lines: list[RosterRow] = []
        focus_index = 0
        for side_index, member_ids in enumerate(members_by_side):
            if side_index and spare_line_count > len(fight.at):
                lines.append(RosterRow((), Text()))
            if side_index >= omitted_heading_count:
                lines.append(RosterRow((), _render_side_heading(fight, side_index, member_ids, width=width)))
            if side_index in two_column_sides:
                rows, column_count = renderer.render_two_column_rows(member_ids), 2
            else:
                rows, column_count = renderer.render_rows(member_ids), 1
            if focus_id in member_ids:
                focus_index = len(lines) + member_ids.index(focus_id) // column_count
            side_lines = _expand_roster_rows(rows, spare_line_count)
            spare_line_count -= len(side_lines) - len(rows)
            lines += side_lines
        notes = self._render_upcoming_events(fight, width)
        self.shows_bonus_goal = len(lines) + len(notes) <= height
        lines += [RosterRow((), note) for note in notes[: max(0, height - len(lines))]]
        self._visible_rows = self._clip_lines_to_scroll_window(
            lines, focus_index, height=height, team_size=len(members_by_side[0])
        )
        return [
            *(row.line for row in self._visible_rows),
            *self._render_target_card_lines(fight, focus_id, width, height),
        ]

    def _render_upcoming_events(self, fight: FightState, width: int) -> list[Text]:
        """Render the coming map events and arrivals, and then the bonus goal, wrapped to `width`."""
        notes = [Text(line, "loud") for line in list_upcoming_event_lines(fight)]
        notes += [Text(bonus_text, "goal")] if (bonus_text := format_bonus_goal_status(fight)) else []
        return [
            Text(" ") + line
            for note in notes
            for line in self.styler.wrap_text(note, width - 1, hanging_indent=2)
        ]

    def _render_target_card_lines(
        self, fight: FightState, entity_id: EntityId | None, width: int, height: int
    ) -> list[Text]:
        """Render the target card in the lines that the rows leave."""
        if entity_id is None or entity_id not in fight.at:
            return []
        card_height = height - len(self._visible_rows)
        return render_target_card(self.styler, fight, entity_id, width=width, height=card_height)

    def _clip_lines_to_scroll_window(
        self, lines: list[RosterRow], focus_index: int, *, height: int, team_size: int
    ) -> list[RosterRow]:
        """Fit `lines` to `height`. The first side stays pinned if three lines remain for the others."""
        if len(lines) <= height:
            return lines
        pinned_count = team_size + 1 if team_size + 4 <= height else 0
        scrolled_count = height - pinned_count - 1
        self._top_row_index = compute_scroll_offset(
            len(lines) - pinned_count,
            scrolled_count,
            focus_index - pinned_count if focus_index >= pinned_count else self._top_row_index,
            current_offset=self._top_row_index,
        )
        visible_lines = lines[:pinned_count] + lines[pinned_count + self._top_row_index :][:scrolled_count]
        hidden_count = len(lines) - len(visible_lines)
        return [*visible_lines, RosterRow((), Text(f"    {hidden_count} more rows: Tab or examine", "dim"))]
