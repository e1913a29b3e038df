"""ASCII replacements for other characters, each of the same cell width."""

import locale
import os
import sys
import unicodedata
from functools import cache

from rich.cells import cell_len

_GLYPHS_BY_FALLBACK = {
    "#": "█■▅▆▇♜✲",
    "~": "░≈",
    "=": "▓═≡━╸╺♛",
    "-": "─–—−╌▔",
    "|": "│┃║▌╎",
    "+": "┼┬┴├┤╭╮╰╯┌┐└┘•±†",
    ".": "·",
    "^": "▲↑∆",
    "v": "↓",
    "@": "▼☼",
    ">": "▸►→…»≥›➤",
    "<": "«◂◄←≤‹♥",
    "&": "♣♠∞",
    "$": "§♦",
    "_": "▀▁▂▃▄",
    "*": "◆●★✼",
    "o": "○◦▫◇",
    "/": "╱↗↙↯",
    "\\": "╲↖↘",
    "%": "▒✿",
    ")": "☾",
    "!": "✦",
    ";": "♪",
    ":": "◉",
    "x": "×",
    "'": "‘’",
    '"': "“”",
}
# Python sets LC_CTYPE to one of these when the locale is C or is not installed (PEP 538).
_COERCED_LOCALES = ("C.UTF-8", "C.utf8", "UTF-8")
_FALLBACK_BY_GLYPH = {glyph: fallback for fallback, glyphs in _GLYPHS_BY_FALLBACK.items() for glyph in glyphs}


@cache
def _get_ascii_fallback(character: str) -> str:
    width = cell_len(character)
    letters = (
        _FALLBACK_BY_GLYPH.get(character)
        or unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    )
    return letters[:width].ljust(width, "?")


def convert_to_ascii(text: str) -> str:
    if text.isascii():
        return text
    return "".join(character if character.isascii() else _get_ascii_fallback(character) for character in text)


def is_terminal_ascii_only() -> bool:
    """In UTF-8 mode `sys.stdout.encoding` ignores the locale, so the locale variables are read as well."""
    lc_ctype = os.environ.get("LC_CTYPE")
    if lc_ctype in _COERCED_LOCALES:
        lc_ctype = None
    name = os.environ.get("LC_ALL") or lc_ctype or os.environ.get("LANG")
    if name in ("C", "POSIX"):
        return True
    # The codeset in the name describes the terminal even if that locale is not installed on this host.
    codeset = name.partition(".")[2] or locale.getencoding() if name else "utf-8"
    return not all(encoding.lower().startswith("utf") for encoding in (codeset, sys.stdout.encoding or ""))
