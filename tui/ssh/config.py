"""The server's configuration, player identities, directory layout and logging."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from attrs import field, frozen

MEGABYTE = 1 << 20
DEFAULT_MAX_TABLES = 16
# A player's process gets its resume code in this variable, because any local user can list arguments.
RESUME_CODE_VARIABLE = "REMNANT_RESUME_CODE"
NOTICE_VARIABLE = "REMNANT_NOTICE"  # for the title screen
FEATURE_VARIABLE = "REMNANT_FEATURE"  # the id of the featured encounter
logger = logging.getLogger("remnant.server")


class SessionRejectedError(Exception):
    """A session cannot start or continue. The message is shown to the player."""


@frozen
class ServerConfig:
    """The options of `remnant serve`.

    `quota_bytes` limits each player's data directory and, separately, their playtest results.
    `guest_quota_bytes` is shared by all keyless guests.
    """

    directory: Path
    authorized_keys_path: Path
    host: str
    port: int
    allows_guests: bool
    packs: tuple[Path, ...]
    max_players: int
    login_timeout_seconds: float
    idle_timeout_seconds: float
    quota_bytes: int
    guest_quota_bytes: int
    max_tables: int = DEFAULT_MAX_TABLES
    featured_encounter_id: str = ""


@frozen
class PlayerIdentity:
    """`id` names the player's directories and `name` appears in the log. A guest has a `resume_code`."""

    id: str
    name: str
    resume_code: str = field(default="", repr=False)

    @property
    def is_guest(self) -> bool:
        return bool(self.resume_code)


GUEST_PLAYER = PlayerIdentity("guests", "a guest")


def get_server_directory(data_directory: Path) -> Path:
    return (data_directory / "serve").absolute()


def get_playtests_directory(server_directory: Path) -> Path:
    return server_directory / "playtests"


def measure_directory_size(directory: Path) -> int:
    """Return the total size in bytes of the files below `directory`, ignoring any deleted meanwhile."""
    total_bytes = 0
    for parent, _, names in os.walk(directory):
        for name in names:
            with suppress(OSError):
                total_bytes += os.lstat(os.path.join(parent, name)).st_size
    return total_bytes


def configure_logging() -> None:
    """Log to stderr. Libraries stay at WARNING, because asyncssh logs user names, and so codes, at INFO."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.raiseExceptions = False  # play continues if stderr is closed or its disk is full
    logger.setLevel(logging.INFO)
