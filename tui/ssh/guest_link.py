"""The server's end of the socket through which a player's process reaches the tables."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from tui.ssh.config import PlayerIdentity, logger
from tui.ssh.table_registry import TableRegistry
from tui.ssh.table_relay import MAX_BUFFERED_BYTES, TableRelay
from tui.table import messages as msg
from tui.table.limits import MAX_MESSAGE_BYTES
from tui.table.membership import ConnectionId

SERVER_REQUEST_PREFIX = b'{"type":"server.'  # other lines are relayed unparsed
TOO_SLOW_MESSAGE = "Your screen fell too far behind the table. Return to it to catch up."


class GuestLink:
    """Calls `on_attachment_changed` with whether the player is attached to a table.

    Set `silent_seconds` before the link closes if the player's client had been unresponsive for that long.
    """

    def __init__(
        self,
        registry: TableRegistry,
        player: PlayerIdentity,
        address: str,
        on_attachment_changed: Callable[[bool], None],
    ) -> None:
        self.player, self.silent_seconds = player, 0.0
        self._registry, self._address = registry, address
        self._on_attachment_changed = on_attachment_changed
        self._attachment: tuple[TableRelay, ConnectionId] | None = None

    @asynccontextmanager
    async def open_table_request_socket(self) -> AsyncIterator[int]:
        """Serve requests, and yield the descriptor that the player's process inherits."""
        server_socket, player_socket = socket.socketpair()
        with player_socket:
            reader, self._writer = await asyncio.open_connection(sock=server_socket, limit=MAX_MESSAGE_BYTES)
            self.detach_from_table("")
            task = asyncio.create_task(self._serve_requests(reader))
            try:
                yield player_socket.fileno()
            finally:
                task.cancel()
                self._release_table_attachment()
                self._writer.transport.abort()

    def send_line(self, line: bytes) -> None:
        """Never block: a player whose process has stopped reading is detached instead."""
        if self._writer.transport.get_write_buffer_size() > MAX_BUFFERED_BYTES:
            self.detach_from_table(TOO_SLOW_MESSAGE)
        else:
            self._writer.write(line + b"\n")

    def detach_from_table(self, reason: str) -> None:
        self._release_table_attachment()
        update = msg.Detached(reason, self._registry.get_table_code_for_player(self.player))
        self._writer.write(msg.encode_message(update) + b"\n")

    def _release_table_attachment(self) -> None:
        if self._attachment:
            (table, connection_id), self._attachment = self._attachment, None
            table.detach_guest_from_table(connection_id, self.silent_seconds)
            self._on_attachment_changed(False)

    async def _serve_requests(self, reader: asyncio.StreamReader) -> None:
        with suppress(ConnectionError):
            while not reader.at_eof():
                try:
                    line = (await reader.readline()).rstrip(b"\n")
                except ValueError:
                    error_message = f"The message is longer than {MAX_MESSAGE_BYTES} bytes."
                    self.send_line(msg.encode_message(msg.Reply(error_message)))
                    continue
                if line.startswith(SERVER_REQUEST_PREFIX):
                    self._handle_server_request(line)
                elif self._attachment:
                    self._attachment[0].forward_message_to_table(self._attachment[1], line)

    def _handle_server_request(self, line: bytes) -> None:
        self._release_table_attachment()
        try:
            match msg.decode_request(line):
                case msg.HostTable():
                    self._attach_to_table(self._registry.create_multiplayer_table())
                    logger.info("%s hosts a table", self.player.name)
                case msg.JoinTable(code=code):
                    self._attach_to_table(self._registry.find_table_by_code(code, self.player, self._address))
        except msg.RequestError as error:
            logger.info("%s from %s was told: %s", self.player.name, self._address, error)
            self.detach_from_table(str(error))

    def _attach_to_table(self, table: TableRelay) -> None:
        self._writer.write(msg.encode_message(msg.Attached(table.code)) + b"\n")
        self._attachment = table, table.attach_guest_to_table(self)
        self._on_attachment_changed(True)
