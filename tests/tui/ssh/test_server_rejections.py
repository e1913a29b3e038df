"""Requests and configurations that the server rejects."""

import asyncio
import select
import socket
import subprocess
import sys
from contextlib import ExitStack

import asyncssh
import pytest

from tests.support.ssh_fixture import SshServerFixture, wait_until
from tui.cli.main import main
from tui.ssh.connection import MAX_PENDING_PER_ADDRESS


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with SshServerFixture(tmp_path_factory.mktemp("ssh")) as running:
        yield running
        assert "is playing" not in running.log_text
        assert "Traceback" not in running.log_text


@pytest.fixture
def listener_port():
    """A listener of the test's own, which no forwarding may reach."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]
        assert not select.select([listener], [], [], 0)[0]


def test_the_default_startup_is_private(server):
    path = server.data_directory / "serve" / "host_key"
    assert "listening on 127.0.0.1 " in server.log_text
    assert asyncssh.read_private_key(path).get_fingerprint() in server.log_text
    assert not (path.stat().st_mode | path.parent.stat().st_mode) & 0o077


@pytest.mark.parametrize("key", ["stranger", None])
def test_an_unlisted_key_is_refused(server, key):
    result = server.run_client_command("-tt", key=key)
    assert result.returncode == 255
    assert "admits only the keys that its host has listed" in result.stderr
    assert "Permission denied" in result.stderr


def test_authorized_keys_are_reloaded_without_a_restart(server):
    listed = server.authorized_keys_path.read_text()
    server.authorized_keys_path.write_text(listed + server.unlisted_public_key)
    added = server.run_client_command(key="stranger")
    server.authorized_keys_path.write_text(listed)
    assert "needs a terminal" in added.stderr
    assert "Permission denied" in server.run_client_command(key="stranger").stderr


@pytest.mark.parametrize("terminal", ["-T", "-tt"])
def test_a_command_is_not_run(server, terminal, tmp_path):
    result = server.run_client_command(terminal, command=["127.0.0.1", "touch", str(tmp_path / "made")])
    assert result.returncode == 1
    assert "only the game" in result.stderr
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("protocol", ["-s", "-O"])
def test_no_file_is_copied_either_way(server, protocol, tmp_path):
    source_path, copy = server.authorized_keys_path, tmp_path / "copy"
    for operands in ([f"127.0.0.1:{source_path}", copy], [source_path, f"127.0.0.1:{copy}"]):
        result = server.run_client_command(protocol, program="scp", command=operands)
        assert result.returncode
        assert "subsystem request failed" in result.stderr or "only the game" in result.stderr
        assert not copy.exists()


def test_nothing_is_forwarded(server, listener_port, tmp_path):
    target_address = f"127.0.0.1:{listener_port}"
    assert "open failed" in server.run_client_command("-W", target_address).stderr
    for listen_address in ("127.0.0.1:0", tmp_path / "socket"):
        result = server.run_client_command(
            "-N", "-oExitOnForwardFailure=yes", "-R", f"{listen_address}:{target_address}"
        )
        assert "remote port forwarding failed" in result.stderr
    assert not (tmp_path / "socket").exists()


def test_no_agent_or_display_is_forwarded(tmp_path):
    """A server that forwarded the agent would make a socket for it, in its temporary directory."""
    agent = subprocess.Popen(["ssh-agent", "-D", "-a", tmp_path / "agent"], stdout=subprocess.DEVNULL)
    flags = ("-A", f"-oIdentityAgent={tmp_path / 'agent'}", "-Y", "-oXAuthLocation=none")
    try:
        with (
            SshServerFixture(tmp_path) as server,
            server.open_terminal_client("ada", *flags, TERM="dumb", DISPLAY=":99") as client,
        ):
            client.wait_for_text("Quick fight")
            assert b"X11 forwarding request failed" in client.output
            assert not list(server.temp_directory.iterdir())
    finally:
        agent.terminate()
        agent.wait()


def test_a_connection_has_one_session(server):
    async def open_two_sessions():
        async with server.connect_asyncssh() as connection:
            await connection.run("true")
            await connection.run("true")

    with pytest.raises(asyncssh.ChannelOpenError, match="one session"):
        asyncio.run(open_two_sessions())


def test_pending_connections_are_limited_per_address(server):
    with ExitStack() as connections:
        for _ in range(MAX_PENDING_PER_ADDRESS):
            connections.enter_context(socket.create_connection(("127.0.0.1", server.port))).recv(1)
        assert "too many people are logging in" in server.run_client_command().stderr
    wait_until(lambda: "needs a terminal" in server.run_client_command().stderr)


@pytest.mark.parametrize(
    ("flags", "expected_message"),
    [
        ((), ">> {home}/serve/authorized_keys"),
        (("--guests", "--port", "{port}"), "choose another --port"),
        (("--guests", "--pack", "{home}/absent"), "absent"),
    ],
)
def test_a_startup_failure_reports_its_cause(
    flags, expected_message, listener_port, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("REMNANT_HOME", str(tmp_path))
    monkeypatch.setattr("os.umask", lambda mask: None)
    assert main(["serve", *(flag.format(port=listener_port, home=tmp_path) for flag in flags)]) == 1
    assert expected_message.format(home=tmp_path) in capsys.readouterr().err


def test_missing_asyncssh_prints_installation_instructions(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "asyncssh", None)
    monkeypatch.delitem(sys.modules, "tui.ssh.server", raising=False)
    assert main(["serve"]) == 1
    assert "make serve" in capsys.readouterr().err
