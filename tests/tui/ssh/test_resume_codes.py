"""Keyless guests' resume codes, quotas and expiry."""

import asyncio
import os
import re
import time
from pathlib import Path

import pytest

from tests.support.ssh_fixture import SshServerFixture, start_first_fight, wait_for_exit_message, wait_until
from tui.ssh import guest_store
from tui.ssh.config import SessionRejectedError
from tui.ssh.guest_store import GuestStore
from tui.ssh.resume_codes import MAX_FAILURES, FailureRateLimiter, generate_resume_code, parse_resume_code

CODE_PATTERN = re.compile(r"resume(?:-\w{4}){4}")
ADDRESS = "127.0.0.1"


def set_age(path, hours):
    path.mkdir(parents=True, exist_ok=True)
    os.utime(path, (time.time() - hours * 3600,) * 2)
    return path


def create_guest(store, byte_count=0):
    guest = store.identify_guest(None, ADDRESS)
    (store.open_guest_directory(guest, ()) / "data").write_bytes(b"x" * byte_count)
    return guest


def test_guest_data_lifecycle_across_a_server_kill(tmp_path):
    killed_server = SshServerFixture(tmp_path, "--guests")
    try:
        with killed_server.open_terminal_client(None) as guest:
            guest.wait_for_text("24 hours")
            code = CODE_PATTERN.search(guest.screen_text)[0]
            start_first_fight(guest)
            expected_screen = guest.screen_text
            assert code not in Path(f"/proc/{killed_server.child_pids[0]}/cmdline").read_text()
            killed_server.process.kill()
    finally:
        killed_server.process.kill()
        killed_server.process.wait()
    first_log = killed_server.log_text
    (directory,) = killed_server.data_directory.glob("serve/guests/*")
    set_age(directory, hours=23.9)
    expired = [
        set_age(directory.with_name("0" * 32), hours=24.1),
        set_age(killed_server.temp_directory / "remnant-guest-abc", hours=24.1),
    ]
    unrelated = set_age(killed_server.temp_directory / "other", hours=48)
    with SshServerFixture(tmp_path, "--guests") as server:
        assert [path.exists() for path in (*expired, unrelated)] == [False, False, True]
        with server.open_terminal_client(None, "-l", code.upper()) as guest:
            start_first_fight(guest)
            assert guest.screen_text == expected_screen
            guest.send_keys(b"q")
            guest.wait_for_text(code)
            with server.open_terminal_client(None, "-l", code, TERM="dumb") as second_connection:
                message = wait_for_exit_message(guest)
                assert "has moved to that connection" in message
                assert code in message
                second_connection.wait_for_text("Continue")
    assert time.time() - directory.stat().st_mtime < 3600
    secret = code.removeprefix("resume-")
    assert secret not in (first_log + server.log_text).lower()
    for path in server.data_directory.rglob("*"):
        assert secret not in str(path)
        assert path.is_dir() or secret.encode() not in path.read_bytes()


def test_resume_code_handling_on_a_dumb_terminal(tmp_path):
    with SshServerFixture(tmp_path, "--guests", listed=()) as server:
        with server.open_terminal_client(None, TERM="dumb") as guest:
            wait_until(lambda: guest.read_until_idle(0.05) is not None and guest.output.endswith(b"\n> "))
            introduction = guest.output.decode().partition("Remnant Tactics")[0]
            assert "24 hours" in introduction
            code = CODE_PATTERN.search(introduction)[0]
        for _ in range(MAX_FAILURES):
            result = server.run_client_command("-tt", "-l", code[:-1], key=None)
            assert (result.returncode, "mistyped" in result.stderr) == (1, True)
        assert "Too many wrong resume codes" in server.run_client_command("-tt", "-l", code, key=None).stderr
    assert len(list(server.data_directory.glob("serve/guests/*"))) == 1
    assert code[7:-1] not in server.log_text
    assert "> " not in server.log_text
    log_lines = server.log_text.partition("stops the server.\n")[2].splitlines()
    assert log_lines[0].endswith(" a guest from 127.0.0.1 is playing")
    assert all(re.match(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d [a-z]", line) for line in log_lines)


def test_a_code_is_parsed_in_any_case_and_grouping():
    code = generate_resume_code()
    assert CODE_PATTERN.fullmatch(code)
    assert code != generate_resume_code()
    variants = (f" {code.upper()} ", code.replace("-", ""), code.replace("-", " "), code[7:], f"{code}.")
    assert {parse_resume_code(variant) for variant in variants} == {code}
    assert parse_resume_code("ada") is None


def test_the_rate_limit_applies_per_network_within_its_window():
    now = 0
    limiter = FailureRateLimiter(lambda: now)
    for index in range(MAX_FAILURES):
        assert not limiter.is_address_rate_limited("2001:db8::99")
        limiter.record_failed_code_attempt(f"2001:db8::{index}")
    assert limiter.is_address_rate_limited("2001:db8::99")
    assert not limiter.is_address_rate_limited("2001:db8:0:1::99")
    assert not limiter.is_address_rate_limited(ADDRESS)
    now = 60
    assert not limiter.is_address_rate_limited("2001:db8::99")


def test_an_inactive_guest_expires_after_the_retention_period(tmp_path):
    store = GuestStore(tmp_path, quota_bytes=100)
    inactive, active = create_guest(store), create_guest(store)
    for guest in (inactive, active):
        set_age(store.get_guest_directory(guest), hours=24.1)
    with pytest.raises(SessionRejectedError, match="expired"):
        store.identify_guest(inactive.resume_code, ADDRESS)
    asyncio.run(store.delete_expired_guest_data({active.id}))
    assert list(tmp_path.iterdir()) == [store.get_guest_directory(active)]


def test_the_byte_quota_refuses_new_guests_before_returning_ones(tmp_path):
    store = GuestStore(tmp_path, quota_bytes=100)
    guest = create_guest(store, byte_count=100)
    asyncio.run(store.delete_expired_guest_data(()))
    with pytest.raises(SessionRejectedError, match="full"):
        create_guest(store)
    store.check_hard_storage_quota()
    (store.open_guest_directory(guest, ()) / "data").write_bytes(b"x" * 201)
    asyncio.run(store.delete_expired_guest_data(()))
    with pytest.raises(SessionRejectedError, match="full"):
        store.check_hard_storage_quota()


def test_the_count_limit_evicts_only_guests_with_no_data(tmp_path, monkeypatch):
    monkeypatch.setattr(guest_store, "MAX_GUEST_COUNT", 2)
    store = GuestStore(tmp_path, quota_bytes=100)
    first, _, third = (create_guest(store, byte_count) for byte_count in (1, 0, 1))
    with pytest.raises(SessionRejectedError, match="full"):
        create_guest(store)
    assert {path.name for path in tmp_path.iterdir()} == {first.id, third.id}
