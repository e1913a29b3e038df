"""The child process that runs one player's game.

Arguments: `STATUS_FD TABLES_FD QUOTA_BYTES PLAYTESTS_DIRECTORY PLAYER_NAME [PACK...]`. Standard input and
output are the player's terminal. Standard error is the host's log, so no traceback or path can reach the
player, even during start-up.
"""

import fcntl
import os
import sys
import termios
from pathlib import Path

from content.library import ContentSources
from content.loading.packs import load_library
from saves.format import SaveError
from saves.store import SaveSlot, SaveStore
from tui import gc_tuning, launcher
from tui.session.services import PlayOptions
from tui.ssh.config import (
    FEATURE_VARIABLE,
    MEGABYTE,
    NOTICE_VARIABLE,
    RESUME_CODE_VARIABLE,
    configure_logging,
    logger,
    measure_directory_size,
)
from tui.ssh.playtests import PlaytestRecorder
from tui.ssh.process_limits import apply_resource_limits
from tui.ssh.save_status import SaveStatusWriter
from tui.table.client import TableClient
from tui.table.line_io import LineLink
lazy from tui.ssh.guest_store import RETENTION_HOURS

SAVED_QUIT_MESSAGE = "This game is saved: connect again to return here."
GUEST_RESUME_MESSAGE = "Saved for {hours} hours: connect as {code} to return."


class QuotaLimitedStore(SaveStore):
    """Rejects new slots once the data directory reaches `quota_bytes`. Existing slots still save."""

    def __init__(self, quota_bytes: int) -> None:
        super().__init__()
        self._quota_bytes = quota_bytes

    def create_slot(self, kind: str) -> SaveSlot:
        if measure_directory_size(self.root) >= self._quota_bytes:
            raise SaveError(
                f"Your saves fill the {self._quota_bytes // MEGABYTE} MB that this server gives you. "
                "Please finish one, or delete one under Saved games."
            )
        return super().create_slot(kind)


def _configure_terminal_and_limits() -> None:
    fcntl.ioctl(sys.stdin, termios.TIOCSCTTY, 0)  # SIGWINCH requires a controlling terminal
    sys.__stderr__ = sys.stdout  # type: ignore[misc, assignment]  # Textual writes to this stream
    apply_resource_limits()


def main(
    status_descriptor: str,
    tables_descriptor: str,
    quota_bytes: str,
    playtests_directory: str,
    player_name: str,
    *pack_paths: str,
) -> int:
    configure_logging()
    _configure_terminal_and_limits()
    resume_code = os.environ.pop(RESUME_CODE_VARIABLE, "")
    store = QuotaLimitedStore(int(quota_bytes))
    library = load_library(ContentSources(store.root, tuple(map(Path, pack_paths))))
    for error_message in library.skipped_pack_messages:
        logger.warning("for %s, %s", player_name, error_message)
    save_status = SaveStatusWriter(int(status_descriptor))
    recorder = PlaytestRecorder(Path(playtests_directory), player_name, int(quota_bytes), library=library)
    table_client = TableClient(LineLink(int(tables_descriptor)), recorder.current_content_version)
    table_client.receive_updates()  # the server has already sent `return_code`
    options = PlayOptions(
        library,
        guest=True,
        recorder=recorder,
        table_client=table_client,
        featured_encounter_id=os.environ.pop(FEATURE_VARIABLE, ""),
        quit_message=GUEST_RESUME_MESSAGE.format(hours=RETENTION_HOURS, code=resume_code)
        if resume_code
        else SAVED_QUIT_MESSAGE,
        title_notice=os.environ.pop(NOTICE_VARIABLE, ""),
        on_save_status=save_status.send_save_status,
    )
    try:
        return launcher.launch_title_menu(options, store)
    except KeyboardInterrupt:
        return 0
    except SaveError as error:
        if str(error) in save_status.unsaved_games:  # the server reports it
            return 0
        logger.warning("for %s, %s", player_name, error)
        return 1


if __name__ == "__main__":
    with gc_tuning.disable_gc_during_startup():
        sys.exit(main(*sys.argv[1:]))
