"""Sanitizing of untrusted text."""

from engine.serialization.converter import CONTROL_CHARACTERS

MAX_LINE_LENGTH = 300


def sanitize_line(text: str) -> str:
    """Return `text` as one line of at most `MAX_LINE_LENGTH` characters, without control characters."""
    return " ".join(CONTROL_CHARACTERS.sub(" ", text).split())[:MAX_LINE_LENGTH]
