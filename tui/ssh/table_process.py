"""The child process that runs one table's authority, so that a slow policy delays no other table.

Arguments: `TABLE_DIRECTORY PLAYTESTS_DIRECTORY QUOTA_BYTES`. It exchanges the lines of `table_commands` with
the server on standard input and output, and exits at the end of input.
"""

import gc
import sys
from pathlib import Path

from saves.format import SaveError
from tui.gc_tuning import GC_THRESHOLD
from tui.ssh.config import configure_logging, logger
from tui.ssh.process_limits import apply_resource_limits
from tui.ssh.table_commands import (
    TableSummary,
    apply_server_command,
    encode_outgoing_message,
    encode_table_summary,
)
from tui.ssh.table_fight_recorder import TablePlaytestRecorder
from tui.table.authority import TableAuthority
from tui.table.line_io import LineLink
from tui.table.state import TableStore

POLL_INTERVAL_SECONDS = 0.1  # the resolution of the table's timers


def run_table_process_loop(authority: TableAuthority, link: LineLink) -> None:
    sent_summary = None

    def send_output() -> None:
        nonlocal sent_summary
        lines = [encode_outgoing_message(delivery) for delivery in authority.take_outgoing_messages()]
        if (summary := TableSummary.from_table_authority(authority)) != sent_summary:
            sent_summary = summary
            lines.insert(0, encode_table_summary(summary))
        link.send_lines(*lines)

    has_played = False
    while not link.is_closed:
        for line in link.receive_lines(0 if has_played else POLL_INTERVAL_SECONDS):
            apply_server_command(authority, line)
        send_output()
        has_played = authority.play_due_automatic_action()
        send_output()
    authority.retry_failed_save()
    send_output()


def main(table_directory: str, playtests_directory: str, quota_bytes: str) -> int:
    configure_logging()
    apply_resource_limits()
    gc.freeze()
    gc.set_threshold(GC_THRESHOLD)
    recorder = TablePlaytestRecorder(Path(playtests_directory), int(quota_bytes))
    try:
        authority = TableAuthority(TableStore(Path(table_directory)), recorder)
        run_table_process_loop(authority, LineLink(sys.stdin.fileno(), sys.stdout.fileno()))
    except SaveError as error:
        logger.warning("for a table, %s", error)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
