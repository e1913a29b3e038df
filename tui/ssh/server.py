"""The server's lifecycle: listening, the start-up message and shutdown."""

import asyncio
import errno
import os
import signal
import socket
from functools import partial
from ipaddress import ip_address

import asyncssh

from tui.ssh.authorized_keys import AuthorizedKeys, load_or_create_host_key
from tui.ssh.config import ServerConfig, logger
from tui.ssh.connection import SshConnection
from tui.ssh.guest_store import remove_temporary_directories
from tui.ssh.session import KEEPALIVE_INTERVAL_SECONDS, MAX_MISSED_KEEPALIVES
from tui.ssh.session_registry import SHUTDOWN_MESSAGE, SessionRegistry

RECEIVE_WINDOW_BYTES = 4096  # the maximum buffered input per client
DISCONNECT_TIMEOUT_SECONDS = 0.5  # for clients to receive the shutdown message
GUEST_CLEANUP_INTERVAL_SECONDS = 60
MAX_LISTED_PLAYERS = 8
_BIND_ERROR_HINTS = {
    errno.EADDRINUSE: "something else is listening there: stop it, or choose another --port",
    errno.EACCES: "ports below 1024 need privileges: choose a higher --port",
    errno.EADDRNOTAVAIL: "that is not an address of this machine: choose another --host",
}


def run_server(config: ServerConfig) -> None:
    """Serve until SIGINT, SIGTERM or SIGHUP. Raise `OSError` with the cause if start-up fails."""
    os.umask(0o077)
    config.directory.mkdir(parents=True, exist_ok=True)
    authorized_keys = AuthorizedKeys(config.authorized_keys_path)
    authorized_keys.reload_keys_file()
    if not authorized_keys.players and not config.allows_guests:
        raise OSError(authorized_keys.format_key_setup_instructions())
    asyncio.run(
        _serve_until_signal(
            SessionRegistry(config, authorized_keys), load_or_create_host_key(config.directory)
        )
    )


async def _serve_until_signal(session_registry: SessionRegistry, host_key: asyncssh.SSHKey) -> None:
    stop_event = asyncio.Event()
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, SIGHUP stays ignored.
        if signal_number != signal.SIGHUP or signal.getsignal(signal_number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(signal_number, stop_event.set)
    connections: set[SshConnection] = set()
    listener = await _start_listener(session_registry, host_key, connections)
    session_registry.table_registry.load_multiplayer_tables()
    remove_temporary_directories()
    await session_registry.guest_store.delete_expired_guest_data(session_registry.active_player_ids)
    print(
        _format_startup_message(session_registry, host_key, *listener.sockets[0].getsockname()[:2]),
        flush=True,
    )
    while not stop_event.is_set():
        try:
            await asyncio.wait_for(stop_event.wait(), GUEST_CLEANUP_INTERVAL_SECONDS)
        except TimeoutError:
            session_registry.table_registry.delete_expired_tables()
            await session_registry.guest_store.delete_expired_guest_data(session_registry.active_player_ids)
    listener.close()
    await session_registry.terminate_all_sessions()
    if close_tasks := [
        asyncio.create_task(connection.connection.wait_closed()) for connection in connections
    ]:
        await asyncio.wait(close_tasks, timeout=DISCONNECT_TIMEOUT_SECONDS)
        for connection in list(connections):
            connection.disconnect_client(SHUTDOWN_MESSAGE)
        await asyncio.wait(close_tasks, timeout=DISCONNECT_TIMEOUT_SECONDS)
    if count := session_registry.unsaved_session_count + session_registry.table_registry.unsaved_table_count:
        logger.error(
            "stopped; %d session%s ended with moves NOT SAVED, as logged above",
            count,
            "s" if count > 1 else "",
        )
    else:
        logger.info("stopped, with every game saved")


async def _start_listener(
    session_registry: SessionRegistry, host_key: asyncssh.SSHKey, connections: set[SshConnection]
) -> asyncssh.SSHAcceptor:
    host, port = session_registry.config.host, session_registry.config.port
    try:
        return await asyncssh.listen(
            host,
            port,
            server_factory=partial(SshConnection, session_registry, connections),
            server_host_keys=[host_key],
            server_version="RemnantTactics",
            encoding=None,
            line_editor=False,
            accept_env=[],
            agent_forwarding=False,
            x11_forwarding=False,
            gss_host=None,
            x509_trusted_certs=None,
            max_auth_tries=20,  # an agent offers every key that it holds
            max_startups=None,  # `SshConnection` enforces this and `login_timeout`, to send a reason
            login_timeout=0,
            keepalive_interval=KEEPALIVE_INTERVAL_SECONDS,
            keepalive_count_max=MAX_MISSED_KEEPALIVES,
            window=RECEIVE_WINDOW_BYTES,
            max_pktsize=RECEIVE_WINDOW_BYTES,
        )
    except socket.gaierror, UnicodeError:
        raise OSError(f"--host {host!r} is not an address: give one of this machine's, or 0.0.0.0") from None
    except OSError as error:
        error_message = _BIND_ERROR_HINTS.get(
            error.errno or 0, _BIND_ERROR_HINTS[errno.EADDRNOTAVAIL] if error.errno is None else error
        )
        raise OSError(f"cannot listen on {host} port {port}: {error_message}") from None


def _format_startup_message(
    session_registry: SessionRegistry, host_key: asyncssh.SSHKey, address: str, port: int
) -> str:
    config, players = session_registry.config, session_registry.authorized_keys.players
    bound_address = ip_address(address)
    names = [player.name for player in players[:MAX_LISTED_PLAYERS]]
    if len(players) > MAX_LISTED_PLAYERS:
        names.append("...")
    admitted_groups = []
    if players:
        noun = "keys" if len(players) > 1 else "key"
        admitted_groups.append(f"{len(players)} {noun} ({', '.join(names)})")
    if config.allows_guests:
        admitted_groups.append("keyless guests")
    loopback_hint = (
        " (this machine only: --host 0.0.0.0 opens it to others)" if bound_address.is_loopback else ""
    )
    rows = {
        "Connect": f"ssh -p {port} {socket.gethostname() if bound_address.is_unspecified else config.host}",
        "Host key": f"{host_key.get_fingerprint()} (ED25519)",
        "Admits": " and ".join(admitted_groups),
        "Keys file": str(config.authorized_keys_path),
        "Features": config.featured_encounter_id,
        "Packs": ", ".join(map(str, config.packs)),
    }
    lines = [f"  {label + ':':11}{text}" for label, text in rows.items() if text]
    heading = f"Remnant Tactics is listening on {address} port {port}{loopback_hint}."
    return "\n".join(
        [heading, *lines, "`remnant playtests` sums up finished fights. Ctrl+C stops the server."]
    )
