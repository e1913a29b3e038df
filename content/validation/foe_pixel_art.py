"""Validation of the pixel art of giant foes."""

from content.library import Library
from content.schema import FIGURE_PIXELS
from engine.definitions.ruleset_definition import ContentErrors
from engine.serialization.converter import format_unknown_name

MAX_FIGURE_SIZE = 32


def validate_foe_pixel_art(library: Library, key: str, figure_id: str) -> ContentErrors:
    if figure_id not in library.foes:
        yield key, format_unknown_name("foe", figure_id, library.foes)
    rows, key = library.figures[figure_id].rows, f"{key}.pixels"
    if not 0 < len(rows) <= MAX_FIGURE_SIZE or len(rows[0]) > MAX_FIGURE_SIZE:
        yield key, f"a figure has 1 to {MAX_FIGURE_SIZE} rows of 1 to {MAX_FIGURE_SIZE} pixels"
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            yield key, f"row {number} has {len(row)} pixels but row 1 has {len(rows[0])}"
        if unknown_pixels := set(row) - set(FIGURE_PIXELS):
            yield key, f"row {number}: {min(unknown_pixels)!r} is not one of {FIGURE_PIXELS}"
