"""Rendering of one combatant's roster row: gauges, actions, order, statuses and intent."""

import sys

from attrs import Factory, frozen
from rich.cells import cell_len
from rich.text import Text

from engine.model.entities import EntityId
from engine.model.hero_identity import EMBLEM_GLYPHS
from engine.model.state import FightState
from engine.presentation.entity_text import IntentPreview, list_status_badges
from engine.presentation.presenter import StatusPanel, get_presenter
from engine.runner import FightRunner
from tui.theme.map_cells import fit_map_symbol_width, get_entity_style_role
from tui.widgets.gauges import (
    combine_vital_gauges,
    get_gauge_style_role,
    render_gauge_bar,
    render_gauge_value,
    render_odds,
)
from tui.widgets.line_layout import fit_to_width, shorten_hero_name
from tui.widgets.text_styler import TextStyler

WIDE_ROSTER_WIDTH = 50
MIN_BAR_WIDTH, MAX_BAR_WIDTH = 2, 10
MIN_NAME_WIDTH, MAX_NAME_WIDTH = 6, 14
RESERVED_BAR_WIDTH = 4  # of a character's row, before a long name takes the rest
CONTINUATION_INDENT = "    "
MIN_PLAYER_NAME_WIDTH = 3
MIN_VERB_WIDTH = 4  # an intent's verb is omitted rather than truncated below this width
ORDER_ABBREVIATIONS = frozendict(
    {"focus": "hit", "protect": "guard", "fall back": "back", "save dust": "no Dust", "all out": "all out"}
)


@frozen
class RosterState:
    """The data that the roster shows. `target_keys` maps each foe to the digit that selects it."""

    runner: FightRunner
    intents: dict[EntityId, IntentPreview]
    actor: EntityId | None = None
    target: EntityId | None = None
    target_keys: dict[EntityId, str] = Factory(dict)
    player_names: dict[EntityId, str] = Factory(dict)


@frozen
class RosterRow:
    """`line` abbreviates `full_lines` to one line. `entity_ids` has one entity for each of its columns."""

    entity_ids: tuple[EntityId, ...]
    line: Text
    full_lines: tuple[Text, ...] = ()


def _abbreviate_name(fight: FightState, entity_id: EntityId, max_width: int) -> str:
    """Drop a monster's number, which its mark has, and keep only one word of a long name."""
    name = fight.get_name(entity_id)
    if not fight.is_monster(entity_id):
        return shorten_hero_name(name, max_width)
    name = name.rstrip(" 0123456789")
    return name if cell_len(name) <= max_width else name.rpartition(" ")[2]


def _render_action_pips(fight: FightState, entity_id: EntityId, panel: StatusPanel) -> Text:
    can_act = entity_id in fight.ready_entities or fight.entity_sides[entity_id] != fight.active_side
    action_count = panel.actions_left if can_act else 0
    role = get_entity_style_role(fight, entity_id)
    return Text.assemble(("●" * action_count, role), ("○" * (panel.max_actions - action_count), "line"))


def _render_gauge(panel: StatusPanel, value_width: int, bar_width: int) -> Text:
    """Render the first gauge of `panel`, with a bar unless `bar_width` is below `MIN_BAR_WIDTH`."""
    value, has_bar = render_gauge_value(panel.gauges[0]), bar_width >= MIN_BAR_WIDTH
    if value.cell_len > value_width:  # an `empty_label`, which replaces the bar
        value.align("right", value_width + bar_width + 1 if has_bar else value_width)
        return value
    value.align("right", value_width)
    bar = render_gauge_bar(combine_vital_gauges(panel.gauges), bar_width)
    return Text.assemble(bar, " ", value) if has_bar else value


@frozen
class RosterRowRenderer:
    """Renders rows of `width` cells. With `shows_outcomes`, an intent is followed by its outcome."""

    styler: TextStyler
    state: RosterState
    width: int
    shows_outcomes: bool

    @property
    def _fight(self) -> FightState:
        return self.state.runner.fight

    @property
    def _is_wide_roster(self) -> bool:
        return self.width >= WIDE_ROSTER_WIDTH

    def _get_max_name_width(self, fixed_width: int, *, has_monsters: bool) -> int:
        """`fixed_width` is the width of a character's row without its name and its bar."""
        if has_monsters:
            return MAX_NAME_WIDTH if self.width >= 40 else 10
        return max(MIN_NAME_WIDTH, min(MAX_NAME_WIDTH, self.width - fixed_width - RESERVED_BAR_WIDTH))

    def render_rows(self, member_ids: list[EntityId]) -> list[RosterRow]:
        fight = self._fight
        panels = [get_presenter(fight).build_status_panel(fight, entity_id) for entity_id in member_ids]
        monster_ids = [entity_id for entity_id in member_ids if fight.is_monster(entity_id)]
        value_width = max((2 * len(str(panel.gauges[0].maximum)) + 1 for panel in panels), default=0)
        suffixes = [
            self._render_actions_and_gauges(entity_id, panel)
            for entity_id, panel in zip(member_ids, panels, strict=True)
        ]
        emblem_width = 1 if any(fight.profiles[entity_id].emblem for entity_id in member_ids) else 0
        fixed_width = (
            6 + emblem_width + value_width + max((suffix.cell_len for suffix in suffixes), default=0)
        )
        max_name_width = self._get_max_name_width(fixed_width, has_monsters=bool(monster_ids))
        names = [_abbreviate_name(fight, entity_id, max_name_width) for entity_id in member_ids]
        name_width = min(max_name_width, max(map(cell_len, names), default=0))
        verb_widths = [
            len(ability.name) + (1 if ability.windup else 0)
            for entity_id in monster_ids
            for ability in fight.monsters[entity_id].abilities
        ]
        required_width = 6 + name_width + value_width + max(verb_widths, default=0) + len(" Xx 50%")
        omits_maximum = (
            not self._is_wide_roster and required_width > self.width
        )  # to make room for the intent
        used_width = fixed_width + name_width
        rows = []
        for entity_id, name, panel, suffix in zip(member_ids, names, panels, suffixes, strict=True):
            gauge, is_monster = panel.gauges[0], fight.is_monster(entity_id)
            if is_monster and omits_maximum:
                gauge_text = Text(f"{gauge.value:{value_width // 2}}", get_gauge_style_role(gauge))
            else:
                spare_width = self.width - (required_width + 1 if is_monster else used_width)
                gauge_text = _render_gauge(panel, value_width, min(MAX_BAR_WIDTH, spare_width))
            name_text = fit_to_width(name, name_width, "" if fight.is_active(entity_id) else "dim")
            line = Text.assemble(
                self._render_map_symbol(entity_id),
                self._render_emblem(entity_id, emblem_width),
                name_text,
                " ",
                gauge_text,
                suffix,
            )
            rows.append(self._append_status_notes(line, entity_id))
        return rows

    def render_two_column_rows(self, member_ids: list[EntityId]) -> list[RosterRow]:
        """Render two monsters on each row, each with only its mark, current health and intent."""
        fight, column_width = self._fight, self.width // 2
        presenter = get_presenter(fight)
        gauges = [presenter.build_status_panel(fight, entity_id).gauges[0] for entity_id in member_ids]
        value_width = max((len(str(gauge.value)) for gauge in gauges), default=0)
        cells = []
        for entity_id, gauge in zip(member_ids, gauges, strict=True):
            value = Text(f" {gauge.value:{value_width}} ", get_gauge_style_role(gauge))
            cell = Text.assemble(self._render_map_symbol(entity_id), value)
            badges = list_status_badges(fight, entity_id)
            if intent := self.state.intents.get(entity_id):
                suffix = Text("+" if badges else "", "fair")
                max_width = column_width - cell.cell_len - suffix.cell_len
                cell = Text.assemble(cell, self._render_intent(intent, max_width, uses_name=False), suffix)
            elif badges:
                cell.append(badges[0], "fair")
            cells.append(fit_to_width(cell, column_width))
        return [
            RosterRow(tuple(member_ids[start : start + 2]), Text().join(cells[start : start + 2]))
            for start in range(0, len(cells), 2)
        ]

    def _render_map_symbol(self, entity_id: EntityId) -> Text:
        """Render the map mark of `entity_id` after a pointer, or after the digit that selects it."""
        fight, mark = self._fight, self._fight.profiles[entity_id].mark
        role = get_entity_style_role(fight, entity_id) if fight.is_active(entity_id) else "dim"
        mark_text = Text(fit_map_symbol_width(mark), role)
        if entity_id == self.state.actor:
            prefix = "▸"
            mark_text.stylize("actor")
        elif entity_id == self.state.target:
            prefix = "»"
            mark_text.stylize("target")
        else:
            digit = self.state.target_keys.get(entity_id, "")
            prefix = " " if mark.endswith(digit) else digit
        return Text.assemble((prefix, "key"), mark_text)

    def _render_emblem(self, entity_id: EntityId, emblem_width: int) -> Text:
        """Render the emblem of `entity_id` in `emblem_width` cells, followed by a space."""
        fight, emblem = self._fight, self._fight.profiles[entity_id].emblem
        role = get_entity_style_role(fight, entity_id) if fight.is_active(entity_id) else "dim"
        return Text.assemble((EMBLEM_GLYPHS[emblem], role) if emblem else " " * emblem_width, " ")

    def _render_actions_and_gauges(self, entity_id: EntityId, panel: StatusPanel) -> Text:
        """Render a character's actions and secondary gauges, which no note may displace."""
        if self._fight.is_monster(entity_id):
            return Text()
        parts = [_render_action_pips(self._fight, entity_id, panel)]
        for gauge in panel.gauges[1:]:
            name = "HP" if gauge.name == "Health" else gauge.name[: 3 if self._is_wide_roster else 1]
            text = f"{name} {gauge.value}/{gauge.maximum}" if self._is_wide_roster else f"{name}{gauge.value}"
            is_low = gauge.name == "Health" and gauge.value < max(2, gauge.maximum)
            parts.append(Text(text, "bad" if is_low else "dim"))
        return Text(" ").join([Text(), *parts])

    def _list_roster_notes(self, entity_id: EntityId, intent_width: int, *, uses_name: bool) -> list[Text]:
        """List the order, grapple, intent and statuses of `entity_id`, in that order."""
        fight = self._fight
        notes = [Text(badge, "fair") for badge in list_status_badges(fight, entity_id)]
        if intent := self.state.intents.get(entity_id):
            notes.insert(0, self._render_intent(intent, intent_width, uses_name=uses_name))
            is_approach = intent.odds is None and intent.target is not None and not intent.spoiled_reason
            if intent.outcome and self.shows_outcomes and not is_approach:
                notes.append(self.styler.style_game_text(intent.outcome, "dim"))
        if hold := get_presenter(fight).get_maintained_grapple(fight, entity_id):
            notes.insert(
                0, Text(f"{'rides' if hold.is_ride else 'holds'} {fight.profiles[hold.target].mark}", "loud")
            )
        if order := fight.orders.get(entity_id):
            label = order.kind if self._is_wide_roster else ORDER_ABBREVIATIONS.get(order.kind, order.kind)
            target = f" {fight.profiles[order.target].mark}" if order.target in fight.profiles else ""
            notes.insert(0, Text(label + target, "speech"))
        return notes

    def _wrap_status_notes(self, line: Text, notes: list[Text]) -> list[Text]:
        lines = [line]
        for note in notes:
            if lines[-1].cell_len + 1 + note.cell_len <= self.width:
                lines[-1] = Text.assemble(lines[-1], " ", note)
            else:
                wrapped = self.styler.wrap_text(note, self.width - len(CONTINUATION_INDENT))
                lines += [Text(CONTINUATION_INDENT) + part for part in wrapped]
        return lines

    def _append_status_notes(self, line: Text, entity_id: EntityId) -> RosterRow:
        """The one-line form ends with `+` if it omits a note."""
        fight = self._fight
        full_lines = self._wrap_status_notes(
            line, self._list_roster_notes(entity_id, sys.maxsize, uses_name=self._is_wide_roster)
        )
        if len(full_lines) == 1:
            line = full_lines[0]
            if not fight.is_monster(entity_id) and entity_id in self.state.player_names:
                name = Text(self.state.player_names[entity_id], get_entity_style_role(fight, entity_id))
                name.truncate(max(MIN_PLAYER_NAME_WIDTH, self.width - line.cell_len - 1), overflow="ellipsis")
                line = self._wrap_status_notes(line, [name])[0]
            return RosterRow((entity_id,), line)
        marker_width = 1 if list_status_badges(fight, entity_id) else 0
        notes = self._list_roster_notes(
            entity_id, self.width - line.cell_len - 1 - marker_width, uses_name=False
        )
        line, *omitted_lines = self._wrap_status_notes(line, notes)
        if omitted_lines and line.cell_len < self.width:
            line = Text.assemble(line, ("+", "fair"))
        return RosterRow((entity_id,), line, tuple(full_lines))

    def _render_intent(self, intent: IntentPreview, max_width: int, *, uses_name: bool) -> Text:
        """Render `intent` in `max_width` cells. The target is a map mark unless `uses_name`."""
        fight, suffix, role = self._fight, Text(), "loud" if intent.is_windup else ""
        if intent.spoiled_reason:
            suffix.append(" spoiled", "good")
            role = "dim"
        elif intent.has_open_target:
            suffix.append(" anyone", "dim")
        elif intent.target is not None:
            target = fight.get_name(intent.target) if uses_name else fight.profiles[intent.target].mark
            suffix.append(f" {target}", get_entity_style_role(fight, intent.target))
        if intent.odds is not None:
            suffix.append(f" {render_odds(intent.odds).plain}")
        windup_flag = "!" if intent.is_windup else ""
        verb, verb_width = Text(windup_flag + intent.verb, role), max_width - suffix.cell_len
        if verb.cell_len > verb_width:
            verb = verb.split(" ")[0]
        if verb_width < min(MIN_VERB_WIDTH, verb.cell_len):
            return Text.assemble((windup_flag, role), suffix[1:])
        verb.truncate(verb_width, overflow="ellipsis")
        return Text.assemble(verb, suffix)
