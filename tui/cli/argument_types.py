"""Parsers for the `type=` parameter of argparse, and the error for checks that follow parsing."""

from argparse import ArgumentTypeError
from collections.abc import Callable
from os.path import expanduser
from pathlib import Path


class UsageError(Exception):
    """An invalid command line that argparse does not detect. The exit code is 2."""


def build_integer_parser(minimum: int, maximum: int) -> Callable[[str], int]:
    def parse_integer(text: str) -> int:
        try:
            if minimum <= int(text) <= maximum:
                return int(text)
        except ValueError:
            pass
        raise ArgumentTypeError(f"{text!r} is not a whole number from {minimum:,} to {maximum:,}")

    return parse_integer


def build_output_path_parser(*suffixes: str) -> Callable[[str], Path]:
    """The required suffix prevents a slip from overwriting a file of another kind."""

    def parse_output_path(text: str) -> Path:
        path = Path(expanduser(text.strip()))
        if path.suffix.lower() not in suffixes or path.is_dir():
            raise ArgumentTypeError(f"{text!r} is not the name of a {suffixes[0]} file")
        return path

    return parse_output_path


def parse_win_rate(text: str) -> float:
    """Parse `70%`, `70` or `0.7` as the fraction 0.7."""
    try:
        number = float(text.strip().removesuffix("%"))
    except ValueError:
        number = 0
    rate = number / 100 if number > 1 or "%" in text else number
    if 0 < rate < 1:
        return rate
    raise ArgumentTypeError(f"{text!r} is not a win rate between 0% and 100%: write it like 70%")


def parse_duration(text: str) -> float:
    try:
        if 0 < float(text) <= 100_000:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a number above 0 and up to 100,000")


def parse_host_address(text: str) -> str:
    if not text.strip():  # asyncio would bind an empty host to every interface
        raise ArgumentTypeError("it is empty: give an address, or 0.0.0.0 for all")
    return text.strip()
