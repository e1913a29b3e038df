"""A map, or the start of an encounter, as text with coordinates and a key."""

from collections import Counter
from collections.abc import Mapping

from attrs import evolve
from rich.text import Text

from content.factories import combatants
from content.factories.encounters import get_default_difficulty, index_encounters
from content.factories.skirmish import build_skirmish_scenario
from content.library import Library, UnknownNameError
from content.validation.budget_report import compare_encounter_budgets
from content.validation.maps import MAP_MARKER_NAMES
from engine.grid.bitboard import Square, encode_square, iterate_squares
from engine.grid.board import Board, Prop
from engine.model.scenario import Scenario
from engine.model.state import FightState
from engine.runner import FightRunner
from engine.serialization.converter import format_unknown_name
from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.objectives import format_objective
from tui.theme import map_cells
from tui.theme.map_cells import MapCell

ENCOUNTER_PREFIX = "encounters."
RULER_STEP = 5
# ANSI styles by the first segment of a palette role. The palettes need Textual, which this command avoids.
_ROLE_STYLES = frozendict(
    ground="dim", gap="blue", tree="green", height="yellow", scenery="magenta", goal="bold green",
    threat="red", foe="bold red", third="bold yellow", hero="bold cyan", ally="bold cyan", marker="bold",
)  # fmt: skip


def render_map_or_encounter_preview(library: Library, entry_id: str, config: SkirmishConfig) -> list[Text]:
    """Render the map `entry_id`, or else that encounter as `config` sets it up.

    `ENCOUNTER_PREFIX` selects an encounter that has the id of a map.
    """
    if entry_id in library.maps:
        return _render_map(library, entry_id, config.rules)
    encounter_id, encounters = entry_id.removeprefix(ENCOUNTER_PREFIX), index_encounters(library)
    if encounter_id not in encounters:
        raise UnknownNameError(
            format_unknown_name("map or encounter", entry_id, {*library.maps, *encounters})
        )
    difficulty = get_default_difficulty(library, encounter_id, config.rules)
    return _render_encounter_preview(library, evolve(config, encounter=encounter_id, difficulty=difficulty))


def _render_map(library: Library, map_id: str, ruleset_id: str) -> list[Text]:
    board, props = (
        combatants.build_board(library, map_id),
        combatants.build_map_props(library, map_id, ruleset_id),
    )
    cells, markers = map_cells.build_scenery_cells(board, props), []
    for symbol, name in MAP_MARKER_NAMES.items():
        if squares := list(iterate_squares(board.get_map_symbol_mask(symbol))):
            cells |= dict.fromkeys(squares, (f"{symbol} ", "marker", ""))
            markers.append(f"{symbol} {name} ({len(squares)})")
    return [
        Text.assemble((board.name, "bold"), f": {board.width} by {board.height} squares"),
        *_render_numbered_map_grid(board, cells),
        _render_terrain_legend(cells, props),
        Text("; ".join(markers)),
    ]


def _render_encounter_preview(library: Library, config: SkirmishConfig) -> list[Text]:
    scenario, rules = build_skirmish_scenario(library, config), library.rules[config.rules]
    fight = FightRunner.start_fight(rules, scenario, config.seed, {}, keeps_snapshots=False)[0].fight
    cells = map_cells.build_map_cells(fight, map_cells.MapHighlights(), threat_mask=0)
    setup = f" on {scenario.board.name} ({config.rules}, {config.difficulty}, seed {config.seed})"
    lines = [
        Text.assemble((scenario.title, "bold"), setup),
        *_render_numbered_map_grid(scenario.board, cells),
        _render_terrain_legend(cells, scenario.props),
        Text(f"{format_objective(fight)}."),
        *(_render_side_members(fight, scenario, side_index) for side_index in range(len(scenario.sides))),
    ]
    if budget := compare_encounter_budgets(library, config.rules).get(config.encounter or ""):
        lines.append(
            Text(
                f"Damage: {budget.format_summary()}", "yellow" if budget.is_wrongly_labelled_standard else ""
            )
        )
    return lines


def _render_numbered_map_grid(board: Board, cells: Mapping[Square, MapCell]) -> list[Text]:
    """Number the columns and rows from 1, as the key `at` does."""
    numbers = (x if x == 1 or x % RULER_STEP == 0 else "" for x in range(1, board.width + 1))
    lines = [Text("   " + "".join(f"{number:<2}" for number in numbers).rstrip(), "dim", no_wrap=True)]
    for y in range(board.height):
        row = (cells[encode_square(x, y)] for x in range(board.width))
        spans = ((glyph, _ROLE_STYLES.get(role.partition(".")[0], "")) for glyph, role, _ in row)
        lines.append(Text.assemble((f"{y + 1:>2} ", "dim"), *spans, no_wrap=True))
    return lines


def _render_terrain_legend(cells: Mapping[Square, MapCell], props: tuple[Prop, ...]) -> Text:
    drawn = {(glyph[0], role) for glyph, role, _ in cells.values()}
    scenery_names = ", ".join(dict.fromkeys(prop.name for prop in props))
    meanings = {"scenery": scenery_names, "threat": "an arrival, with its round"}
    return Text(
        "; ".join(
            f"{glyph[0] if role == 'threat' else glyph.strip()} {meanings.get(role, meaning)}"
            for glyph, role, meaning in map_cells.MAP_LEGEND
            if any((character, role) in drawn for character in glyph)
        )
    )


def _render_side_members(fight: FightState, scenario: Scenario, side_index: int) -> Text:
    """List the side's members, with a count for those of one kind that enter together."""
    counts: Counter[str] = Counter()
    first_marks: dict[str, str] = {}
    for entity_id, member in enumerate(scenario.participants):
        if member.side == side_index:
            profile = fight.profiles[entity_id]
            notes = [
                fight.profiles[part].name
                for part in fight.parts
                if fight.get_body_entity_id(part) == entity_id
            ]
            if member.summoner is not None:
                notes.append("summoned")
            elif member.round or member.arrival_rules.trigger:
                notes.append(
                    f"round {member.round}" if member.round else f"on {member.arrival_rules.trigger}"
                )
            label = (profile.base_name or profile.name) + (f" ({', '.join(notes)})" if notes else "")
            counts[label] += 1
            first_marks.setdefault(label, profile.mark)
    members = (
        f"{first_marks[label]} {label}" if count == 1 else f"{first_marks[label][0]} {count} × {label}"
        for label, count in counts.items()
    )
    return Text.assemble((f"{scenario.sides[side_index].name}: ", "bold"), ", ".join(members))
