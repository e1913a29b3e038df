"""Parsing of authorized_keys files, and the host key."""

import os

import asyncssh
import pytest

from saves.format import SaveError
from tui.ssh.authorized_keys import AuthorizedKeys, load_or_create_host_key

ADA_KEY, BO_KEY = (asyncssh.generate_private_key("ssh-ed25519").convert_to_public() for _ in range(2))
ADA_LINE, BO_LINE = (key.export_public_key().decode().strip() for key in (ADA_KEY, BO_KEY))


def load_keys(tmp_path, text, encoding="utf-8"):
    keys = AuthorizedKeys(tmp_path / "keys")
    keys.path.write_bytes(text.encode(encoding))
    keys.reload_keys_file()
    return keys


@pytest.mark.parametrize(
    "text",
    [
        "{ADA_LINE} ada\n{BO_LINE} bo",
        "\ufeff{ADA_LINE} ada\r\n\r\n  # friends\r\n\t{BO_LINE}\tbo  \r\n",
        "\ufeff{ADA_LINE} ada\n\ufeff{BO_LINE} bo\n",
        "{ADA_LINE} ada\r{BO_LINE} bo\r",
        'restrict,No-Pty,environment="A=b c" {ADA_LINE} ada\nfrom="127.0.0.0/8,::1" {BO_LINE} bo'
        "\n{ADA_LINE} ada\n",
    ],
)
def test_formatting_differences_authorize_the_same_players(text, tmp_path, caplog):
    keys = load_keys(tmp_path, text.format(ADA_LINE=ADA_LINE, BO_LINE=BO_LINE))
    assert [keys.find_authorized_player(key, "127.0.0.1").player.name for key in (ADA_KEY, BO_KEY)] == [
        "ada",
        "bo",
    ]
    assert len(keys.players) == 2
    assert not caplog.messages


@pytest.mark.parametrize(
    ("line", "expected_message"),
    [
        (ADA_LINE[:-9], "cut short"),
        ("hello", "not a public key"),
        (f"{ADA_LINE} ada{BO_LINE} bo", "two keys"),
        (f'command="backup" {ADA_LINE}', "cannot honour the option command"),
        (f"cert-authority {ADA_LINE}", "cannot honour the option cert-authority"),
        (f'form="10.0.0.1" {ADA_LINE}', "from"),
        (f'expiry-time="soon" {ADA_LINE}', "expiry-time"),
        (asyncssh.generate_private_key("ssh-ed25519").export_private_key().decode(), "private key"),
        (ADA_KEY.export_public_key("rfc4716").decode(), "ssh-keygen -i"),
    ],
    ids=range(9),
)
def test_an_invalid_line_is_skipped_with_one_warning(line, expected_message, tmp_path, caplog):
    keys = load_keys(tmp_path, f"# friends\n{line}\n{BO_LINE} bo\n")
    keys.reload_keys_file()
    (problem,) = caplog.messages
    assert "line 2," in problem
    assert expected_message in problem
    assert [player.name for player in keys.players] == ["bo"]


def test_a_utf_16_file_is_reported(tmp_path, caplog):
    assert not load_keys(tmp_path, f"{ADA_LINE}\r\n{BO_LINE}\r\n", "utf-16").players
    assert "save it as UTF-8" in caplog.text


@pytest.mark.parametrize("option", ['from="::1"', 'expiry-time="20010101"'])
def test_key_options_are_enforced(option, tmp_path):
    keys = load_keys(tmp_path, f"{option} {ADA_LINE}")
    assert keys.players
    assert keys.find_authorized_player(ADA_KEY, "127.0.0.1") is None


def test_the_player_id_depends_only_on_the_key(tmp_path):
    first, second = (load_keys(tmp_path, f"{ADA_LINE} {name}").players[0] for name in ("ada", "../\x1b[2Jé"))
    assert first.id == second.id
    assert first.id.isalnum()


def test_control_characters_are_removed_from_a_key_comment(tmp_path):
    assert "\x1b" not in load_keys(tmp_path, f"{ADA_LINE} ../\x1b[2Jé").players[0].name


def test_an_existing_host_key_is_made_private(tmp_path):
    first = load_or_create_host_key(tmp_path)
    os.chmod(tmp_path / "host_key", 0o644)
    assert load_or_create_host_key(tmp_path) == first
    assert (tmp_path / "host_key").stat().st_mode & 0o777 == 0o600


def test_a_damaged_host_key_is_never_replaced(tmp_path):
    (tmp_path / "host_key").write_text("oops")
    with pytest.raises(SaveError, match="damaged"):
        load_or_create_host_key(tmp_path)
