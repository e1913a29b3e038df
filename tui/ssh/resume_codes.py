"""Resume codes: the SSH user names with which keyless guests return to their data."""

import re
import secrets
from collections import deque
from collections.abc import Callable
from hashlib import sha256
from ipaddress import IPv6Address, IPv6Network, ip_address
from time import monotonic

PREFIX = "resume"
ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"  # without 0, 1, i, l and o, which are easily confused
GROUP_COUNT = GROUP_LENGTH = 4  # 16 characters of ALPHABET are 79 bits
MAX_FAILURES = 5
FAILURE_WINDOW_SECONDS = 60
MAX_TRACKED_FAILURES = 10_000
_UNPREFIXED_CODE = re.compile("-".join([f"[a-z0-9]{{{GROUP_LENGTH}}}"] * GROUP_COUNT))


def _format_resume_code(characters: str) -> str:
    groups = (characters[index : index + GROUP_LENGTH] for index in range(0, len(characters), GROUP_LENGTH))
    return "-".join((PREFIX, *groups))


def generate_resume_code() -> str:
    return _format_resume_code("".join(secrets.choice(ALPHABET) for _ in range(GROUP_COUNT * GROUP_LENGTH)))


def parse_resume_code(username: str) -> str | None:
    """Return the canonical form of the code in `username`, or None for an ordinary user name.

    A mistyped code is returned too, so that it is rejected rather than taken for a new guest.
    """
    text = username.strip().lower()
    if not text.startswith(PREFIX) and not _UNPREFIXED_CODE.fullmatch(text):
        return None
    return _format_resume_code(re.sub(r"[\W_]", "", text.removeprefix(PREFIX)))


def hash_resume_code(code: str) -> str:
    """Return the directory name for `code`. The code itself is never stored."""
    return sha256(code.encode()).hexdigest()[:32]


def _get_client_network(address: str) -> str:
    """An IPv6 client controls a whole /64, so that prefix counts as one client."""
    parsed = ip_address(address)
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address


class FailureRateLimiter:
    """Blocks a client that has had `MAX_FAILURES` failures in the last `FAILURE_WINDOW_SECONDS`."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self._failures: deque[tuple[float, str]] = deque(maxlen=MAX_TRACKED_FAILURES)

    def record_failed_code_attempt(self, address: str) -> None:
        self._failures.append((self._clock(), _get_client_network(address)))

    def is_address_rate_limited(self, address: str) -> bool:
        while self._failures and self._failures[0][0] <= self._clock() - FAILURE_WINDOW_SECONDS:
            self._failures.popleft()
        network = _get_client_network(address)
        return sum(client == network for _, client in self._failures) >= MAX_FAILURES
