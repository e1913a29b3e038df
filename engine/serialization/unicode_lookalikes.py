"""Characters that word processors and typeset pages substitute for ASCII."""

import unicodedata
from collections.abc import Container

_DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
_INVISIBLE_CHARACTERS = "\xad\u200b\u200e\u200f\u2060\ufeff"
_REPLACEMENTS = str.maketrans(_DASHES, "-" * len(_DASHES), _INVISIBLE_CHARACTERS)


def replace_lookalikes(text: str) -> str:
    """Return `text` with ASCII for dashes, ellipses, spaces and full-width forms, and nothing invisible.

    Use it for notation such as dice, choices and map rows, never for prose.
    """
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_REPLACEMENTS)


def describe_unicode_character(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


def format_non_ascii_note(text: str, expected_characters: Container[str] = "") -> str:
    """Return a parenthesis that names the first unexpected non-ASCII character of `text`, or ""."""
    for character in text:
        if not character.isascii() and character not in expected_characters:
            return f" (it holds {describe_unicode_character(character)})"
    return ""
