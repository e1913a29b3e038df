"""Converts an animation frame to a map overlay at a given scale."""

from collections.abc import Iterable, Mapping
from math import floor

from attrs import evolve
from rich.cells import cell_len

from engine.grid.bitboard import encode_square
from engine.model.entities import EntityId
from tui.animation.particles import compute_repeatable_noise
from tui.animation.timeline import AnimationFrame, Label
from tui.widgets.map_drawing.figures import DEFAULT_GIANT_ART
from tui.widgets.map_drawing.grid import Cell, CellPosition, SquareSize
from tui.widgets.map_drawing.scene import Figure, MapLine, MapOverlay, MapScene

MAX_TOKEN_EROSION = 0.4  # a token has no pixels to erode, so it disappears at once


def _dissolve_figure(figure: Figure, erosion: float) -> Figure | None:
    if erosion >= (1 if figure.size > 1 else MAX_TOKEN_EROSION):
        return None
    art = tuple(
        "".join(
            pixel if compute_repeatable_noise(x + 37 * y) >= erosion else "." for x, pixel in enumerate(row)
        )
        for y, row in enumerate(figure.art or DEFAULT_GIANT_ART)
    )
    return evolve(figure, art=art, parts=())


def _build_animated_figures(
    frame: AnimationFrame, scene: MapScene, updated_figures: Mapping[EntityId, Figure]
) -> dict[EntityId, Figure | None]:
    figures: dict[EntityId, Figure | None] = {}
    for entity_id in (*frame.updated_ids, *frame.flash_roles, *frame.erosions, *frame.positions):
        figure = scene.figures.get(entity_id)
        if entity_id in frame.updated_ids and (updated := updated_figures.get(entity_id)):
            figure = evolve(updated, position=(figure or updated).position)
        if figure:
            position = frame.positions.get(entity_id, figure.position)
            figure = evolve(figure, position=position, flash_role=frame.flash_roles.get(entity_id, ""))
            erosion = frame.erosions.get(entity_id)
            figures[entity_id] = _dissolve_figure(figure, erosion) if erosion else figure
    return figures


def _get_map_symbol_cells(figures: Iterable[Figure | None], size: SquareSize) -> set[CellPosition]:
    """Return the cells of the tokens' marks, which particles and labels leave readable."""
    margin = 1 if size.width > 3 else 0
    centres = [
        size.get_square_centre_cell(figure.position) for figure in figures if figure and figure.size == 1
    ]
    return {(column + offset, row) for column, row in centres for offset in range(-margin, 2 + margin)}


def _find_label_position(
    label: Label, size: SquareSize, bounds: CellPosition, occupied: set[CellPosition]
) -> CellPosition:
    """Return the position beside the label's entity that covers the fewest `occupied` cells."""
    (column, row), width = size.get_square_centre_cell(label.centre), cell_len(label.text)
    left, half_width = column + 1 - (width + 1) // 2, max(1, size.width * label.size // 2)
    rise = max(1, size.height * label.size // 2)
    candidates = [
        (max(0, min(x, bounds[0] - width)), y)
        for x, y in (
            (left, row - rise),
            (left, row + rise),
            (column + 1 + half_width, row),
            (column + 1 - half_width - width, row),
            (left, row - rise - 1),
            (left, row + rise + 1),
        )
        if 0 <= y < bounds[1]
    ]
    return min(
        candidates,
        key=lambda start: sum((start[0] + offset, start[1]) in occupied for offset in range(-1, width + 1)),
        default=(left, row),
    )


def build_animation_overlay(
    frame: AnimationFrame, scene: MapScene, updated_figures: Mapping[EntityId, Figure], size: SquareSize
) -> MapOverlay:
    """`scene` shows the state before the action, and `updated_figures` are the figures after it."""
    figures = _build_animated_figures(frame, scene, updated_figures)
    occupied = _get_map_symbol_cells({**scene.figures, **figures}.values(), size)
    cells: dict[CellPosition, Cell] = {}
    for particle in frame.particles:
        x, y = particle.point
        if (position := (floor((x + 0.5) * size.width), floor((y + 0.49) * size.height))) not in occupied:
            cells[position] = (particle.glyph, particle.role, "")
    bounds = size.get_origin((scene.board.width, scene.board.height))
    for label in frame.labels.values():
        padded = evolve(label, text=f" {label.text} ") if size.width > 2 else label
        column, row = _find_label_position(padded, size, bounds, occupied)
        occupied.update((column + offset, row) for offset in range(cell_len(padded.text)))
        cells.pop((column, row), None)  # later keys are drawn over earlier ones
        cells[column, row] = (padded.text, label.role, label.role)
    return MapOverlay(
        tints=frame.tints,
        lines=tuple(MapLine(beam.points, beam.role, has_arrow=False) for beam in frame.beams),
        figures=figures,
        cells=cells,
        focus_squares=tuple(encode_square(round(x), round(y)) for x, y in frame.focus_points),
    )
