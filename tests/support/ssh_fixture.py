"""A real `remnant serve` process on loopback, and OpenSSH clients that connect to it."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import asyncssh

from tests.support.pty_client import WAIT_TIMEOUT_SECONDS, PtyClient
from tui.ssh.authorized_keys import AuthorizedKeys

REMNANT_EXECUTABLE = Path(sys.executable).with_name("remnant")


def generate_key_pair(directory, name):
    """Write the private key to `directory / name` and return the public key's line."""
    key = asyncssh.generate_private_key("ssh-ed25519", comment=name)
    key.write_private_key(directory / name)
    (directory / name).chmod(0o600)
    return key.export_public_key().decode()


def wait_until(condition):
    deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class SshServerFixture:
    """A server that authorizes the keys named in `listed`. The key `stranger` is not authorized."""

    def __init__(self, directory, *flags, listed=("ada", "bo")):
        self.directory = directory
        self.data_directory, self.temp_directory = directory / "home", directory / "tmp"
        self.authorized_keys_path, self._log_path = directory / "authorized_keys", directory / "log"
        if not self.authorized_keys_path.exists():
            self.authorized_keys_path.write_text(
                "".join(generate_key_pair(directory, name) for name in listed)
            )
            self.unlisted_public_key = generate_key_pair(directory, "stranger")
            self.temp_directory.mkdir()
        self.environment = {"REMNANT_HOME": str(self.data_directory), "TMPDIR": str(self.temp_directory)}
        with self._log_path.open("w") as log:
            self.process = subprocess.Popen(
                [
                    REMNANT_EXECUTABLE,
                    "serve",
                    "--port",
                    "0",
                    "--authorized-keys",
                    self.authorized_keys_path,
                    *flags,
                ],
                stdout=log,
                stderr=log,
                env=self.environment,
                cwd=directory,
            )
        wait_until(lambda: "Ctrl+C" in self.log_text or self.process.poll() is not None)
        assert self.process.poll() is None, self.log_text
        self.port = int(re.search(r"ssh -p (\d+) 127\.0\.0\.1", self.log_text)[1])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        assert self.process.wait(WAIT_TIMEOUT_SECONDS) == 0

    @property
    def log_text(self):
        return self._log_path.read_text()

    @property
    def child_pids(self):
        threads = Path(f"/proc/{self.process.pid}/task")
        return [int(pid) for pid in (threads / str(self.process.pid) / "children").read_text().split()]

    def write_player_settings(self, settings):
        """Give each listed player `settings`."""
        (authorized_keys := AuthorizedKeys(self.authorized_keys_path)).reload_keys_file()
        for player in authorized_keys.players:
            (directory := self.data_directory / "serve/players" / player.id).mkdir(
                parents=True, exist_ok=True
            )
            (directory / "settings.json").write_text(json.dumps(settings))

    def build_client_options(self, key):
        """Return options for ssh, scp and sftp that exclude the user's own configuration and keys."""
        settings = {
            "Port": self.port,
            "IdentityFile": self.directory / key if key else "none",
            "IdentitiesOnly": "yes",
            "IdentityAgent": "none",
            "UserKnownHostsFile": self.directory / "known_hosts",
            "StrictHostKeyChecking": "accept-new",
        }
        return ["-F", "none", *(f"-o{name}={value}" for name, value in settings.items())]

    def open_terminal_client(self, key="ada", *flags, **variables):
        return PtyClient(
            self.directory, *flags, *self.build_client_options(key), "127.0.0.1", program="ssh", **variables
        )

    def connect_asyncssh(self):
        """Connect with asyncssh's client, for requests that OpenSSH has no option for."""
        return asyncssh.connect(
            "127.0.0.1",
            self.port,
            client_keys=[self.directory / "ada"],
            known_hosts=None,
            agent_path=None,
            config=None,
        )

    def run_client_command(self, *flags, key="ada", command=(), program="ssh"):
        """Run `program` without a terminal or input."""
        arguments = [program, *flags, *self.build_client_options(key), *(command or ["127.0.0.1"])]
        return subprocess.run(
            arguments, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=WAIT_TIMEOUT_SECONDS
        )


def start_first_fight(terminal):
    terminal.wait_for_text("Quick fight")
    terminal.send_keys(b"\r")
    terminal.wait_for_player_turn()


def wait_for_exit_message(terminal, expected_status=0):
    """Wait for the client to exit, and return its output after it left the alternate screen."""
    wait_until(lambda: not terminal.read_until_idle(0.05) and terminal.process.poll() is not None)
    terminal.read_until_idle(0)
    assert terminal.process.returncode == expected_status
    assert terminal.output.count(b"\x1b[?1049h") == terminal.output.count(b"\x1b[?1049l")
    return terminal.output.rpartition(b"\x1b[?1049l")[2].decode()
