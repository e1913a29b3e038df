"""Keyless guests' data directories: lookup by resume code, quotas and expiry."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from time import time

from attrs import evolve

from tui.ssh.config import GUEST_PLAYER, PlayerIdentity, SessionRejectedError, measure_directory_size
from tui.ssh.resume_codes import FailureRateLimiter, generate_resume_code, hash_resume_code

RETENTION_HOURS = 24
MAX_GUEST_COUNT = 1000
TEMPORARY_DIRECTORY_PATTERN = "remnant-guest-*"  # version 0.1.0 kept guests' data in TMPDIR
UNKNOWN_CODE_MESSAGE = (
    f"That resume code is mistyped, or has not been used for {RETENTION_HOURS} hours and has expired. "
    "Check it, or connect with another user name to start afresh."
)
RATE_LIMITED_MESSAGE = (
    "Too many wrong resume codes have come from your address. Please try again in a minute."
)
STORAGE_FULL_MESSAGE = (
    "Sorry, this server's storage for guests is full. Please try again later, or ask the host."
)


def describe_resume_code(code: str) -> str:
    return (
        f"Your resume code is {code}. Write it down: connect with it as your ssh user name "
        f"within {RETENTION_HOURS} hours of leaving, or your games are deleted."
    )


def _is_guest_directory_unexpired(directory: Path) -> bool:
    try:
        return time() - directory.stat().st_mtime < RETENTION_HOURS * 3600
    except FileNotFoundError:
        return False


def _remove_expired_directories(directories: Iterable[Path]) -> None:
    for directory in directories:
        with suppress(OSError):
            if directory.lstat().st_uid == os.getuid() and not _is_guest_directory_unexpired(directory):
                shutil.rmtree(directory)  # raises OSError for a symbolic link


def remove_temporary_directories() -> None:
    """Delete the expired guest directories that a killed 0.1.0 server left behind."""
    with suppress(OSError):
        _remove_expired_directories(Path(tempfile.gettempdir()).glob(TEMPORARY_DIRECTORY_PATTERN))


class GuestStore:
    """One directory under `root` per guest. Its mtime is when the guest was last connected.

    No new guest is admitted once `used_bytes` reaches `quota_bytes`. `delete_expired_guest_data` updates
    `used_bytes`.
    """

    def __init__(self, root: Path, quota_bytes: int) -> None:
        self._root, self._quota_bytes = root, quota_bytes
        self._rate_limiter = FailureRateLimiter()
        self.used_bytes = 0

    def get_guest_directory(self, guest: PlayerIdentity) -> Path:
        return self._root / guest.id

    def identify_guest(self, code: str | None, address: str) -> PlayerIdentity:
        """Return the guest who holds `code`, or a new one if it is None. Nothing is written."""
        if code is None:
            code = generate_resume_code()
        elif self._rate_limiter.is_address_rate_limited(address):
            raise SessionRejectedError(RATE_LIMITED_MESSAGE)
        elif not _is_guest_directory_unexpired(self._root / hash_resume_code(code)):
            self._rate_limiter.record_failed_code_attempt(address)
            raise SessionRejectedError(UNKNOWN_CODE_MESSAGE)
        return evolve(GUEST_PLAYER, id=hash_resume_code(code), resume_code=code)

    def open_guest_directory(self, guest: PlayerIdentity, active_ids: Collection[str]) -> Path:
        """Create the directory of a new guest, if the quotas allow, and restart its retention period."""
        directory = self.get_guest_directory(guest)
        if not directory.exists():
            if self.used_bytes >= self._quota_bytes or not self._evict_unused_guest_if_full(active_ids):
                raise SessionRejectedError(STORAGE_FULL_MESSAGE)
            directory.mkdir(parents=True)
        self.extend_guest_expiry(guest)
        return directory

    def _evict_unused_guest_if_full(self, active_ids: Collection[str]) -> bool:
        """At `MAX_GUEST_COUNT`, evict the oldest inactive guest who has stored nothing."""
        directories = list(self._root.glob("*"))
        if len(directories) < MAX_GUEST_COUNT:
            return True
        for directory in sorted(directories, key=os.path.getmtime):
            if directory.name not in active_ids and not measure_directory_size(directory):
                shutil.rmtree(directory)
                return True
        return False

    def extend_guest_expiry(self, guest: PlayerIdentity) -> None:
        with suppress(OSError):
            os.utime(self.get_guest_directory(guest))

    def check_hard_storage_quota(self) -> None:
        """Returning guests may exceed `quota_bytes`, up to twice its value."""
        if self.used_bytes > 2 * self._quota_bytes:
            raise SessionRejectedError(STORAGE_FULL_MESSAGE)

    async def delete_expired_guest_data(self, active_ids: Collection[str]) -> None:
        _remove_expired_directories(path for path in self._root.glob("*") if path.name not in active_ids)
        self.used_bytes = await asyncio.to_thread(measure_directory_size, self._root)
