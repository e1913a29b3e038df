"""The server's host key, and parsing of its authorized_keys file."""

import re
import shlex
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

import asyncssh
from attrs import frozen

from engine.serialization.converter import format_unknown_name
from saves.files import write_atomically
from saves.format import SaveError
from tui.ssh.config import MEGABYTE, PlayerIdentity, logger
from tui.text_sanitizing import sanitize_line

MAX_FILE_BYTES = MEGABYTE
MAX_LINE_LENGTH = 16_384
MAX_REPORTED_LINES = 20
_QUOTED_PATTERN = r'"(?:\\"|[^"])*+"'
_KEY_PATTERN = r"(?P<kind>(?:ssh|ecdsa|sk)-[\w.@-]{1,60})\s+(?P<data>AAAA\S+)"
_LINE_PATTERN = re.compile(
    rf'(?:(?P<options>(?:[^\s"]|{_QUOTED_PATTERN})++)\s+)??{_KEY_PATTERN}(?P<comment>.*)'
)
NO_TOUCH_OPTION = "no-touch-required"
_ENFORCED_OPTIONS = ("from", "expiry-time", NO_TOUCH_OPTION)
# The server always grants a pty and never the other permissions, so these options have no effect.
_PERMISSION_OPTIONS = ("agent-forwarding", "port-forwarding", "pty", "user-rc", "x11-forwarding")
_IGNORED_OPTIONS = (
    *_PERMISSION_OPTIONS,
    *(f"no-{name}" for name in _PERMISSION_OPTIONS),
    *("restrict", "environment", "permitopen", "permitlisten", "tunnel"),
)
_UNSUPPORTED_OPTIONS = ("command", "cert-authority", "principals", "verify-required")


def load_or_create_host_key(directory: Path) -> asyncssh.SSHKey:
    """Return the host key in `directory`, generating it if absent. The caller must set a private umask."""
    path = directory / "host_key"
    if not path.exists():
        write_atomically(path, asyncssh.generate_private_key("ssh-ed25519").export_private_key().decode())
    if path.stat().st_mode & 0o077:
        path.chmod(0o600)
    try:
        return asyncssh.read_private_key(path)
    except ValueError:
        raise SaveError(
            f"the host key {path} is damaged: restore it, or delete it for a new one, "
            "which players' ssh will warn them about"
        ) from None


@frozen
class _KeyEntry:
    conditions: asyncssh.SSHAuthorizedKeys
    player: PlayerIdentity


def _describe_invalid_key_line(line: str) -> str:
    if "\0" in line:
        return "the file is not UTF-8 (PowerShell's > writes UTF-16): save it as UTF-8"
    if "PRIVATE KEY" in line or line.startswith("PuTTY-User-Key-File"):
        return "this is a private key, which its owner should keep: ask for the .pub file"
    if "SSH2 PUBLIC KEY" in line:
        return "this key is in PuTTY's format: convert it with `ssh-keygen -i -f FILE`"
    return "this is not a public key: write each on one line, like `ssh-ed25519 AAAA... name`"


def _parse_key_entry(line: str) -> _KeyEntry:
    """Raise `ValueError` if `line` is invalid. The message never quotes it, because it may hold a secret."""
    line_match = len(line) <= MAX_LINE_LENGTH and _LINE_PATTERN.fullmatch(line)
    if not line_match:
        raise ValueError(_describe_invalid_key_line(line))
    options, key_text = line_match["options"] or "", f"{line_match['kind']} {line_match['data']}"
    if re.search(_KEY_PATTERN, line_match["comment"]):
        raise ValueError("there are two keys on this line: give each a line of its own")
    for item in filter(None, re.sub(_QUOTED_PATTERN, "", options).lower().split(",")):
        name = item.partition("=")[0]
        if name in _UNSUPPORTED_OPTIONS:
            raise ValueError(f"this server cannot honour the option {name}: list a plain key without it")
        if name not in _ENFORCED_OPTIONS + _IGNORED_OPTIONS:
            raise ValueError(
                format_unknown_name("option", sanitize_line(name)[:40], _ENFORCED_OPTIONS + _IGNORED_OPTIONS)
            )
    if "-cert-" in line_match["kind"]:
        raise ValueError("this is a certificate: list the key that it was made for")
    try:
        key = asyncssh.import_public_key(key_text)
    except ValueError:
        raise ValueError("the key is cut short or mistyped: copy its whole line again") from None
    name = sanitize_line(line_match["comment"])[:60] or key.get_fingerprint()[:19]
    player = PlayerIdentity(sha256(key.public_data).hexdigest()[:32], name)
    return _KeyEntry(asyncssh.import_authorized_keys(f"{options} {key_text}"), player)


@frozen
class KeyAuthorization:
    """`requires_touch` applies only to a FIDO security key."""

    player: PlayerIdentity
    requires_touch: bool


class KeyValidator(asyncssh.SSHAuthorizedKeys):
    """Passes `no-touch-required`, and no other option, from the result of `authorize_key` to asyncssh.

    `SSHServer.validate_public_key` cannot do this, because it returns only a boolean.
    """

    def __init__(self, authorize_key: Callable[[asyncssh.SSHKey], KeyAuthorization | None]) -> None:
        super().__init__()
        self._authorize_key = authorize_key

    def validate(
        self,
        key: asyncssh.SSHKey,
        client_host: str,
        client_addr: str,
        cert_principals: object = None,
        ca: bool = False,  # positional in asyncssh's signature
        cert_command: str | None = None,
    ) -> dict[str, object] | None:
        authorization = None if ca else self._authorize_key(key)
        return {NO_TOUCH_OPTION: not authorization.requires_touch} if authorization else None


class AuthorizedKeys:
    """An authorized_keys file. asyncssh silently skips invalid lines, so each line is parsed separately."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._entries: list[_KeyEntry] = []
        self._cached_content: bytes | str | None = None

    @property
    def players(self) -> list[PlayerIdentity]:
        return list({entry.player.id: entry.player for entry in self._entries}.values())

    def reload_keys_file(self) -> None:
        """Read the file again. Its errors are logged only if its content has changed."""
        try:
            with self.path.open("rb") as file:
                file_content: bytes | str = file.read(MAX_FILE_BYTES + 1)
            if len(file_content) > MAX_FILE_BYTES:
                file_content = f"it is larger than {MAX_FILE_BYTES // MEGABYTE} MB"
        except FileNotFoundError:
            file_content = b""
        except OSError as error:
            file_content = error.strerror or "it cannot be read"
        if file_content == self._cached_content:
            return
        self._cached_content, self._entries = file_content, []
        if isinstance(file_content, str):
            logger.warning("%s admits nobody: %s", self.path, file_content)
        else:
            for error_message in self._parse_authorized_keys(file_content.decode("utf-8", "replace")):
                logger.warning("%s", error_message)

    def _parse_authorized_keys(self, text: str) -> list[str]:
        error_messages: list[str] = []
        in_key_block = False  # inside a multi-line key, for which only the first line is reported
        for line_number, raw_line in enumerate(text.splitlines(), 1):
            line = raw_line.replace("\ufeff", "").strip()  # concatenated files may each start with a BOM
            try:
                if line and not line.startswith("#"):
                    self._entries.append(_parse_key_entry(line))
                    in_key_block = False
            except ValueError as error:
                if not in_key_block:
                    error_messages.append(
                        f"{self.path}, line {line_number}, is left out: {sanitize_line(str(error))}"
                    )
                in_key_block = "--END" not in line.replace(" ", "") and (
                    in_key_block or line.startswith("----")
                )
                if "\0" in line:
                    break
        if len(error_messages) > MAX_REPORTED_LINES:
            error_messages[MAX_REPORTED_LINES:] = [f"{self.path} has more bad lines: fix these first"]
        return error_messages

    def find_authorized_player(self, key: asyncssh.SSHKey, address: str) -> KeyAuthorization | None:
        for entry in self._entries:
            if (options := entry.conditions.validate(key, address, address)) is not None:
                return KeyAuthorization(entry.player, requires_touch=NO_TOUCH_OPTION not in options)
        return None

    def format_key_setup_instructions(self) -> str:
        return (
            f"no key is listed in {self.path}, so nobody could connect.\n"
            "Add each player's public key, one a line. For your own:\n\n"
            f"  cat ~/.ssh/id_ed25519.pub >> {shlex.quote(str(self.path))}\n\n"
            "`ssh-keygen -t ed25519` makes a key. `remnant serve --guests` admits people who have none."
        )
