"""The six-letter codes that identify tables."""

import re
import secrets

CODE_ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # without I and O, which resemble digits
CODE_LENGTH = 6


def generate_table_code() -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))


def parse_table_code(text: str) -> str | None:
    """Return the code in `text`, ignoring case, spaces and hyphens, or None if it is not six letters."""
    letters = re.sub(r"[\s-]", "", text).upper()
    return letters if re.fullmatch(f"[A-Z]{{{CODE_LENGTH}}}", letters) else None
