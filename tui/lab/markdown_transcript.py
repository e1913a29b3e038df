"""A replay as a Markdown transcript, for a reader who does not have the game."""

from string import digits

from engine.campaign.presentation.journal import escape_markdown
from engine.model.events import RoundStartedEvent
from engine.model.state import FightState
from engine.presentation.event_text import LogLine
from engine.systems.objectives import format_objective
from tui.session.replay import ReplayCursor
from tui.text_sanitizing import sanitize_line
from tui.theme.map_cells import DANGER_GLYPH, MAP_LEGEND, format_map_rows

CODE_INDENT = " " * 4


def _format_table_row(*cells: str) -> str:
    return f"| {' | '.join(map(escape_markdown, cells))} |"


def _format_roster(fight: FightState) -> list[str]:
    lines = ["| Mark | Name | Side | Aura | Health | State |", "|---|---|---|---|---|---|"]
    for entity_id, profile in fight.profiles.items():
        limits, state = fight.limits[entity_id], fight.defeat_states.get(entity_id, "")
        if entity_id in fight.parts and not fight.health[entity_id]:
            state = "broken"
        lines.append(
            _format_table_row(
                profile.mark,
                profile.name,
                fight.sides[fight.entity_sides[entity_id]].name,
                f"{fight.aura[entity_id]}/{limits.aura}" if limits.aura else "",
                f"{fight.health[entity_id]}/{limits.health}" if limits.health else "",
                "not arrived" if fight.get_body_entity_id(entity_id) in fight.arrivals else state,
            )
        )
    return lines


def _format_map(fight: FightState) -> list[str]:
    """Return an indented code block, which no mark can close, after a paragraph that ends any list."""
    return ["", "The map:", "", *(CODE_INDENT + row.rstrip() for row in format_map_rows(fight)), ""]


def _format_log_line(line: LogLine, *, can_nest: bool) -> str:
    text = escape_markdown(sanitize_line(line.text))
    if line.tone == "heading":
        return f"\n## {text}\n"
    indent = "  " if line.is_consequence and can_nest else ""
    return f"{indent}- **{text}**" if line.tone == "loud" else f"{indent}- {text}"


def _format_map_legend(map_text: str) -> str:
    """Return a sentence that explains the glyphs of `MAP_LEGEND` that occur in `map_text`."""
    entries = [
        f"`{glyph.strip()}` {meaning}"
        for glyph, role, meaning in MAP_LEGEND
        if role not in ("ally", "dim", "landing")
        and any(symbol in map_text for symbol in glyph.strip(f" {digits}{DANGER_GLYPH}"))
    ]
    return "; ".join(["Map key: a square is 5 ft", "`†` fallen", *entries]) + "."


def format_fight_transcript(cursor: ReplayCursor) -> str:
    """Return the whole fight, with the map at the start of each round. This moves `cursor` to the end."""
    replay, session = cursor.replay, cursor.session
    cursor.seek_frame(0)
    introduction = (
        f"{session.fight.rules.name}, seed {replay.seed}. {format_objective(session.fight)}. {replay.notice}"
    )
    lines = [
        f"# {escape_markdown(replay.scenario.title)}",
        "",
        escape_markdown(introduction),
        "",
        *_format_roster(session.fight),
        "",
    ]
    logged_count, map_text = 0, ""
    for index, frame in enumerate(replay.frames):
        cursor.seek_frame(index)
        map_lines = (
            _format_map(session.fight)
            if any(isinstance(event, RoundStartedEvent) for event in frame.events)
            else []
        )
        map_text += "".join(map_lines)
        for line in session.log[logged_count:]:
            lines.append(_format_log_line(line, can_nest=lines[-1].lstrip().startswith("- ")))
        lines += map_lines
        logged_count = len(session.log)
    outcome = session.fight.outcome
    heading = f"{outcome.result} in round {session.fight.round}" if outcome else "The recording ends here"
    lines += ["", f"## {heading}", "", *_format_roster(session.fight), "", _format_map_legend(map_text)]
    return "\n".join(lines).replace("\n\n\n", "\n\n") + "\n"
