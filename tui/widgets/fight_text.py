"""The fight screen's header, its divider, and the summary of the last action."""

from collections.abc import Mapping

from rich.cells import cell_len
from rich.text import Text

from engine.model.state import FightState
from engine.presentation.objective_text import format_bonus_goal_status
from engine.presentation.presenter import get_presenter
from engine.systems.objectives import format_objective
from tui.session.fight import ActionResult, FightSession
from tui.theme.map_cells import get_faction_style_role
from tui.widgets.line_layout import prepend_save_warning, render_divider, render_header_bar
from tui.widgets.log import LogPanel
from tui.widgets.menu_rows import format_menu_item_summary

MIN_WIDTH_FOR_DIVIDER_OBJECTIVE = 110
MIN_HEADER_PART_COUNT = 3
ESSENTIAL_HEADER_PART_COUNT = 4  # a key hint displaces only the parts after these
NOTABLE_TONES = ("good", "bad", "loud", "speech")


def _is_objective_essential(fight: FightState) -> bool:
    """Return whether the objective has more than defeating every foe, so that it is always displayed."""
    return fight.objective.kind != "defeat" or any(
        event.kind == "onslaught" for event in fight.objective.events
    )


def _is_objective_in_header(fight: FightState, width: int) -> bool:
    """On a narrow screen an essential objective is too long to share the divider with a title."""
    return width < MIN_WIDTH_FOR_DIVIDER_OBJECTIVE and _is_objective_essential(fight)


def render_fight_header(
    session: FightSession, width: int, *, overflow_arrows: str, help_key: str, key_hints: Mapping[str, str]
) -> Text:
    """`key_hints` maps keys to labels. They are added in order while they fit beside the essential parts."""
    fight = session.fight
    round_text = Text(f"Round {fight.round}", "title")
    ruleset_status = Text(get_presenter(fight).format_header_status(fight), "loud")
    if _is_objective_in_header(fight, width):
        parts = [round_text, ruleset_status, Text(format_objective(fight), "goal")]
    else:
        side = fight.sides[fight.active_side]
        side_name = Text("" if fight.outcome else side.name, get_faction_style_role(side.faction))
        parts = [round_text, side_name, ruleset_status, Text(fight.title), Text(fight.rules.name, "dim")]
    parts = [part for part in parts if part]
    map_hint = Text(f"map {overflow_arrows}  " if overflow_arrows else "", "dim")
    right = Text.assemble(prepend_save_warning(map_hint, session.save_error))
    help_hint = Text.assemble((help_key, "key"), " help ")
    reserved_width = (
        sum(part.cell_len + 3 for part in parts[:ESSENTIAL_HEADER_PART_COUNT]) + help_hint.cell_len
    )
    for key, label in key_hints.items():
        hint = Text.assemble((key, "key"), f" {label}  ")
        if reserved_width + right.cell_len + hint.cell_len <= width:
            right.append_text(hint)
    right.append_text(help_hint)
    while (
        len(parts) > MIN_HEADER_PART_COUNT
        and sum(part.cell_len + 3 for part in parts) > width - right.cell_len
    ):
        parts.pop()
    return render_header_bar(Text(" ") + Text(" · ").join(parts), right, width)


def render_fight_divider(fight: FightState, title: Text, width: int, *, includes_bonus_goal: bool) -> Text:
    """Render `title` and the goals that fit. Only an essential objective may truncate `title`."""
    objective = "" if _is_objective_in_header(fight, width) else format_objective(fight)
    bonus = format_bonus_goal_status(fight) if includes_bonus_goal else ""
    required_text = objective if _is_objective_essential(fight) else ""
    candidates = (" · ".join(filter(None, (objective, bonus))), required_text or bonus, objective)
    goals = next(
        (text for text in candidates if text and title.cell_len + cell_len(text) + 6 <= width), required_text
    )
    suffix = Text.assemble(" ", (goals, "goal"), (" ─", "line")) if goals else Text()
    return Text.assemble(render_divider(title, width - suffix.cell_len), suffix)


def render_action_result(log_panel: LogPanel, result: ActionResult, width: int) -> list[Text]:
    """Render the preview of `result`, its reason, and its notable log lines as `log_panel` wraps them."""
    styler, text_width = log_panel.styler, width - 2
    lines = styler.wrap_text(format_menu_item_summary(styler, result.preview), text_width)
    if result.reason:
        reason = styler.style_game_text(f"Why: {result.reason}", "speech")
        lines += styler.wrap_text(reason, text_width, hanging_indent=2)
    lines.append(Text())
    for log_line in result.log_lines:
        if log_line.tone in NOTABLE_TONES:
            lines += log_panel.wrap_log_line(log_line, text_width)
    return [Text(" ") + line for line in lines]
