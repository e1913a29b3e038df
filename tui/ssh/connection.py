"""One SSH connection: connection limits, authentication and its single session.

asyncssh rejects all forwarding, tunnels and subsystems, because none is implemented here.
"""

import asyncio

import asyncssh

from tui.ssh.authorized_keys import KeyAuthorization, KeyValidator
from tui.ssh.config import PlayerIdentity, logger
from tui.ssh.session import SshSession
from tui.ssh.session_registry import SessionRegistry

MAX_PENDING_CONNECTIONS = 100  # a pending connection has no running game
MAX_PENDING_PER_ADDRESS = 25
OVER_LIMIT_TIMEOUT_SECONDS = 2  # the maximum lifetime of a connection above those limits
UNAUTHORIZED_KEY_MESSAGE = (
    "This server admits only the keys that its host has listed. Send them your public key (.pub).\n"
)
TOO_MANY_CONNECTIONS_MESSAGE = "Sorry, too many people are logging in at once. Please try again in a moment."
SINGLE_SESSION_MESSAGE = "This server gives one session to a connection: please connect again."


class SshConnection(asyncssh.SSHServer):
    """A client's connection, which is a member of `connections` from its acceptance until it closes."""

    def __init__(self, session_registry: SessionRegistry, connections: set[SshConnection]) -> None:
        self._session_registry = session_registry
        self._connections = connections
        self._loop = asyncio.get_running_loop()
        self._player: PlayerIdentity | None = None
        self._login_timer: asyncio.TimerHandle | None = None
        self._is_authenticated = self._has_session = False
        self._offered_fingerprint = self.address = ""

    @property
    def is_login_pending(self) -> bool:
        return self._login_timer is not None

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self.connection, self.address = conn, (conn.get_extra_info("peername") or ("",))[0]
        pending_addresses = [other.address for other in self._connections if other.is_login_pending]
        if (
            len(pending_addresses) >= MAX_PENDING_CONNECTIONS
            or pending_addresses.count(self.address) >= MAX_PENDING_PER_ADDRESS
        ):
            # A client that is disconnected while writing reports a broken pipe instead of the reason,
            # so the rejection is sent when it first waits for a response, in `begin_auth`.
            self._loop.call_later(OVER_LIMIT_TIMEOUT_SECONDS, self._reject_excess_connection)
        else:
            self._connections.add(self)
            self._set_is_playing(is_playing=False)

    def connection_lost(self, exc: Exception | None) -> None:
        self._connections.discard(self)
        self._set_is_playing(is_playing=False)
        if self._offered_fingerprint and not self._is_authenticated:
            logger.info("%s was refused: its key %s is not admitted", self.address, self._offered_fingerprint)

    def _set_is_playing(self, *, is_playing: bool) -> None:
        """Cancel the login timer, and restart it if the connection is open and not `is_playing`."""
        if self._login_timer:
            self._login_timer.cancel()
        seconds, self._login_timer = self._session_registry.config.login_timeout_seconds, None
        if not is_playing and self in self._connections:
            reason = f"No game was started within {seconds:g} s. Please connect again."
            self._login_timer = self._loop.call_later(seconds, self.disconnect_client, reason)

    def disconnect_client(self, reason: str) -> None:
        self.connection.disconnect(asyncssh.DISC_BY_APPLICATION, reason)

    def _reject_excess_connection(self) -> None:
        self.connection.disconnect(asyncssh.DISC_TOO_MANY_CONNECTIONS, TOO_MANY_CONNECTIONS_MESSAGE)

    def begin_auth(self, username: str) -> bool:
        """Return whether to authenticate. While any key is listed, even guests are asked for keys."""
        if self not in self._connections:
            self._reject_excess_connection()
            return True
        self._session_registry.authorized_keys.reload_keys_file()
        self.connection.set_authorized_keys(KeyValidator(self._authorize_key))
        self._player = None
        return not self._session_registry.config.allows_guests or bool(
            self._session_registry.authorized_keys.players
        )

    def public_key_auth_supported(self) -> bool:
        return True

    def _authorize_key(self, key: asyncssh.SSHKey) -> KeyAuthorization | None:
        """Set `_player` from `key`. No signature is verified yet, so other auth methods must reset it."""
        authorization = self._session_registry.authorized_keys.find_authorized_player(key, self.address)
        self._offered_fingerprint = key.get_fingerprint()
        self._player = authorization.player if authorization else None
        return authorization

    def kbdint_auth_supported(self) -> bool:
        return True

    def get_kbdint_challenge(self, username: str, lang: str, submethods: str) -> bool:
        """Accept a guest without a prompt, or send a rejection banner. Clients try this after their keys."""
        self._player = None
        if not self._session_registry.config.allows_guests:
            self.connection.send_auth_banner(UNAUTHORIZED_KEY_MESSAGE)
        return self._session_registry.config.allows_guests

    def auth_completed(self) -> None:
        self._is_authenticated = True

    def session_requested(self) -> SshSession:
        if self._has_session:
            raise asyncssh.ChannelOpenError(asyncssh.OPEN_ADMINISTRATIVELY_PROHIBITED, SINGLE_SESSION_MESSAGE)
        self._has_session = True
        return SshSession(
            self._session_registry, self._player, self.address, on_playing_changed=self._set_is_playing
        )
