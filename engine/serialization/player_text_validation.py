"""Validation of text that a player enters."""

from unicodedata import category

from engine.serialization.converter import CONTROL_CHARACTERS

BLANK_GLYPHS = "\u115f\u1160\u2800\u3164\uffa0"  # the Hangul fillers and the empty Braille pattern


def _is_visible_character(character: str) -> bool:
    """Spaces, format characters and combining marks draw nothing on their own."""
    return (
        category(character)[0] not in "ZM" and category(character) != "Cf" and character not in BLANK_GLYPHS
    )


def get_player_text_error(
    field_label: str, text: str, max_length: int, *, required: bool = True
) -> str | None:
    if CONTROL_CHARACTERS.search(text) or any(
        character == "\n" or category(character) == "Cs" for character in text
    ):
        return f"{field_label} cannot hold control characters"
    if required and not any(map(_is_visible_character, text)):
        return f"{field_label} cannot be empty"
    return f"{field_label} has at most {max_length} characters" if len(text) > max_length else None
